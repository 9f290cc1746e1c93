import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from hardwon.project.entries import lifecycle
from hardwon.project.team import accounts
from hardwon.project.wiki import pages
from tests.support.needs import need
from tests.support.web import Web

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium on PATH")
    with sync_playwright() as playwright:
        env = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS, env=env)


@pytest.fixture
def web(box):
    return Web(box)


@pytest.fixture
def console_errors():
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def page(browser, web, fill, console_errors):
    """Signed in by a one-time link, on the project's first page. Paths are relative to that."""
    base = f"/projects/{fill().db.project_id}"
    with web.listening() as url, browser.new_context(base_url=f"{url}{base}/") as context:
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        page.goto(f"/sign-in?link={accounts.one_time_link(web.server, 'ana')}&next={base}")
        yield page


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def follow(place, name):
    place.get_by_role("link", name=name).first.click()


def test_signing_out_and_in_with_a_token_returns_to_the_page_asked_for(page, web):
    press(page, "Sign out")
    page.wait_for_url("**/sign-in")
    page.goto("wiki")
    page.get_by_label("Token").fill(web.token(admin=True))
    press(page, "Sign in")
    expect(page.get_by_role("heading", level=1)).to_have_text("Wiki")


def test_searching_as_you_type_then_dismissing_and_undoing_keeps_the_search(page, box):
    page.goto("entries")
    page.keyboard.press("/")
    page.keyboard.type("penni")
    rows = page.locator("li[id^=entry-]")
    expect(rows).to_have_count(1)
    press(rows, "Dismiss")
    expect(rows).to_contain_text("dismissed")
    assert lifecycle.get_entry(box.open(), 1).dismissed
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text("Restored K001")
    expect(page.get_by_role("searchbox")).to_have_value("penni")
    assert lifecycle.get_entry(box.open(), 1).active
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Anchors")).to_be_visible()


def test_compiling_from_the_banner_clears_it_and_shows_in_the_history(page):
    press(page.locator("#pending"), "Compile now")
    expect(page.get_by_role("status")).to_contain_text("Compiled")
    expect(page.locator("#pending")).to_have_count(0)
    page.goto("context/history")
    expect(page.locator(".diff .good").filter(has_text="weasyprint").first).to_be_visible()


def test_editing_a_page_previews_it_and_its_links_work(page):
    page.goto("wiki/guides/releasing")
    follow(page, "Edit")
    page.get_by_label("Text").fill("Ship on **Tuesdays**; see [[key-decisions]].")
    expect(page.locator("#preview strong")).to_have_text("Tuesdays")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    follow(page.get_by_role("article"), "key-decisions")
    expect(page.locator("#backlinks")).to_contain_text("guides/releasing")
    follow(page.get_by_role("article"), "K001")
    expect(page.get_by_role("heading", level=1)).to_contain_text("integer cents")


def test_an_edit_that_crosses_another_keeps_both_texts_in_sight(page, box, console_errors):
    page.goto("context/edit")
    page.get_by_label("Text").fill("We sell boots.")
    pages.save_context(box.open(), "We sell sandals.")
    press(page, "Save")
    expect(page.locator(".diff .bad")).to_contain_text("sandals")
    expect(page.get_by_label("Text")).to_have_value("We sell boots.")
    assert pages.get_context(box.open()).hand_written == "We sell sandals."
    press(page, "Save over theirs")
    expect(page.get_by_role("article").first).to_have_text("We sell boots.")
    assert "409" in console_errors.pop()


def test_a_refusal_is_shown_over_the_form_and_loses_nothing(page, console_errors):
    page.goto("wiki-editor")
    page.get_by_label("Slug").fill("../up")
    page.get_by_label("Text").fill("An hour's work.")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("cannot be a page's slug")
    expect(page.get_by_label("Text")).to_have_value("An hour's work.")
    assert "400" in console_errors.pop()


def test_resolving_a_conflict(page, box):
    follow(page.get_by_role("navigation"), "Review")
    expect(page.locator("mark")).to_have_text(["30", "60"])
    press(page, "Keep the newer")
    expect(page.get_by_role("status")).to_contain_text("K004 replaces K003")
    expect(page.get_by_role("heading", name="Conflicts")).to_have_count(0)
    assert lifecycle.get_entry(box.open(), 3).superseded_by == 4


def test_changing_a_setting_and_reading_the_log(page, box):
    follow(page.get_by_role("navigation"), "Settings")
    page.get_by_label("Items per prompt").fill("2")
    page.get_by_label("Show injections").uncheck()
    press(page, "Save settings")
    expect(page.get_by_role("status")).to_contain_text("Saved max_injected_entries, show_injections.")
    assert (box.open().settings.max_injected_entries, box.open().settings.show_injections) == (2, False)
    follow(page, "Context Injection Logs")
    page.get_by_text("How are prices kept?").click()
    expect(page.get_by_role("row").last).to_contain_text("0.83")
    expect(page.locator("details[open]")).to_contain_text("17 ms")


def test_the_chosen_theme_lasts(page):
    light = page.evaluate("() => getComputedStyle(document.body).backgroundColor")
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_no_page_is_wider_than_a_narrow_window(page, every_page):
    page.set_viewport_size({"width": 360, "height": 700})
    first_page = page.url
    for path in every_page:
        assert page.goto(first_page + path).ok
        assert page.locator("html").evaluate("root => root.scrollWidth") <= 360, path
