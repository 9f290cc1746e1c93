import pytest

from hardwon.project.entries import lifecycle
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.health import health
from tests.support.wiki import MONEY, SAFARI, learn, learn_many

pytestmark = pytest.mark.both_engines


def test_the_score_follows_what_is_pending_and_whether_there_is_a_context(box):
    def score():
        found = health(box.open())
        return found.score, found.healthy

    assert score() == (70, False)
    learn_many(box, 1)
    assert score() == (60, False)
    pages.save_context(box.open(), "We sell socks.")
    assert score() == (90, True)
    learn_many(box, 9, start=1)
    assert score() == (90, False)
    learn_many(box, 1, start=10)
    assert score() == (80, False)
    compile_(box.open())
    assert score() == (100, True) and health(box.open()).recommendations == ()


def test_time_alone_makes_a_claim_stale_and_a_compile_retires_it(box):
    learn(box, MONEY)
    learn(box, SAFARI, "bug")
    compile_(box.open())
    assert health(box.open()).section_count == 3
    box.clock.advance(days=31)
    found = health(box.open())
    assert (found.score, found.healthy, found.potentially_stale, found.stale_entry_count) == (85, False, True, 1)
    assert [(str(item.id), item.reason) for item in found.review_queue] == [("K002", "stale")]
    assert any("hardwon review" in advice for advice in found.recommendations)
    compile_(box.open())
    lifecycle.dismiss(box.open(), 2)
    found = health(box.open())
    assert (found.score, found.total_entries, found.compiled_entries, found.dismissed_entries) == (100, 2, 1, 1)
