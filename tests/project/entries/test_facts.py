import pytest

from hardwon.errors import BadInput, NotFound
from hardwon.knowledge import feedback
from hardwon.model import Anchor, Ref
from hardwon.project.entries import lifecycle, review
from hardwon.project.entries.grounds import grounds
from hardwon.project.wiki.compile import compile_
from tests.support.drafts import finding, take
from tests.support.keys import github_token

FACTS = ("A session lasts 30 minutes.", "Cookies are signed in auth.py.", "Tokens rotate nightly.")


@pytest.fixture
def found(box):
    box.commit("Begin", {"auth.py": "SIGNED = True\n", "clock.py": "MINUTES = 45\n"})
    ws = box.open()
    take(ws, finding(ws, "How sessions work", *FACTS, anchors=(Anchor("auth.py", fact=2),)))
    for number in (1, 2):
        lifecycle.give_feedback(ws, f"K1.{number}", "wrong", "Not so.")
    return ws


def texts(ws):
    return {fact.number: fact.text for fact in lifecycle.get_entry(ws, 1).facts}


def withheld(ws):
    with ws.db.read() as tx:
        return feedback.verdicts(tx, [Ref("entry", 1)]).get(Ref("entry", 1), feedback.Verdict()).withheld_facts


def queued(ws):
    return [str(item.id) for item in review.review_queue(ws)]


@pytest.mark.both_engines
def test_correcting_a_fact_shows_everywhere_and_answers_only_its_own_complaint(found):
    edited = lifecycle.edit_entry(found, "K1.1", content="A session lasts 45 minutes, as clock.py says.")
    assert edited.summary == "Saved K001.1."
    assert texts(found) == {1: "A session lasts 45 minutes, as clock.py says.", 2: FACTS[1], 3: FACTS[2]}
    assert edited.entry.content == texts(found)[1]
    assert {(anchor.fact, anchor.path) for anchor in edited.entry.anchors} == {(1, "clock.py"), (2, "auth.py")}
    assert (withheld(found), queued(found)) == ({2}, ["K001.2"])


def test_editing_or_confirming_the_whole_finding_leaves_a_wrong_fact_out_of_service(found):
    lifecycle.edit_entry(found, 1, title="Sessions", facts={1: FACTS[0], 2: FACTS[1], 3: "Tokens rotate weekly."})
    lifecycle.refresh(found, 1)
    assert (texts(found)[3], withheld(found)) == ("Tokens rotate weekly.", {1, 2})
    lifecycle.refresh(found, "K1.2")
    assert withheld(found) == {1}


def test_a_dropped_fact_leaves_the_queue_and_comes_back_as_it_was(found):
    dropped = lifecycle.dismiss(found, "K1.2")
    assert (dropped.dismissed, list(texts(found)), dropped.anchors, queued(found)) == (False, [1, 3], (), ["K001.1"])
    restored = lifecycle.dismiss(found, "K1.2", undo=True)
    assert (tuple(texts(found).values()), withheld(found)) == (FACTS, {1, 2})
    assert [(anchor.fact, anchor.path) for anchor in restored.anchors] == [(2, "auth.py")]


def test_dropping_the_last_fact_dismisses_the_finding(found):
    lifecycle.edit_entry(found, 1, facts={1: "", 2: " "})
    assert lifecycle.get_entry(found, 1).content == FACTS[2]
    assert lifecycle.dismiss(found, "K1.3").dismissed
    assert not lifecycle.dismiss(found, "K1.3", undo=True).dismissed


def test_the_node_follows_its_facts_and_a_fact_edited_there_is_answered_alone(box, found):
    lifecycle.promote(found, 1)
    compile_(found)
    node = next(box.repo.rglob("map-*.md"))
    lifecycle.dismiss(found, "K1.3")
    assert FACTS[2] not in node.read_text()
    node.write_text(node.read_text().replace("30 minutes", "one hour"))
    assert (texts(box.open()), withheld(found)) == ({1: "A session lasts one hour.", 2: FACTS[1]}, {2})


def test_what_cannot_be_done_to_a_finding_is_refused_and_changes_nothing(found):
    for item, change in [(1, {"content": "New."}), ("K1.1", {"content": " "}), (1, {"facts": {1: "", 2: "", 3: ""}})]:
        with pytest.raises(BadInput):
            lifecycle.edit_entry(found, item, title="Changed", **change)
    with pytest.raises(NotFound, match="no fact 9"):
        lifecycle.edit_entry(found, "K1.9", content="New.")
    with pytest.raises(NotFound, match="no dropped fact"):
        lifecycle.dismiss(found, "K1.9", undo=True)
    with pytest.raises(BadInput, match="one fact"):
        lifecycle.pin(found, "K1.1")
    assert (tuple(texts(found).values()), lifecycle.get_entry(found, 1).title) == (FACTS, "How sessions work")


def test_a_secret_in_a_fact_is_redacted_and_the_editor_is_told(found):
    edited = lifecycle.edit_entry(found, "K1.3", content=f"The token is {github_token()}")
    assert "Redacted before storing" in edited.summary and github_token() not in texts(found)[3]


def test_the_grounds_of_a_fact_tell_of_its_own_code(box, found):
    lifecycle.edit_entry(found, "K1.1", content="A session lasts 45 minutes, as clock.py says.")
    box.commit("Longer", {"clock.py": "MINUTES = 90\n"})
    refs = [Ref("entry", 1, number) for number in (1, 2, 3)]
    assert [one.code for one in grounds(box.open(), refs).values()] == [
        "Its code has changed since: clock.py.",
        "Its code is unchanged: auth.py.",
        "",
    ]
