import json

import pytest
from sqlalchemy import JSON, Text

from hardwon.errors import BadInput, NotFound
from hardwon.knowledge.forgotten import forgotten
from hardwon.logbook import log_failure
from hardwon.model import Excerpt
from hardwon.project.entries import lifecycle, review
from hardwon.project.entries.add import add
from hardwon.project.entries.detail import detail
from hardwon.project.entries.forget import Holder, delete_project, forget, would_forget
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.pages import get_context, save_page
from hardwon.store import delete_text
from hardwon.store.engine import backups
from hardwon.store.engine.database import STORE_FILE
from hardwon.store.tables import whole_schema
from tests.support.drafts import exchange, finding, overheard, take

RULE = "The Quokkaberg account is billed by hand each quarter."
OTHER = "Always use pnpm instead of npm for installing packages."


def holding(folder, word="quokkaberg"):
    return [path.name for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower()]


@pytest.mark.parametrize("what", [{"item_id": "K1"}, {"matching": "QUOKKABERG"}])
def test_no_byte_is_left_in_the_data_folder_and_what_git_holds_is_listed(box, ws, what):
    exchange(ws, f"Note this: {RULE}", "Noted.")
    take(ws, overheard(ws, RULE))
    add(ws, OTHER, "convention")
    lifecycle.give_feedback(ws, 2, "useful", f"Unlike: {RULE}")
    compile_(ws)
    commit = box.commit()
    lifecycle.edit_entry(ws, 1, content="Quokkaberg is billed by hand, and only once a year.")
    log_failure(box.data, "testing", ValueError(RULE))
    backups.back_up(box.data / STORE_FILE, box.clock())
    assert len(holding(box.data)) >= 3

    forgot = forget(ws, **what)

    node = next(box.repo.rglob("*quokkaberg*.md")).relative_to(box.repo).as_posix()
    assert forgot.still_held_by == (Holder("node", node), Holder("commit", commit))
    assert holding(box.data) == []
    assert len(backups.backups_of(box.data / STORE_FILE)) == 1
    ws = box.open()
    assert [entry.content for entry in lifecycle.list_entries(ws)] == [OTHER]
    assert "Quokkaberg" not in repr(get_context(ws))
    assert holding(box.data, "once a year") == []


@pytest.mark.both_engines
def test_reading_the_sources_again_brings_nothing_back_but_it_can_be_said_anew(ws):
    draft = overheard(ws, RULE)
    passage = exchange(ws, "Who bills Quokkaberg?", "Finance.")
    unread = Excerpt(0, "", "exchange", "Ask quokkaBERG first", "", ws.db.clock())
    unread_draft = overheard(ws, "Quokkaberg pays late, so never cut them off.", "s2")
    take(ws, draft)
    forget(ws, matching="Quokkaberg")
    assert [take(ws, again).outcome for again in (draft, unread_draft)] == ["dropped", "dropped"]
    with ws.db.read() as tx:
        kept = forgotten(tx).excerpts({"s1:0": passage, "other": unread})
    assert [excerpt.said for excerpt in kept.values()] == ["Ask [FORGOTTEN] first"]
    assert add(ws, RULE, "decision").entry.id == 2


@pytest.mark.both_engines
def test_a_session_takes_what_it_gave_and_leaves_what_was_said_elsewhere_first(ws):
    take(ws, overheard(ws, OTHER, "kept"))
    take(ws, overheard(ws, OTHER, "gone"))
    take(ws, overheard(ws, RULE, "gone"))
    exchange(ws, "Who bills them?", "Finance.", "gone")
    assert [str(ref) for ref in would_forget(ws, session_id="gone").erased] == ["K002", "X001"]
    assert lifecycle.count_entries(ws) == 2
    forget(ws, session_id="gone")
    [entry] = lifecycle.list_entries(ws)
    assert [source.session for source in entry.sources] == ["kept"]
    assert take(ws, overheard(ws, "Anything else from that session at all.", "gone")).outcome == "dropped"


@pytest.mark.both_engines
def test_a_forgotten_facts_number_is_not_used_again(ws):
    facts = ("Sessions are kept in auth/store.py.", "Logout is in auth/views.py.")
    take(ws, finding(ws, "How sessions work", *facts, RULE))
    forget(ws, "K1.3")
    entry = take(ws, finding(ws, "How sessions work", *facts, "Cookies are signed.", session="s2")).entry
    assert [fact.number for fact in entry.facts] == [1, 2, 4]


def test_an_excerpt_takes_the_entry_that_quotes_it(box, ws):
    exchange(ws, f"Note this. {RULE}", "Noted.")
    take(ws, overheard(ws, RULE))
    assert [str(ref) for ref in forget(ws, "X1").erased] == ["K001", "X001"]
    assert holding(box.data) == []


