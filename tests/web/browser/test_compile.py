import json
import re

import pytest
from playwright.sync_api import expect

from hardwon.project import settings
from hardwon.project.entries import add, lifecycle
from hardwon.project.wiki.compile import compile_
from tests.support.browser import follow, listed, press, told, undo
from tests.support.drafts import finding, take
from tests.support.nodes import leave_nodes_behind
from tests.support.scripted_model import Refuse, ScriptedModel
from tests.support.wiki import MONEY, SAFARI, STRIPE, TIMES, evidence, learn, shown, slugs


@pytest.fixture
def model(box):
    with ScriptedModel(aside=None) as scripted:
        box.env["ANTHROPIC_API_KEY"] = "made-up-key"
        settings.change(box.open(), {"llm.backend": "anthropic", "llm.base_url": scripted.url})
        yield scripted


def says(words):
    return json.dumps({"text": words})


@pytest.mark.parametrize(("opener", "button"), [("Compile now", "Publish"), ("Rebuild", "Rebuild")])
def test_only_what_the_preview_showed_and_was_left_ticked_is_published_and_that_is_undone(visit, box, opener, button):
    for text in (MONEY, TIMES, STRIPE[0]):
        evidence(box, text)
    page = visit("/context")
    press(page, opener)
    page.get_by_label("Publish K002").uncheck()
    press(page.locator("#entry-3"), "Dismiss")
    expect(page.get_by_text("1 of 2 ticked")).to_be_visible()
    evidence(box, SAFARI)
    press(page, button)
    told(page, "Published K001.")
    assert [text in shown(box) for text in (MONEY, TIMES, SAFARI)] == [True, False, False]
    undo(page)
    told(page, "unpublished K001")
    assert shown(box) == "" and not list(box.repo.rglob("practice-*.md"))


def test_what_was_unticked_stays_so_after_an_edit_until_the_list_is_sent(visit, box):
    for text in (MONEY, TIMES):
        evidence(box, text)
    page = visit("/compile")
    page.get_by_label("Publish K002").uncheck()
    follow(page.locator("#entry-1"), "Edit")
    follow(page, "Cancel")
    expect(page.get_by_text("1 of 2 ticked")).to_be_visible()
    follow(page.locator("#entry-2"), "Edit")
    page.get_by_label("Text").fill(SAFARI)
    press(page, "Save")
    press(page, "Publish")
    told(page, "Published K001.")
    press(page, "Compile now")
    expect(page.get_by_label("Publish K002")).to_be_checked()


def test_the_preview_marks_a_claim_that_is_disputed(visit, ws):
    for word in ("Always", "Never"):
        add.add(ws, f"{word} squash commits before merging.", "convention")
    expect(visit("/compile").locator("#entry-1")).to_contain_text("conflict")


def test_compiling_clears_the_banner_and_shows_in_the_history(page):
    press(page.locator("#pending"), "Compile now")
    expect(page.locator("#to-retire")).to_contain_text("webhook fires twice")
    press(page, "Publish")
    told(page, "Published K003, K005. Retired 1 claim.")
    expect(page.locator("#pending")).to_have_count(0)
    page.goto("context/history")
    expect(page.locator(".diff .good").filter(has_text="weasyprint").first).to_be_visible()


def test_with_only_findings_the_advice_leads_to_something_to_compile(visit, ws):
    take(ws, finding(ws, "How sessions work", "A session lasts 30 minutes, and is renewed by each request."))
    page = visit()
    expect(page.locator(".advice")).not_to_contain_text("Compile")
    follow(page.locator(".advice"), "1 piece of evidence")
    press(page, "Promote")
    press(page.locator("#pending"), "Compile now")
    expect(page.locator("#to-publish")).to_be_visible()
    assert listed(page) == [1]


def test_compile_uses_a_model_that_answers_and_says_when_it_fails(visit, box, model):
    learn(box, MONEY)
    model.script(says("## Key Decisions\n- Cents, always. (K001)"))
    page = visit("/compile")
    press(page, "Publish")
    expect(page.get_by_role("article")).to_contain_text("Cents, always.")
    learn(box, SAFARI)
    model.script(Refuse(400, "No credit."))
    page.goto("compile")
    press(page, "Publish")
    told(page, re.compile("Published K002.*The model failed.*written by rule"))
    expect(page.get_by_role("article")).to_contain_text(SAFARI)
    assert lifecycle.get_entry(box.open(), 2).compiled_at


def test_regenerate_says_regenerated_only_if_the_model_wrote_it(visit, box, model):
    for text in STRIPE:
        learn(box, text, tags=("stripe",))
    model.script(Refuse(400, "No credit."))
    compile_(box.open())
    page = visit("/wiki/" + next(slug for slug in slugs(box) if slug.startswith("concept/")))
    model.script(says("Stripe needs care. (K001, K002, K003)"))
    press(page, "Regenerate")
    told(page, "Regenerated")
    expect(page.get_by_role("article")).to_contain_text("Stripe needs care.")
    model.script(Refuse(400, "No credit."))
    press(page, "Regenerate")
    expect(told(page, "was not written anew")).not_to_contain_text("Regenerated")
    expect(page.get_by_role("article")).to_contain_text("Stripe needs care.")


def test_the_preview_names_the_nodes_that_are_caught_up_and_the_limit_of_undoing(visit, box):
    retired, file, lost = leave_nodes_behind(box)
    page = visit("/compile")
    expect(page.get_by_text("unless it has reached a team server")).to_be_visible()
    expect(page.locator("#nodes-lost")).to_contain_text(lost.label)
    expect(page.locator("#nodes-retired")).to_contain_text(retired.label)
    press(page, "Publish")
    told(page, f"Wrote the lost node of {lost.label}")
    assert not file.exists()
