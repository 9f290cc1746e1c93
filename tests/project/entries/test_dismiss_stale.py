import pytest

from hardwon.errors import Refused
from hardwon.project.entries import dismiss_stale as bulk
from hardwon.project.entries import lifecycle
from hardwon.project.entries.add import add
from tests.support.drafts import overheard, take


def ids(entries):
    return [entry.id for entry in entries]


def test_by_default_it_takes_only_the_doubtful_and_long_irrelevant(ws):
    for n, (confidence, days) in enumerate([(0.4, 91), (0.4, 89), (0.5, 400), (0.4, 400)]):
        take(ws, overheard(ws, f"In part_{n}.py handlers are idempotent.", days_ago=days, confidence=confidence))
    lifecycle.pin(ws, 4)
    assert ids(bulk.would_dismiss(ws)) == ids(bulk.dismiss_stale(ws)) == [1]
    assert bulk.dismiss_stale(ws) == []


@pytest.mark.both_engines
def test_of_the_stale_claims_only_those_shown_and_still_stale_go_and_one_undo_brings_them_back(box, ws):
    for n in range(5):
        add(ws, f"In part_{n}.py the handler drops its last row.", "bug")
    take(ws, overheard(ws, "In old.py handlers may be idempotent.", days_ago=400, confidence=0.3))
    box.clock.advance(days=31)
    assert ids(bulk.would_dismiss(ws, "stale")) == [1, 2, 3, 4, 5]
    lifecycle.refresh(ws, 2)
    assert ids(bulk.dismiss_stale(ws, "stale", only=[1, 2, 3, 4, 6])) == [1, 3, 4]
    lifecycle.dismiss(ws, 4, undo=True)
    lifecycle.dismiss(ws, 4, reason="Really.")
    assert [(entry.id, entry.claim_class) for entry in bulk.undo(ws)] == [(1, "claim"), (3, "claim")]
    with pytest.raises(Refused, match="nothing to undo"):
        bulk.undo(ws)
