import pytest

from hardwon.errors import BadInput, Unavailable
from hardwon.knowledge import clean_text
from hardwon.knowledge.deliberate import text_digest
from hardwon.project import settings
from hardwon.project.entries import add, forget, lifecycle, review
from hardwon.project.sessions import search
from hardwon.project.team import pull
from hardwon.project.wiki import health, pages
from hardwon.project.wiki.compile import compile_, preview
from hardwon.team import server_side
from hardwon.team.connection import Connection
from tests.support.team import level, shared_state

RETRIES = "Outgoing webhooks are retried five times by jobs/webhooks.py, with a doubling delay."
LEDGER = "The ledger table in db/ledger.sql is append only; a correction is a new row."
BY_ANA = "Outgoing webhooks are retried for a whole day by jobs/webhooks.py, then parked."
BY_BEN = "Outgoing webhooks are never retried by jobs/webhooks.py; the receiver polls instead."


def texts(state):
    return sorted(claim[0] for claim in state["claims"].values())


@pytest.mark.both_engines
def test_a_compiled_claim_reaches_a_teammate_and_so_does_all_that_happens_to_it(crew, pair):
    ana, ben = pair
    old = ana.publish(RETRIES)
    level(crew, ana, ben)
    assert search.search(ben.open(), "webhook retries").results[0].text == RETRIES
    assert ben.git("status", "--porcelain") == ""

    ben.do("give_feedback", old, "outdated", "They are parked now.")
    ben.do("pin", old)
    level(crew, ben, ana)
    assert ana.entry(old).pinned and review.review_count(ana.open()) == 1
    ana.do("refresh", old)
    level(crew, ana, ben)
    assert review.review_count(ben.open()) == 0

    ben.do("dismiss", old)
    assert level(crew, ben, ana)["claims"][old][1] is True
    ana.do("dismiss", old, undo=True)
    level(crew, ana, ben)
    assert ben.entry(old).active


def test_a_supersession_waits_until_its_successor_is_compiled(crew, pair):
    ana, ben = pair
    old = ana.publish(RETRIES)
    new = add.add(ana.open(), LEDGER, "decision").entry
    ana.do("supersede", old, new.id, "Webhooks were dropped.")
    for member in (ana, ben):
        member.exchange()
    assert ben.entry(new.uid) is None and ben.entry(old).active
    compile_(ana.open())
    assert level(crew, ana, ben)["claims"][old][4] == new.uid


def test_a_claim_added_on_the_server_arrives_as_pending(crew, pair):
    ana, _ = pair
    added = crew.web.api(crew.project).post("/entries/add", json={"content": LEDGER, "entry_type": "decision"}).json()
    ana.exchange()
    assert [entry.uid for entry in preview(ana.open()).entries] == [added["uid"]]
    crew.web.api(crew.project).put(f"/entries/{added['id']}", json={"dismissed": True})
    ana.exchange()
    assert ana.entry(added["uid"]).dismissed


@pytest.mark.both_engines
def test_concurrent_edits_become_one_conflict_with_both_texts_that_anyone_can_settle(crew, pair):
    ana, ben = pair
    uid = ana.publish(RETRIES)
    level(crew, ana, ben)
    ana.do("edit_entry", uid, content=BY_ANA)
    ben.do("edit_entry", uid, content=BY_BEN)
    state = level(crew, ana, ben)
    assert texts(state) == sorted([BY_ANA, BY_BEN]) and len(state["conflicts"]) == 1
    review.resolve(ana.open(), "C1", "keep-both")
    assert level(crew, ana, ben)["conflicts"] == set()


def test_changes_to_different_parts_both_hold(crew, pair):
    ana, ben = pair
    uid = ana.publish(RETRIES)
    level(crew, ana, ben)
    ana.do("edit_entry", uid, content=BY_ANA)
    ben.do("dismiss", uid)
    assert level(crew, ana, ben)["claims"] == {uid: (BY_ANA, True, False, 0.9, None)}


@pytest.mark.parametrize("ana_loses", [True, False])
def test_superseding_two_claims_by_each_other_leaves_one_standing(crew, pair, ana_loses):
    ana, ben = pair
    one, other = sorted([ana.publish(RETRIES), ana.publish(LEDGER)], reverse=ana_loses)
    level(crew, ana, ben)
    ana.do("supersede", one, ana.entry(other).id, "Mine.")
    ben.do("supersede", other, ben.entry(one).id, "No, mine.")
    assert [claim[4] for claim in level(crew, ana, ben)["claims"].values()].count(None) == 1


def test_a_node_does_not_bring_back_a_supersession_that_a_teammate_undid(crew, pair):
    ana, ben = pair
    old, new = ana.publish(RETRIES), ana.publish(LEDGER)
    ana.do("supersede", old, ana.entry(new).id, "Mine.")
    level(crew, ana, ben)
    ben.do("unsupersede", old)
    assert level(crew, ana, ben)["claims"][old][4] is None

    ana.node(new).write_text(ana.node(new).read_text() + "\n")
    assert level(crew, ana, ben)["claims"][old][4] is None
    assert "superseded_by" in ana.node(old).read_text()
    pull.pull(ana.open())
    assert "superseded_by" not in ana.node(old).read_text()
    assert level(crew, ana, ben)["claims"][old][4] is None


