from playwright.sync_api import expect

from hardwon.project import settings
from hardwon.project.team import accounts, members
from tests.support.browser import follow, listed, press, told, undo


def test_changing_a_setting_and_reading_the_log(page, box):
    follow(page.get_by_role("navigation"), "Settings")
    page.get_by_label("Items per prompt").fill("2")
    page.get_by_label("Show injections").uncheck()
    press(page, "Save settings")
    told(page, "Saved max_injected_entries, show_injections.")
    assert (box.open().settings.max_injected_entries, box.open().settings.show_injections) == (2, False)
    follow(page, "Context Injection Logs")
    page.get_by_text("How are prices kept?").click()
    expect(page.get_by_role("row").last).to_contain_text("0.83")
    expect(page.locator("details[open]")).to_contain_text("17 ms")


def test_two_admins_keep_each_others_changes_even_in_one_list(visit, box, ws):
    settings.change(ws, {"redact.terms": ["Old"]})
    ana, bo = visit("/settings"), visit("/settings", "bo")
    ana.get_by_label("Redacted terms").fill("Old\nAcme")
    ana.get_by_label("Items per prompt").fill("2")
    press(ana, "Save settings")
    told(ana, "Saved")
    bo.get_by_label("Session summaries").check()
    press(bo, "Save settings")
    told(bo, "Saved auto_narrative.")
    assert (box.open().settings.redact_terms, box.open().settings.max_injected_entries) == (("Old", "Acme"), 2)
    for page, terms in ((ana, "Acme"), (bo, "Old\nAcme\nGlobex")):
        page.get_by_label("Redacted terms").fill(terms)
        press(page, "Save settings")
        told(page, "Saved redact.terms.")
    assert box.open().settings.redact_terms == ("Acme", "Globex")


def test_a_team_term_is_shown_as_fixed_and_not_offered_for_removal(visit, ws):
    settings.change(ws, {"redact.terms": ["Acme"]}, team=True)
    page = visit("/settings")
    expect(page.locator("#fixed-terms")).to_contain_text("Acme")
    expect(page.get_by_label("Redacted terms")).to_have_value("")
    press(page, "Save settings")
    told(page, "Nothing had changed.")


def test_adding_a_member_changes_no_role_and_removing_one_tells_of_an_admin_token(visit, server, ws):
    members.put_member(ws, "bo", "reader")
    accounts.create_token(server, "bo", admin=True)
    page = visit("/settings/members")
    page.get_by_label("User").fill("Bo")
    press(page, "Add")
    told(page, "bo is a member already, with the role reader")
    press(page, "Remove")
    told(page, "They keep full access through an admin token")
    undo(page)
    expect(page.get_by_label("Role of bo")).to_have_value("reader")
    page.get_by_label("Role of bo").select_option("writer")
    press(page, "Change")
    told(page, "bo now has the role writer")


def test_a_leaked_text_is_found_then_forgotten_and_never_stands_in_an_address(page, box):
    page.goto("settings/forget")
    page.get_by_label("The text").fill("checkout request timeout")
    press(page, "Find it")
    expect(page.locator("#planned a")).to_have_text(["K003", "K004"])
    assert "timeout" not in page.url
    expect(page.get_by_role("button", name="Forget for everyone")).to_have_count(0)
    press(page, "Forget for good")
    told(page, "Forgot K003, K004.")
    page.goto("entries")
    assert listed(page) == [5, 2, 1]
