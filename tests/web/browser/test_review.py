import pytest
from playwright.sync_api import expect

from hardwon.project.entries import add, lifecycle, review
from tests.support.browser import follow, listed, press, told, undo
from tests.support.drafts import finding, overheard, take
from tests.support.wiki import MONEY, TIMES, learn_many

FACTS = ("A session lasts 30 minutes.", "Cookies are signed.", "Tokens rotate nightly.")
ALWAYS, NEVER = (f"{word} squash commits when merging a pull request." for word in ("Always", "Never"))


@pytest.fixture
def facts(ws):
    """A finding whose facts have all been called wrong. Gives them as they are stored now."""
    take(ws, finding(ws, "How sessions work", *FACTS))
    for number in (1, 2, 3):
        lifecycle.give_feedback(ws, f"K1.{number}", "wrong", "Not so.")
    return lambda: [fact.text for fact in lifecycle.get_entry(ws, 1).facts]


def queued(ws):
    return [str(item.id) for item in review.review_queue(ws)]


def row(page, name):
    return page.get_by_role("listitem", name=name, exact=True)


def test_each_fact_is_read_confirmed_corrected_and_dropped_by_itself(visit, ws, facts):
    page = visit("/review")
    expect(row(page, "K001.2")).to_contain_text(FACTS[1])
    press(row(page, "K001.1"), "Still holds")
    told(page, "Confirmed that K001.1")
    assert queued(ws) == ["K001.2", "K001.3"]
    follow(row(page, "K001.2"), "Edit")
    page.get_by_label("Text").fill("Cookies are encrypted.")
    press(page, "Save")
    told(page, "Saved K001.2")
    press(row(page, "K001.3"), "Dismiss")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert facts() == [FACTS[0], "Cookies are encrypted."]
    page.goto("entries/K1.2")
    expect(page.locator(":target")).to_contain_text("Cookies are encrypted.")
    press(page, "Restore K001.3")
    expect(page.locator("#fact-3")).to_contain_text("wrong")


def test_editing_a_finding_shows_and_changes_only_what_was_typed(visit, ws, facts):
    page = visit("/entries/1/edit")
    lifecycle.edit_entry(ws, "K1.3", content="Tokens rotate weekly.")
    page.get_by_label("K001.1").fill("A session lasts an hour.")
    page.get_by_label("Title").fill("")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("A session lasts an hour")
    assert (facts(), queued(ws)) == (["A session lasts an hour.", FACTS[1], "Tokens rotate weekly."], ["K001.2"])


def test_a_conflict_is_settled_undone_and_ended_by_rewriting_a_side(page, box):
    follow(page.get_by_role("navigation"), "Review")
    expect(page.locator("mark")).to_have_text(["30", "60"])
    press(page, "Keep the newer")
    told(page, "K004 supersedes K003")
    expect(page.get_by_role("heading", name="Conflicts")).to_have_count(0)
    undo(page)
    told(page, "C1 is open")
    assert [lifecycle.get_entry(box.open(), number).active for number in (3, 4)] == [True, False]
    follow(page.locator(".side-of").last, "Edit")
    page.get_by_label("Text").fill(TIMES)
    press(page, "Save")
    told(page, "That ends the conflict C1")
    expect(page.get_by_role("heading", name="Flagged")).to_be_visible()
    expect(page.get_by_role("heading", name="Conflicts")).to_have_count(0)


def test_restore_and_edit_tell_of_the_conflict_that_they_open(visit, ws):
    add.add(ws, ALWAYS, "convention")
    lifecycle.dismiss(ws, 1)
    add.add(ws, NEVER, "convention")
    add.add(ws, MONEY, "convention")
    page = visit("/entries")
    press(page, "Restore")
    told(page, "It contradicts K002 (C1), and stays out of the wiki")
    expect(page.locator("#entry-1 .badge.bad")).to_have_text("conflict")
    page.goto("entries/3/edit")
    page.get_by_label("Text").fill(ALWAYS.replace("a pull request", "pull requests"))
    press(page, "Save")
    told(page, "It contradicts K002 (C2)")
    expect(page.locator("#pending")).to_have_count(0)


def test_dismiss_stale_names_what_it_takes_takes_only_that_and_is_undone(visit, box, ws):
    learn_many(box, 3, "bug")
    take(ws, overheard(ws, MONEY, days_ago=100, confidence=0.3))
    box.clock.advance(days=31)
    page = visit("/review")
    press(page, "Dismiss stale")
    page.get_by_label("Dismiss K002").uncheck()
    assert listed(page) == [1, 2, 3]
    expect(page.get_by_text("2 of 3 ticked")).to_be_visible()
    press(page, "Dismiss")
    told(page, "Dismissed K001, K003.")
    assert queued(ws) == ["K002"] and not lifecycle.get_entry(ws, 4).dismissed
    undo(page)
    told(page, "Restored K001, K003.")
    expect(page.locator("[data-item]")).to_have_count(3)
    page.goto("review/dismiss?which=doubtful")
    assert listed(page) == [4]


def test_clearing_the_last_page_leads_to_what_is_left(visit, box):
    learn_many(box, 31, "bug")
    box.clock.advance(days=31)
    page = visit("/review?offset=30")
    press(page, "Still holds")
    told(page, "Confirmed that K031")
    expect(page.locator("[data-item]")).to_have_count(30)


def test_search_finds_facts_tags_ids_and_capitals_of_any_alphabet(visit, ws, facts):
    add.add(ws, "Über is the name of the mascot, and is never translated.", "convention", tags=("branding",))
    page = visit("/entries")
    for query, number in (("nightly tokens", 1), ("über", 2), ("K001", 1), ("branding", 2)):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(f"#entry-{3 - number}")).to_have_count(0)
        assert listed(page) == [number]
        expect(page.get_by_text("No entry holds all these words")).to_have_count(0)
