import pytest

from hardwon.project.entries import add, lifecycle
from hardwon.project.wiki.overview import Waiting, overview, waiting
from hardwon.store.sessions import injections
from hardwon.store.sessions.injections import InjectionRecord

pytestmark = pytest.mark.both_engines


def test_growth_and_freshness_count_what_stands_and_follow_each_change(ws, box):
    add.add(ws, "The payment webhook fires twice when `STRIPE_RETRY` is set.", "bug")
    box.clock.advance(days=58)
    add.add(ws, "Prices are stored as integer cents, because floats lose pennies.", "decision")
    add.add(ws, "The `basket` cache may be what makes checkout slow.", "discovery", confidence=0.3)
    held = overview(ws).holdings
    assert [(size.claims, size.evidence) for size in held.growth] == [(1, 0)] * 29 + [(2, 1)]
    assert (held.active_claims, held.freshness["bug"], held.freshness["decision"]) == (1, {"stale": 1}, {"current": 1})
    assert waiting(ws) == Waiting(pending=1, review=1)
    lifecycle.dismiss(ws, 1)
    assert overview(ws).holdings.growth[0].claims == 0
    assert waiting(ws) == Waiting(pending=1, review=0)


def test_each_day_has_its_injections_and_median_latency(ws, box):
    box.clock.now = box.clock.now.replace(hour=12)
    for days_later, tokens, milliseconds in ((0, 70, 5), (14, 40, 900), (2, 0, 10), (0, 50, 20), (0, 0, 600)):
        box.clock.advance(days=days_later)
        with ws.db.write() as tx:
            injections.record(
                tx, InjectionRecord(tx.now, "codex", "s", "prompt", "", "", None, (), (), "", tokens, 0, milliseconds)
            )
    seen = overview(ws)
    last_three = [(day.firings, day.injections, day.median_milliseconds) for day in seen.days[-3:]]
    assert last_three == [(1, 1, 900), (0, 0, None), (3, 1, 20)]
    assert (seen.in_all.firings, seen.in_all.tokens) == (4, 90)
