from playwright.sync_api import expect

from hardwon.project.wiki import pages
from tests.support.browser import follow, press, told, undo
from tests.support.wiki import BASE


def test_an_earlier_version_of_a_page_is_shown_with_its_changes_and_restored(visit, box, ws):
    for day in ("Monday", "Tuesday", "Friday"):
        pages.save_page(ws, "guides/releasing", f"Ship on {day}.", f"{day} releases")
        box.clock.advance(minutes=1)
    page = visit("/wiki/guides/releasing")
    follow(page, "Versions")
    expect(page.get_by_role("button", name="Restore this version")).to_have_count(0)
    page.locator("#versions a").nth(1).click()
    expect(page.get_by_role("article")).to_have_text("Ship on Tuesday.")
    expect(page.locator(".diff .bad")).to_contain_text("Ship on Monday.")
    press(page, "Restore this version")
    told(page, "The text that it replaced is in the history.")
    expect(page.get_by_role("heading", level=1)).to_have_text("Tuesday releases")
    follow(page, "Versions")
    page.locator("#versions a").nth(1).click()
    expect(page.get_by_role("article")).to_have_text("Ship on Friday.")


def test_restoring_the_context_stops_at_a_text_that_was_not_seen(visit, box, ws):
    for goods in ("shoes", "boots"):
        pages.save_context(ws, f"We sell {goods}.")
        box.clock.advance(minutes=1)
    page = visit("/context")
    follow(page, "Versions")
    page.locator("#versions a").last.click()
    expect(page.get_by_role("article")).to_have_text("We sell shoes.")
    pages.save_context(ws, "We sell sandals.")
    press(page, "Restore this version")
    told(page, "has changed since you read it")
    page.reload()
    press(page, "Restore this version")
    told(page, "Restored it.")
    assert pages.get_context(ws).hand_written == "We sell shoes."


def test_a_deleted_page_comes_back_by_undo_and_from_the_list_with_what_was_typed_in_its_file(visit, box, ws):
    pages.save_page(ws, "guide", "Ship on Monday.")
    file = next((box.repo / BASE).rglob("guide.md"))
    file.write_text(file.read_text().replace("Monday", "Sunday"))
    page = visit("/wiki/guide")
    press(page, "Delete")
    undo(page)
    expect(page.get_by_role("article")).to_have_text("Ship on Sunday.")
    press(page, "Delete")
    follow(page.locator("#deleted"), "See its versions")
    press(page, "Restore this version")
    told(page, "Restored it.")
    assert "Ship on Sunday." in file.read_text()
