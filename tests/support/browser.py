"""Using the dashboard in Chromium as a person would."""

from playwright.sync_api import expect

expect.set_options(timeout=8_000)


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def follow(place, name):
    place.get_by_role("link", name=name).first.click()


def told(page, words):
    """Wait for the message at the foot of the window, and give it."""
    message = page.get_by_role("status")
    expect(message).to_contain_text(words)
    return message


def undo(page):
    press(page.get_by_role("status"), "Undo")


def listed(page):
    """The numbers of the entries on the page."""
    return page.locator("li[id^=entry-]").evaluate_all("rows => rows.map(row => Number(row.id.slice(6)))")