def test_other_peoples_words_are_named_and_left_alone(box, ws):
    add(ws, RULE, "decision")
    longer = add(ws, f"{RULE} Reminders go out by post, two weeks ahead, from the Lisbon office.", "decision").entry
    save_page(ws, "billing", RULE)
    held = forget(ws, 1).still_held_by
    assert held == (Holder("entry", "K002"), Holder("page", ".ai/knowledge-base/pages/billing.md"))
    assert lifecycle.get_entry(ws, 2) == longer
    assert RULE in (box.repo / held[1].name).read_text()


def test_what_a_forgotten_entry_replaced_does_not_come_back(ws):
    add(ws, OTHER, "convention")
    add(ws, RULE, "decision", supersedes=1)
    forget(ws, 2)
    assert (detail(ws, 1).entry.live, detail(ws, 1).entry.superseded_by) == (False, None)


@pytest.mark.parametrize("how", ["conflict", "reason", "reason, undone"])
def test_a_forgotten_winner_leaves_no_value_in_the_losers_history(box, ws, how):
    add(ws, "The staging database listens on port 5433.", "decision")
    if how == "conflict":
        add(ws, "The staging database listens on port 61987.", "decision")
        review.resolve(ws, "K2", "replace")
    else:
        add(ws, "Staging is reached through the tunnel at 61987.", "decision")
        lifecycle.supersede(ws, 1, 2, "now 61987")
    if how == "reason, undone":
        lifecycle.unsupersede(ws, 1)
    assert holding(box.data, "61987")
    forget(ws, 2)
    assert "61987" not in repr(detail(ws, 1))
    assert holding(box.data, " 61987") == []


def test_the_dismissal_of_what_a_forgotten_entry_replaced_is_announced_and_can_be_undone(box, ws):
    add(ws, OTHER, "convention")
    add(ws, RULE, "decision", supersedes=1)
    assert "K001 will be dismissed" in box.must("forget", "K2", "--dry-run")
    assert "`hardwon dismiss K001 --undo`" in box.must("forget", "K2")
    box.must("dismiss", "K001", "--undo")
    assert (lifecycle.get_entry(ws, 1).live, lifecycle.get_entry(ws, 1).claim_class) == (True, "claim")


def test_it_must_be_clear_what_to_forget(ws):
    for arguments in ({}, {"matching": " a "}, {"item_id": 1, "matching": "abc"}):
        with pytest.raises(BadInput):
            forget(ws, **arguments)
    with pytest.raises(NotFound):
        forget(ws, session_id="typo")


def test_session_logs_and_model_traces_are_reached(box, ws):
    head = "---\nschema_version: 1\nproposal_status: done\n---\n\n"
    logs = [box.write(f".ai/knowledge-base/_sessions/session-{s}.md", f"{head}[PERSON] {RULE}\n\nKept.") for s in "ab"]
    prompt = json.dumps({"prompt": json.dumps({"body": 'the "Zoë Quokkaberg" account'}, ensure_ascii=False)})
    box.write(".ai/knowledge-base/_logs/curator/run__1.jsonl", prompt)
    innocent = box.write(".ai/knowledge-base/_logs/curator/run__2.jsonl", "{}")
    box.write(".ai/knowledge-base/_logs/proposal/b__1.jsonl", "{}")
    exchange(ws, "Hello there", "Hello.", "b")
    forget(ws, matching='"zoë quokkaberg"')
    forget(ws, session_id="b")
    assert list(innocent.parent.parent.rglob("*.jsonl")) == [innocent]
    forget(ws, matching="Quokkaberg")
    assert holding(box.repo) == []
    assert ("Kept." in logs[0].read_text(), logs[1].exists()) == (True, False)


def test_a_whole_project_is_deleted_and_its_neighbour_is_not(box, ws):
    (box.root / "other").mkdir()
    neighbour = box.open(box.root / "other")
    add(neighbour, OTHER, "convention")
    add(ws, RULE, "decision")
    exchange(ws, RULE, "Noted.")
    delete_project(ws)
    assert holding(box.data) == []
    assert lifecycle.count_entries(neighbour) == 1


def test_every_table_that_can_hold_text_is_accounted_for():
    """A new table goes into `erasing.REMARKS`, or gets its own step in `forget`, or holds nobody's words."""
    erased_by_their_own = {"entries", "anchors", "excerpts", "documents", "vectors", "injections", "transcripts"}
    erased_by_their_own |= {"texts", "text_versions", "compilations", "prose", "topics"}
    wordless = {"projects", "project_keys", "settings", "marks", "checkouts", "sessions", "shown", "model_calls"}
    wordless |= {
        "likeness",
        "sightings",
        "tombstones",
        "proposed_passages",
        "tokens",
        "sign_ins",
        "members",
        "agreements",
        "team_notices",
    }
    tables = whole_schema().tables
    textual = {name for name, table in tables.items() if any(isinstance(c.type, Text | JSON) for c in table.c)}
    assert textual - erased_by_their_own - wordless == set(delete_text.REMARKS)
