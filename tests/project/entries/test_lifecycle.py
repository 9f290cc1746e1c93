import pytest

from hardwon.errors import BadInput, NotFound, Refused
from hardwon.knowledge import feedback, review_queue
from hardwon.model import ENTRY_TYPES, Author, Ref
from hardwon.project.entries import lifecycle
from hardwon.project.entries import review as entries_review
from hardwon.project.entries.add import add
from hardwon.project.entries.detail import as_fields, as_text, detail
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.pages import save_page
from tests.support.drafts import exchange, finding, overheard, take

pytestmark = pytest.mark.both_engines

RULE = "Always use pnpm instead of npm for installing packages."
THIRTY, SIXTY = (f"The payment gateway timeout is {n}s for every request." for n in (30, 60))


def listed(ws, **filters):
    return [entry.id for entry in lifecycle.list_entries(ws, lifecycle.entry_filter(**filters))]


def reasons(ws):
    return [(str(item.id), item.reason) for item in entries_review.review_queue(ws)]


def verdict(ws, name):
    with ws.db.read() as tx:
        return feedback.verdicts(tx, [Ref.parse(name)])[Ref.parse(name)]


def test_each_type_ages_by_its_own_window_in_sql_as_in_python(box, ws):
    for kind in ENTRY_TYPES:
        add(ws, f"In {kind}.py every handler must be idempotent.", kind)
    for days in (29, 2, 30, 30, 100, 200, 400):
        box.clock.advance(days=days)
        for freshness in ("current", "stale", "archived"):
            assert listed(ws, freshness=freshness) == [
                e.id for e in lifecycle.list_entries(ws) if e.freshness_class == freshness
            ]
    assert len(listed(ws, freshness="archived")) == 6


def test_a_stale_claim_is_queued_until_it_is_refreshed_or_pinned(box, ws):
    add(ws, RULE, "bug")
    box.clock.advance(days=31)
    assert reasons(ws) == [("K001", "stale")]
    assert lifecycle.pin(ws, "k1").freshness_class == "current"
    assert lifecycle.pin(ws, "1", undo=True).freshness_class == "stale"
    assert lifecycle.refresh(ws, "K001").freshness_class == "current"
    assert entries_review.review_count(ws) == 0


def test_pending_is_what_the_next_compile_takes_in(ws):
    add(ws, THIRTY, "decision")
    add(ws, SIXTY, "decision")
    add(ws, "Too short", "bug")
    take(ws, overheard(ws, RULE))
    take(ws, overheard(ws, "Invoices are rounded per line, not per total."), held="waiting for the curator")
    take(ws, overheard(ws, "Nightly exports are written to the cold bucket."))
    lifecycle.give_feedback(ws, 6, "wrong", "They go to the warm one.")
    assert listed(ws, pending=True) == [4, 1]
    assert listed(ws, pending=False) == [6, 5, 3, 2]
    compile_(ws)
    assert [entry.id for entry in lifecycle.list_entries(ws) if entry.compiled_at] == [4, 1]
    assert listed(ws, pending=True) == []


def test_listing_filters_and_pages(ws):
    for n in range(5):
        add(ws, f"In part_{n}.py 100% of handlers are idempotent.", "bug" if n % 2 else "pattern")
    assert listed(ws, entry_type="BUG") == [4, 2]
    assert listed(ws, search="PART_3 100%") == [4]
    assert listed(ws, search="%%") == []
    assert [entry.id for entry in lifecycle.list_entries(ws, limit=2, offset=1)] == [4, 3]
    with pytest.raises(BadInput):
        lifecycle.list_entries(ws, offset=10**30)


def test_dismissing_makes_a_note_and_undoing_restores_the_class_and_the_node(box, ws):
    add(ws, RULE, "convention")
    take(ws, overheard(ws, "Short evidence"))
    compile_(ws)
    node = next(box.repo.rglob("practice-*.md"))
    assert [lifecycle.dismiss(ws, name).claim_class for name in (node.stem, 2)] == ["note", "note"]
    assert not node.exists()
    assert [lifecycle.dismiss(ws, name, undo=True).claim_class for name in (1, 2)] == ["claim", "evidence"]
    assert node.exists()


def test_superseding_keeps_the_old_one_readable_and_refuses_cycles(ws):
    for n in range(3):
        add(ws, f"In part_{n}.py every handler is idempotent.", "pattern")
    lifecycle.supersede(ws, 1, 2, "It moved.")
    lifecycle.supersede(ws, 2, 3, "It moved again.")
    assert "superseded by K002" in as_text(detail(ws, 1))
    for old, new in [(3, 1), (3, 3)]:
        with pytest.raises(Refused):
            lifecycle.supersede(ws, old, new, "Back.")
    with pytest.raises(NotFound):
        lifecycle.supersede(ws, 3, 9, "Onward.")


def test_history_has_every_change_with_its_author_and_the_old_text(box, ws):
    add(box.open(author=Author("agent", "codex")), THIRTY, "decision")
    assert lifecycle.edit_entry(ws, 1, content=SIXTY).entry.title == SIXTY.rstrip(".")
    lifecycle.pin(ws, 1)
    lifecycle.pin(ws, 1)
    history = detail(ws, 1).history
    me = ws.db.author.name
    assert [(change.action, change.author) for change in history] == [
        ("added", "codex"),
        ("edited", me),
        ("pinned", me),
    ]
    assert THIRTY in as_text(detail(ws, 1, section="history"))
    assert add(ws, SIXTY, "decision").outcome == "repeat"


