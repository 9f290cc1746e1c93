import pytest

from hardwon.errors import Refused
from hardwon.project.entries import lifecycle, review
from hardwon.project.entries.add import add
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.overview import waiting
from tests.support.wiki import shown

ALWAYS, NEVER = (f"{word} squash commits when merging a pull request." for word in ("Always", "Never"))
OTHER = "Release notes are written by the author of each change."


def open_pairs(ws):
    return [(pair.newer.id, pair.older.id) for pair in review.list_conflicts(ws)]


def stated(box):
    """Which of the two the context and the node files state after a compile."""
    compile_(box.open())
    nodes = [path.read_text() for path in box.repo.glob(".ai/**/nodes/*/*.md")]
    live = "".join(text for text in nodes if "superseded_by" not in text)
    in_context = [text for text in (ALWAYS, NEVER) if text in shown(box)]
    assert in_context == [text for text in (ALWAYS, NEVER) if text in live]
    return in_context


@pytest.mark.both_engines
@pytest.mark.parametrize("compiled", [False, True])
def test_a_restored_entry_faces_the_conflict_check(box, ws, compiled):
    for step in (
        lambda: add(ws, ALWAYS, "convention"),
        lambda: lifecycle.dismiss(ws, 1),
        lambda: add(ws, NEVER, "convention"),
    ):
        step()
        if compiled:
            compile_(ws)
    restored = lifecycle.dismiss(ws, 1, undo=True)
    assert "contradicts K002 (C1), and stays out of the wiki" in review.conflict_notice(ws, restored)
    assert (waiting(ws).pending, stated(box)) == (0, [NEVER] if compiled else [])
    review.resolve(ws, "C1", "reject")
    assert (waiting(ws).pending, stated(box)) == (1, [ALWAYS])


@pytest.mark.parametrize("compiled", [False, True])
def test_an_edited_entry_faces_the_conflict_check_as_the_newer(box, ws, compiled):
    add(ws, OTHER, "convention")
    add(ws, ALWAYS, "convention")
    if compiled:
        compile_(ws)
    assert "It contradicts K002 (C1)" in lifecycle.edit_entry(ws, 1, content=NEVER).summary
    assert (open_pairs(ws), stated(box)) == ([(1, 2)], [ALWAYS] if compiled else [])
    review.resolve(ws, "C1", "replace")
    assert stated(box) == [NEVER]


def test_promoting_one_side_does_not_get_both_compiled(box, ws):
    add(ws, ALWAYS, "convention")
    compile_(ws)
    add(ws, NEVER, "convention", claim_class="note")
    lifecycle.promote(ws, 2)
    assert (open_pairs(ws), stated(box)) == ([(2, 1)], [ALWAYS])


def test_rewriting_a_side_ends_the_conflict_only_if_the_two_then_agree(ws):
    add(ws, "The gateway timeout is 30s for every request.", "decision")
    add(ws, "The gateway timeout is 60s for every request.", "decision")
    lifecycle.edit_entry(ws, 2, content="The gateway timeout is 90s for every request.")
    assert [pair.rationale for pair in review.list_conflicts(ws)] == ["90s against 30s"]
    assert "ends the conflict C1" in lifecycle.edit_entry(ws, 2, content=OTHER).summary
    assert open_pairs(ws) == []
    lifecycle.edit_entry(ws, 2, content="The gateway timeout is 60s for every request.")
    assert open_pairs(ws) == [(2, 1)]


def test_mending_a_typo_does_not_reopen_what_was_kept_as_both(ws):
    add(ws, ALWAYS, "convention")
    add(ws, NEVER.rstrip("."), "convention")
    review.resolve(ws, "C1", "keep-both")
    assert lifecycle.edit_entry(ws, 2, content=NEVER).summary == "Saved K002."


@pytest.mark.parametrize("choice", ["replace", "reject", "keep-both"])
def test_settling_a_conflict_can_be_undone_even_after_a_compile(box, ws, choice):
    add(ws, ALWAYS, "convention")
    compile_(ws)
    add(ws, NEVER, "convention")
    review.resolve(ws, "C1", choice)
    compile_(ws)
    reopened = review.reopen(box.open(), "C1")
    assert (reopened.older.claim_class, reopened.newer.claim_class) == ("claim", "evidence")
    assert (open_pairs(box.open()), stated(box)) == ([(2, 1)], [ALWAYS])
    with pytest.raises(Refused, match="still open"):
        review.reopen(ws, "C1")


def test_a_conflict_stays_settled_once_its_winner_has_gone(ws):
    add(ws, ALWAYS, "convention")
    add(ws, NEVER, "convention")
    review.resolve(ws, "C1", "replace")
    lifecycle.dismiss(ws, 2)
    with pytest.raises(Refused, match="K002 no longer stands"):
        review.reopen(ws, "C1")
    assert lifecycle.get_entry(ws, 1).superseded_by == 2
    assert lifecycle.unsupersede(ws, 1).active
