import re

import pytest

from hardwon.errors import NotFound
from hardwon.project.entries import lifecycle
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import (
    best_candidates,
    compilation,
    compile_,
    diff,
    fingerprint,
    history,
    preview,
    rebuild,
)
from hardwon.project.wiki.health import health
from hardwon.store import preferences
from hardwon.wiki.context import MARKER
from tests.support.wiki import (
    BASE,
    MONEY,
    SAFARI,
    STRIPE,
    TIMES,
    evidence,
    files_in,
    learn,
    learn_many,
    node,
    numbered,
    shown,
    slugs,
)

pytestmark = pytest.mark.both_engines


def test_claims_go_under_their_headings_with_their_ids_and_get_nodes(box):
    learn(box, MONEY)
    learn(box, SAFARI, "bug")
    assert shown(box) == ""
    done = compile_(box.open())
    assert (done.id, done.entries_compiled, done.context_before, done.context_after) == (1, 2, "", shown(box))
    assert f"## Key Decisions\n\n- {MONEY} (K001)\n\n## Known Issues & Workarounds\n\n- {SAFARI} (K002)" in shown(box)
    assert slugs(box) == ["key-decisions", "known-issues"]
    assert len(list((box.repo / BASE / "nodes").rglob("*.md"))) == 2


def test_what_is_pending_is_exactly_what_compile_takes_in(box):
    good = evidence(box, TIMES)
    evidence(box, SAFARI, confidence=0.4)
    evidence(box, "Use tabs here.")
    evidence(box, STRIPE[0], held="curator")
    claim = learn(box, "The request timeout for the billing API is 30 seconds.")
    assert learn(box, "The request timeout for the billing API is 60 seconds.").claim_class == "evidence"
    listed = {entry.id for entry in lifecycle.list_entries(box.open(), lifecycle.entry_filter(pending=True))}
    assert listed == {entry.id for entry in preview(box.open()).entries} == {good.id, claim.id}
    assert health(box.open()).pending_entries == 2

    done = compile_(box.open())
    assert (done.entries_compiled, done.entries_promoted, health(box.open()).pending_entries) == (2, 1, 0)
    assert lifecycle.get_entry(box.open(), good.id).claim_class == "claim"
    assert f"30 seconds. ({claim.label}) (disputed)" in shown(box)
    assert "60 seconds" not in shown(box)


def test_evidence_that_a_pulled_node_repeats_is_not_published_twice(box):
    mine = evidence(box, MONEY)
    node(box, "cents", MONEY)
    done = compile_(box.open())
    assert (done.id, done.notices) == (None, (f"{mine.label} was not promoted: it repeats K002.",))
    assert health(box.open()).pending_entries == 0


def test_a_doubtful_claim_is_marked_unverified(box):
    doubtful = evidence(box, SAFARI, confidence=0.4)
    lifecycle.promote(box.open(), doubtful.id)
    assert f"{SAFARI} (K001) (unverified)" in compile_(box.open()).context_after


def test_recent_changes_name_the_last_batch_only(box):
    learn(box, MONEY)
    compile_(box.open())
    learn(box, TIMES)
    compile_(box.open())
    recent = shown(box).partition("## Recent Changes")[2]
    assert re.findall(r"K\d+", recent) == ["K002"]


def test_the_budget_leaves_out_the_least_valuable_and_says_where_they_are(box):
    [pinned, *_] = learn_many(box, 20, confidence=0.55)
    learn_many(box, 30, start=100, confidence=0.95)
    lifecycle.pin(box.open(), pinned.id)
    preferences.save(box.store, box.open().db.project_id, {"kb_max_context_words": 200})
    done = compile_(box.open())
    context = pages.get_context(box.open())
    cited = {int(number) for number in re.findall(r"\(K(\d+)\)", context.generated)}
    assert 150 < len(context.generated.split()) <= 200
    assert pinned.id in cited and cited.isdisjoint(range(2, 21))
    assert done.left_out == 50 - len(cited)
    assert f"{done.left_out} more claims left out; see [[key-decisions]]" in context.generated
    assert pages.get_page(box.open(), "key-decisions").entry_count == 50


def test_an_idle_compile_changes_no_file_and_makes_no_compilation(box):
    learn(box, MONEY)
    compile_(box.open())
    before = files_in(box)
    box.clock.advance(days=3)
    idle = compile_(box.open())
    assert (idle.id, idle.entries_compiled, idle.context_before) == (None, 0, idle.context_after)
    assert files_in(box) == before and len(history(box.open())) == 1


def test_a_preview_changes_nothing_and_shows_what_compile_then_does(box):
    captured, _ = evidence(box, TIMES), learn(box, MONEY)
    agents = learn(box, SAFARI, "bug", origin="agent")
    coming = preview(box.open())
    assert coming.unreviewed == (captured.id, agents.id)
    assert (shown(box), files_in(box)) == ("", {})
    assert compile_(box.open()).context_after == coming.context_after


def test_what_arrives_after_the_preview_waits_for_the_next_compile(box):
    seen = evidence(box, TIMES)
    evidence(box, SAFARI)
    assert compile_(box.open(), shown=[fingerprint(seen)]).entries_compiled == 1
    assert SAFARI not in shown(box) and health(box.open()).pending_entries == 1


def test_inactive_claims_leave_at_once_and_the_next_compilation_records_it(box):
    old, dismissed, stale = learn(box, MONEY), learn(box, TIMES), learn(box, SAFARI, "bug")
    new = learn(box, "Amounts are decimals with four places, to allow for exchange rates.")
    compile_(box.open())
    lifecycle.dismiss(box.open(), dismissed.id)
    lifecycle.supersede(box.open(), old.id, new.id, "rates")
    box.clock.advance(days=31)
    assert set(re.findall(r"K\d+", shown(box))) == {new.label} and slugs(box) == ["key-decisions"]
    done = compile_(box.open())
    assert (done.entries_compiled, done.entries_retired) == (0, 3)
    assert f"-- {SAFARI} ({stale.label})" in diff(compilation(box.open(), done.id))
    assert [made.id for made in history(box.open())] == [2, 1]
    with pytest.raises(NotFound):
        compilation(box.open(), 10**30)


def test_rebuild_compiles_afresh_and_loses_no_prose(box):
    claim = learn(box, numbered(1), "pattern")
    compile_(box.open())
    pages.save_context(box.open(), "# Shop\n\nAsk Zoë first.")
    pages.save_page(box.open(), "patterns", "My own patterns.")
    [path] = (box.repo / BASE / "nodes").rglob("*.md")
    path.write_text(path.read_text() + "\nA hand-written caveat.\n")
    first, before = lifecycle.get_entry(box.open(), claim.id).compiled_at, files_in(box)

    done = rebuild(box.open())
    assert done.entries_compiled == 1 and lifecycle.get_entry(box.open(), claim.id).compiled_at > first
    assert done.context_after.startswith(f"# Shop\n\nAsk Zoë first.\n\n{MARKER}\n") and "caveat" in done.context_after
    assert pages.get_page(box.open(), "patterns").content == "My own patterns."
    assert files_in(box) == before


def test_the_best_candidates_are_publishable_evidence_the_most_confident_first(box):
    evidence(box, TIMES, confidence=0.6)
    evidence(box, MONEY, confidence=0.8)
    evidence(box, SAFARI, confidence=0.4)
    learn(box, STRIPE[0])
    assert [entry.content for entry in best_candidates(box.open())] == [MONEY, TIMES]