@pytest.mark.parametrize(("choice", "active"), [("replace", [2]), ("reject", [1]), ("keep-both", [2, 1])])
def test_a_conflict_lasts_until_a_person_settles_it(ws, choice, active):
    add(ws, THIRTY, "decision")
    add(ws, SIXTY, "decision")
    compile_(ws)
    assert reasons(ws) == [("K002", "conflict")]
    entries_review.resolve(ws, "K2", choice)
    assert [entry.id for entry in lifecycle.list_entries(ws) if entry.active] == active
    add(ws, SIXTY, "decision")
    assert reasons(ws) == []
    with pytest.raises(Refused, match="already"):
        entries_review.resolve(ws, "C1", "reject")


def test_a_conflict_sleeps_while_a_side_is_dismissed(ws):
    add(ws, THIRTY, "decision")
    add(ws, SIXTY, "decision")
    lifecycle.dismiss(ws, 1)
    assert entries_review.list_conflicts(ws) == []
    lifecycle.dismiss(ws, 1, undo=True)
    assert len(entries_review.list_conflicts(ws)) == 1


def test_useful_raises_confidence_and_restarts_the_clock_but_an_agents_counts_once_a_session(box, ws):
    take(ws, finding(ws, "How sessions work", "A session lasts 30 minutes.", days_ago=100))
    for session in ("a", "a", "b"):
        lifecycle.give_feedback(box.open(author=Author("agent", "codex", session)), "K1.1", "useful", "It helped.")
    entry = lifecycle.get_entry(ws, 1)
    assert (entry.confidence, entry.freshness_class, verdict(ws, "K1").useful) == (0.6, "current", 2)
    assert len(detail(ws, 1).feedback) == 3


def test_complaints_withhold_and_queue_just_what_they_name_until_reviewed(ws):
    take(ws, finding(ws, "How sessions work", "A session lasts 30 minutes.", "Cookies are signed."))
    exchange(ws, "Why is login slow?", "The hash cost is too high.")
    lifecycle.give_feedback(ws, "K1.2", "outdated", "No longer signed.")
    lifecycle.give_feedback(ws, "K1", "needs-update", "Thin.")
    lifecycle.give_feedback(ws, "X1", "wrong", "It was DNS.")
    assert verdict(ws, "K1") == feedback.Verdict(needs_update=True, withheld_facts=frozenset({2}))
    assert verdict(ws, "X1").withheld
    assert reasons(ws) == [("K001.2", "outdated"), ("K001", "needs_update"), ("X001", "wrong")]
    lifecycle.refresh(ws, 1)
    assert reasons(ws) == [("K001.2", "outdated"), ("X001", "wrong")]
    lifecycle.refresh(ws, "K1.2")
    lifecycle.settle_feedback(ws, "X1")
    assert reasons(ws) == []
    with pytest.raises(NotFound, match="no fact 3"):
        lifecycle.give_feedback(ws, "K1.3", "wrong")


def test_a_reviewed_flag_returns_only_for_a_new_cause(ws):
    def flag(detail):
        with ws.db.write() as tx:
            review_queue.flag(tx, 1, "broken_anchor", detail)
        return len(reasons(ws))

    add(ws, RULE, "convention")
    assert flag("a.py is gone") == 1
    lifecycle.refresh(ws, 1)
    assert (flag("a.py is gone"), flag("b.py is gone")) == (0, 1)


def test_detail_serves_entries_facts_excerpts_and_pages_by_section(ws):
    exchange(ws, "Hello there", "Hello.")
    exchange(ws, "How do sessions work?", "Let me look.", position=1)
    take(ws, finding(ws, "How sessions work", *(f"In part_{n}.py sessions are checked." for n in range(1, 13))))
    save_page(ws, "guides/releasing", "Tag, then push.")
    assert "2 more: ask for section facts with offset 10" in as_text(detail(ws, "K1"))
    assert [fact["number"] for fact in as_fields(detail(ws, 1, section="facts", offset=10))["facts"]] == [11, 12]
    assert as_text(detail(ws, "K1.3")).count("sessions are checked") == 1
    assert [one.label for one in detail(ws, 1, section="conversation").conversation] == ["X002"]
    assert "Person: Hello there" in as_text(detail(ws, "x2", section="conversation"))
    assert "Tag, then push." in as_text(detail(ws, "guides/releasing"))
    for name in ("K9", "../x", "\x00", "9" * 30):
        with pytest.raises(NotFound):
            detail(ws, name)


def test_repeating_a_disputed_entry_does_not_promise_that_compiling_takes_it(ws):
    add(ws, THIRTY, "decision")
    add(ws, SIXTY, "decision")
    assert add(ws, SIXTY, "decision").next_step.startswith("It is served as disputed")


def test_words_are_found_in_facts_tags_and_ids_in_any_case(ws):
    take(ws, finding(ws, "How sessions work", "A session lasts 30 minutes.", 'Cookies are "signed" by Ωmega.'))
    add(ws, "Über den Wolken: the mascot's name is never translated.", "convention", tags=("branding",))
    compile_(ws)
    node_id = lifecycle.get_entry(ws, 2).node_id
    wanted = {
        '"signed" ωMEGA minutes': [1],
        "k001.2": [1],
        "K2 mascot": [2],
        f"[[{node_id}]]": [2],
        "BRANDING": [2],
        '"mascot", translated?': [2],
        "?": [],
        "über": [2],
        "u\u0308ber": [2],
        "number": [],
        "ü.*": [],
    }
    assert {query: listed(ws, search=query) for query in wanted} == wanted


def test_an_emptied_title_follows_the_text_again_and_no_change_is_called_none(ws):
    add(ws, RULE, "convention", title="Packages")
    assert lifecycle.edit_entry(ws, 1, content=RULE, title="Packages").summary == "Nothing changed in K001."
    assert lifecycle.edit_entry(ws, 1, title=" ").entry.title == RULE.rstrip(".")
