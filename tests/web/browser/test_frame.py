from playwright.sync_api import expect

from hardwon.project.entries import add, lifecycle
from hardwon.project.team import accounts
from tests.support.browser import press, told
from tests.support.wiki import BASE, MONEY


def test_signing_out_and_in_with_a_token_returns_to_the_page_asked_for(page, server):
    press(page, "Sign out")
    page.wait_for_url("**/sign-in")
    page.goto("wiki")
    page.get_by_label("Token").fill(accounts.create_token(server, "ana", admin=True))
    press(page, "Sign in")
    expect(page.get_by_role("heading", level=1)).to_have_text("Wiki")


def test_searching_as_you_type_then_dismissing_and_undoing_keeps_the_search(page, box):
    page.goto("entries")
    page.keyboard.press("/")
    page.keyboard.type("penni")
    # A pause in the typing searches for a prefix. The address changes once a search's results are in place.
    page.wait_for_url("**/entries?q=penni*")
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


def test_it_keeps_to_the_checkout_that_it_was_started_in_and_says_which(visit, box):
    box.commit("Begin")
    add.add(box.open(), MONEY, "decision")
    box.git("worktree", "add", "-q", "-b", "feature", str(other := box.root / "other"))
    page = visit("/wiki-editor")
    expect(page.locator("#checkout")).to_have_text("main in my shop")
    page.get_by_label("Slug").fill("notes")
    page.get_by_label("Text").fill("Kept here.")
    box.clock.advance(minutes=1)
    box.open(other)  # As a hook does.
    press(page, "Save")
    expect(page.get_by_role("article")).to_have_text("Kept here.")
    press(page, "Compile now")
    press(page, "Publish")
    told(page, "Published K001")
    assert len(list((box.repo / BASE).rglob("*.md"))) == 2 and not (other / BASE).exists()


def test_no_message_sends_a_person_to_the_command_line_for_what_has_a_control(page):
    page.goto("entries/new")
    page.get_by_label("Text").fill("be careful")
    press(page, "Save")
    expect(told(page, "“Promote” makes it a claim")).not_to_contain_text("hardwon")
    press(page, "Dismiss")
    told(page, "Dismissed K006")
    page.goto("entries/1")
    page.get_by_text("Supersede it").click()
    page.get_by_label("Replaced by").fill("K006")
    page.get_by_label("Reason").fill("Clearer")
    press(page, "Supersede")
    told(page, "Use “Restore” first.")


def test_a_published_claim_shows_its_node_id_to_copy(page, box):
    name = f"[[{lifecycle.get_entry(box.open(), 1).node_id}]]"
    page.goto("entries")
    expect(page.locator("#entry-1")).to_contain_text(name)
    page.goto("entries/1")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("() => navigator.clipboard.readText()") == name


def test_the_chosen_theme_lasts(page):
    light = page.evaluate("() => getComputedStyle(document.body).backgroundColor")
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_every_tab_is_in_sight_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("settings")
    expect(page.get_by_role("link", name="Forget a text")).to_be_in_viewport(ratio=1)


def test_no_page_is_wider_than_a_narrow_window(page, every_page):
    page.set_viewport_size({"width": 360, "height": 700})
    first_page = page.url
    for path in every_page:
        assert page.goto(first_page + path).ok
        assert page.locator("html").evaluate("root => root.scrollWidth") <= 360, path