@pytest.mark.parametrize("git_first", [True, False])
def test_a_claim_that_comes_through_git_and_the_server_is_one_claim(crew, git_first):
    ana = crew.member("ana")
    ana.commit("Start")
    ben = crew.member("ben", clone_of=ana)
    uid = ana.publish(RETRIES)
    ana.do("give_feedback", uid, "useful")
    ana.commit("Record how webhooks retry")
    steps = [lambda: ben.git("pull", "-q", "upstream", "main"), ana.exchange]
    for step in steps if git_first else reversed(steps):
        step()
        ben.exchange()
    state = level(crew, ana, ben)
    assert texts(state) == [RETRIES] and not state["conflicts"]
    assert len(lifecycle.list_entries(ben.open())) == 1

    ana.do("dismiss", uid)
    level(crew, ana, ben)
    assert ben.git("status", "--porcelain") == ""
    assert not search.search(ben.open(), "webhooks retried", type="knowledge", current_only=True).results


def test_an_older_text_pulled_from_git_does_not_undo_a_newer_one(crew):
    ana = crew.member("ana")
    uid = ana.publish(RETRIES)
    ana.commit("First")
    ben = crew.member("ben", clone_of=ana)
    level(crew, ana, ben)
    ana.do("edit_entry", uid, content=BY_BEN)
    ana.commit("Second")
    ana.exchange()
    ana.do("edit_entry", uid, content=BY_ANA)
    level(crew, ana, ben)
    ben.git("pull", "-q", "upstream", "main")
    for member in (ben, ana, ben):
        member.exchange()
    assert texts(shared_state(crew.on_server())) == [BY_ANA]


@pytest.mark.both_engines
def test_pages_and_the_context_travel_and_concurrent_edits_keep_both_texts(crew, pair):
    ana, ben = pair
    pages.save_page(ana.open(), "releasing", "Tag, then push.")
    ben.commit(files={".ai/knowledge-base/context.md": "We sell tea.\n"})
    state = level(crew, ana, ben)
    assert (state["pages"], state["context"]) == ({"releasing": "Tag, then push."}, "We sell tea.")

    pages.save_page(ana.open(), "releasing", "Ana's way.")
    pages.save_page(ben.open(), "releasing", "Ben's way.")
    assert sorted(level(crew, ana, ben)["pages"].values()) == ["Ana's way.", "Ben's way."]
    pages.delete_page(ben.open(), "releasing")
    assert list(level(crew, ben, ana)["pages"].values()) == ["Ben's way."]


@pytest.mark.parametrize("arrived", [True, False])
def test_a_push_cut_off_either_side_of_its_commit_doubles_and_loses_nothing(crew, pair, monkeypatch, arrived):
    ana, ben = pair
    uid = ana.publish(RETRIES)
    level(crew, ana, ben)
    ana.do("edit_entry", uid, content=BY_ANA)
    push = Connection.push

    def cut_off(self, batch):
        if arrived:
            push(self, batch)
        raise Unavailable("The line went dead.")

    with monkeypatch.context() as patched, pytest.raises(Unavailable):
        patched.setattr(Connection, "push", cut_off)
        ana.exchange()
    ben.exchange()
    ben.do("edit_entry", uid, content=BY_BEN)
    assert texts(level(crew, ben, ana)) == ([BY_BEN] if arrived else sorted([BY_ANA, BY_BEN]))


def test_many_claims_come_in_pages(crew, pair, monkeypatch):
    ana, ben = pair
    monkeypatch.setattr(server_side, "PAGE", 4)
    added = [
        add.add(ana.open(), f"Queue q{n}x is drained by jobs/drain_{n}.py at night.", "pattern") for n in range(12)
    ]
    compile_(ana.open())
    lifecycle.supersede(ana.open(), added[0].entry.id, added[-1].entry.id, "Merged.")
    assert len(level(crew, ana, ben)["claims"]) == 12


def test_what_a_member_forgot_does_not_come_back(crew, pair):
    ana, ben = pair
    uid = ana.publish(RETRIES)
    level(crew, ana, ben)
    forget.forget(ben.open(), ben.entry(uid).id)
    ana.do("pin", uid)
    for member in (ana, ben):
        member.exchange()
    assert ben.entry(uid) is None and ana.entry(uid).active


def test_a_personal_redaction_term_changes_only_that_members_copy(crew, pair):
    ana, ben = pair
    settings.change(ben.open(), {"redact.terms": "doubling"})
    uid = ana.publish(RETRIES)
    for member in (ana, ben, ben, ana):
        member.exchange()
    assert "[REDACTED" in ben.entry(uid).content
    assert ana.entry(uid).content == RETRIES


