import pytest
from playwright.sync_api import expect

from hardwon.project.team import accounts
from hardwon.project.wiki import pages
from tests.support.browser import follow, press, told

LONG = "\n\n".join(f"Step {number}: do the next thing." for number in range(1, 81))


@pytest.fixture
def guide(ws):
    """Gives the page as it is stored now."""
    pages.save_page(ws, "guide", LONG, "Guide")
    return lambda: pages.get_page(ws, "guide")


def rewrite(page, old, new):
    text = page.get_by_label("Text")
    text.fill(text.input_value().replace(old, new))


def save(page):
    page.keyboard.press("Control+s")


def test_a_page_is_previewed_and_saved_and_its_links_lead_both_ways(page):
    page.goto("wiki/guides/releasing")
    follow(page, "Edit")
    page.get_by_label("Text").fill("Ship on **Tuesdays**; see [[key-decisions]].")
    expect(page.locator("#preview strong")).to_have_text("Tuesdays")
    save(page)
    told(page, "Saved")
    follow(page.get_by_role("article"), "key-decisions")
    expect(page.locator("#backlinks")).to_contain_text("guides/releasing")
    follow(page.get_by_role("article"), "K001")
    expect(page.get_by_role("heading", level=1)).to_contain_text("integer cents")


def test_a_link_from_the_context_leads_back_to_it(visit, guide):
    page = visit("/context/edit")
    page.get_by_label("Text").fill("Start at [[guide]].")
    save(page)
    told(page, "Saved")
    follow(page.get_by_role("article"), "guide")
    follow(page.locator("#backlinks"), "The context")
    expect(page.get_by_role("article")).to_contain_text("Start at")


def test_edits_to_different_parts_merge(visit, ws, guide):
    page = visit("/wiki-editor?slug=guide")
    pages.save_page(ws, "guide", LONG.replace("Step 1:", "First:"), "The guide")
    rewrite(page, "Step 80:", "Last:")
    save(page)
    told(page, "both edits were kept")
    assert (guide().title, guide().content) == (
        "The guide",
        LONG.replace("Step 1:", "First:").replace("Step 80:", "Last:"),
    )


def test_a_real_clash_comes_into_view_and_the_shortcut_never_overwrites(visit, ws, guide):
    page = visit("/wiki-editor?slug=guide")
    theirs = LONG.replace("Step 70:", "Theirs:")
    pages.save_page(ws, "guide", theirs, "The guide")
    rewrite(page, "Step 70:", "Mine:")
    page.evaluate("() => scrollTo(0, document.body.scrollHeight)")
    save(page)
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("alert").locator("mark")).to_have_text(["Mine:", "Theirs:"])
    expect(page.get_by_label("Text")).to_be_in_viewport(ratio=0.3)
    assert page.get_by_label("Text").evaluate("text => text.scrollTop") > 0
    save(page)
    told(page, "Line 139 begins an unresolved merge.")
    assert guide().content == theirs
    page.get_by_label("Text").fill(LONG.replace("Step 70:", "Ours:"))
    save(page)
    told(page, "Saved")
    assert (guide().title, "Ours:" in guide().content) == ("The guide", True)


def test_two_titles_are_both_shown_and_one_has_to_be_chosen(visit, ws, guide):
    page = visit("/wiki-editor?slug=guide")
    pages.save_page(ws, "guide", LONG, "Their title")
    page.get_by_label("Title").fill("My title")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("Theirs: Their title")
    save(page)
    expect(page.get_by_label("Yours: My title")).to_be_focused()
    assert guide().title == "Their title"
    page.get_by_label("Yours: My title").check()
    save(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("My title")


def test_a_clash_in_the_context_keeps_both_texts_in_sight(visit, ws):
    pages.save_context(ws, "We sell shoes.")
    page = visit("/context/edit")
    page.get_by_label("Text").fill("We sell boots.")
    pages.save_context(ws, "We sell sandals.")
    press(page, "Save")
    expect(page.get_by_role("alert").locator("mark")).to_have_text(["boots.", "sandals."])
    assert pages.get_context(ws).hand_written == "We sell sandals."


def test_a_page_that_was_deleted_meanwhile_comes_back_only_when_asked(visit, ws, guide):
    page = visit("/wiki-editor?slug=guide")
    pages.delete_page(ws, "guide")
    rewrite(page, "Step 1:", "First:")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("deleted")
    save(page)
    expect(page.get_by_label("Bring it back")).to_be_focused()
    page.get_by_label("Bring it back").check()
    save(page)
    told(page, "Saved")
    assert guide().title == "Guide"


def test_a_slug_that_is_bad_or_taken_asks_for_another_and_loses_nothing(visit, ws, guide):
    page = visit("/wiki-editor")
    page.get_by_label("Text").fill("An hour's work.")
    page.get_by_label("Slug").fill("../up")
    save(page)
    told(page, "cannot be a page's slug")
    page.get_by_label("Slug").fill("guide")
    for _ in range(2):
        with page.expect_response(lambda response: response.status == 409):
            save(page)
        expect(page.locator("form[aria-busy]")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("Give it another slug")
    page.get_by_label("Slug").fill("guide-2")
    save(page)
    expect(page.get_by_role("article")).to_have_text("An hour's work.")
    assert guide().content == LONG


def test_an_emptied_title_gives_way_to_the_heading(visit, guide):
    page = visit("/wiki-editor?slug=guide")
    page.get_by_label("Title").fill("")
    page.get_by_label("Text").fill("# Releasing\n\nTag it.")
    save(page)
    told(page, "Saved")
    expect(page.get_by_role("heading", level=1)).to_have_text("Releasing")


def test_an_open_editor_saves_after_signing_in_again_in_another_tab(visit, server, guide):
    page = visit("/wiki-editor?slug=guide")
    page.get_by_label("Text").fill("An hour's work.")
    page.context.new_page().goto(f"/sign-in?link={accounts.one_time_link(server, 'ana')}")
    save(page)
    told(page, "Saved")
    assert guide().content == "An hour's work."


def test_a_draft_outlasts_a_reload_and_a_sign_in_and_still_merges(visit, server, ws, guide):
    page = visit("/wiki-editor?slug=guide")
    rewrite(page, "Step 80:", "Last:")
    pages.save_page(ws, "guide", LONG.replace("Step 1:", "First:"))
    page.reload()
    expect(page.get_by_text("the draft that you had not saved")).to_be_visible()
    page.context.clear_cookies()
    save(page)
    follow(told(page, "signed out"), "Sign in")
    page.get_by_label("Token").fill(accounts.create_token(server, "ana", admin=True))
    press(page, "Sign in")
    expect(page.locator("#preview")).to_contain_text("Last:")
    save(page)
    told(page, "both edits were kept")
    assert "First:" in guide().content and "Last:" in guide().content
    page.goto("wiki-editor?slug=guide")
    expect(page.get_by_text("the draft that you had not saved")).to_be_hidden()


def test_a_draft_can_be_discarded(visit, guide):
    page = visit("/wiki-editor?slug=guide")
    page.get_by_label("Text").fill("Never mind.")
    page.reload()
    press(page, "Discard it")
    expect(page.get_by_label("Text")).to_have_value(LONG)