def test_a_term_listed_after_a_claim_was_stored_still_does_not_leave(crew, pair):
    ana, _ = pair
    ana.commit("Start", {"jobs/webhooks.py": "RETRIES = 5\n"})
    ana.publish(RETRIES)
    pages.save_page(ana.open(), "hooks", "Webhooks are signed.", "Webhooks")
    settings.change(ana.open(), {"redact.terms": "webhooks"})
    ana.exchange()
    [claim], page = lifecycle.list_entries(crew.on_server()), pages.get_page(crew.on_server(), "hooks")
    assert "webhooks" not in f"{claim} {page}".lower()
    assert "five times" in claim.content and "are signed" in page.content
    assert ana.exchange().sent == 0
    assert pages.get_page(ana.open(), "hooks").version != page.version


def test_a_page_in_the_middle_of_a_git_merge_holds_up_nothing_else(crew, pair):
    ana, ben = pair
    pages.save_page(ana.open(), "releasing", "Tag, then push.")
    ana.exchange()
    ben.write(".ai/knowledge-base/pages/releasing.md", "<<<<<<< HEAD\nTag.\n=======\nPush.\n>>>>>>> main\n")
    ben.publish(LEDGER)
    state = level(crew, ana, ben)
    assert (texts(state), state["pages"]) == ([LEDGER], {"releasing": "Tag, then push."})
    assert "unresolved merge" in pages.unreadable_files(ben.open())[0]


def test_a_claim_that_cannot_be_taken_in_holds_up_no_other_and_is_tried_again(crew, pair):
    ana, ben = pair
    # Each mark is longer than the term, which takes the claim past the limit on Ben's machine alone.
    settings.change(ben.open(), {"redact.terms": "zq"})
    uid = ana.publish(RETRIES)
    ana.do("edit_entry", uid, content=RETRIES + " zq" * 6000)
    ana.publish(LEDGER)
    ben.publish(BY_BEN.replace("webhooks", "mails"))
    ana.exchange()
    with pytest.raises(BadInput, match="except the claim practice-outgoing-webhooks"):
        ben.exchange()
    assert LEDGER in texts(shared_state(ben.open()))
    assert len(texts(shared_state(crew.on_server()))) == 3
    lifecycle.edit_entry(crew.on_server(), uid, content=BY_ANA)
    assert BY_ANA in texts(level(crew, ana, ben))


def test_a_claim_that_cannot_be_sent_holds_up_no_other(crew, pair, monkeypatch):
    ana, ben = pair
    uid, _ = ana.publish(RETRIES + " It matters." * 30), ana.publish(LEDGER)
    with monkeypatch.context() as patch, pytest.raises(BadInput, match=r"except the claim practice-outgoing.*at most"):
        patch.setattr(clean_text, "MAX_ENTRY_BYTES", 300)
        ana.exchange()
    assert texts(shared_state(crew.on_server())) == [LEDGER]
    assert uid in level(crew, ana, ben)["claims"]


def test_a_page_named_after_a_listed_term_stays_until_it_is_renamed(crew):
    ana = crew.member("ana")
    pages.save_page(ana.open(), "zephyr-launch", "It goes out in May.")
    settings.change(ana.open(), {"redact.terms": "zephyr"})
    with pytest.raises(BadInput, match="Rename it"):
        ana.exchange()
    pages.delete_page(ana.open(), "zephyr-launch")
    pages.save_page(ana.open(), "launch", "It goes out in May.")
    assert level(crew, ana)["pages"] == {"launch": "It goes out in May."}


def test_an_entry_number_in_a_comment_leaves_as_a_link_that_holds_everywhere(crew):
    ana = crew.member("ana")
    uid, other = ana.publish(RETRIES), ana.entry(ana.publish(LEDGER))
    ana.do("give_feedback", uid, "needs_update", f"See {other.label}.")
    ana.exchange()
    assert [item.detail for item in health.health(crew.on_server()).review_queue] == [f"See [[{other.node_id}]]."]


def test_an_old_text_from_a_client_of_the_first_release_is_passed_over_and_corrected(crew, pair):
    ana, _ = pair
    uid = ana.publish(RETRIES)
    ana.exchange()
    api, asked = crew.web.api(crew.project), {"protocol": 1, "client": "old"}
    [old] = api.get("/exchange", params=asked).json()["claims"]
    ana.do("edit_entry", uid, content=BY_ANA)
    ana.exchange()
    read = api.get("/exchange", params=asked).json()
    base = {"text": text_digest(BY_ANA, ())}
    receipt = api.post("/exchange", json=asked | {"batch": "one", "claims": [{"claim": old, "base": base}]}).json()
    [sent_again] = api.get("/exchange", params=asked | {"since": read["revision"]}).json()["claims"]
    assert (receipt["accepted"], sent_again["content"]) == ([uid], BY_ANA)
