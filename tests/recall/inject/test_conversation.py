"""When recall speaks, and how loudly."""

from dataclasses import replace

import pytest

from hardwon.recall.inject.block import POINTER_CHARACTERS
from hardwon.recall.weights import FITTED
from tests.support.claude_sessions import ClaudeSession
from tests.support.recall import ABOUT_CENTS, CENTS, chat, fire, fire_with, last_firing, prompt, teach

CAUSE = (
    "The thumbnails were blurry because the resizer scaled them twice, once on upload and once on display. "
    "It now keeps the original and scales it only on display."
)
ASKED = "Why are the thumbnails in the gallery blurry?"
FOLLOW_UP = "Make those gallery thumbnails a little larger, and give the resizer a rounded border option as well"
NEVER_SURE = replace(FITTED, gate=replace(FITTED.gate, note=1.1))
ALWAYS_SURE = replace(FITTED, gate=replace(FITTED.gate, pointer=0, note=0))


@pytest.fixture
def past(ws):
    chat(ws, "The gallery thumbnails look blurry on phones", CAUSE)


def test_a_follow_up_gets_nothing_though_it_would_have_opened_a_session_with_notes(ws, past):
    assert "scaled them twice" in prompt(ws, FOLLOW_UP)
    chat(
        ws, "Show me the gallery's thumbnails", "The resizer makes them 80 pixels wide, with no border.", session="now"
    )
    assert prompt(ws, FOLLOW_UP, "now") == ""


def test_what_a_session_said_counts_before_it_has_been_captured(box, ws, past):
    live = ClaudeSession(box, days_ago=0).user("Show me the gallery's thumbnails")
    live.agent("The resizer makes them 80 pixels wide, with no border.")
    assert prompt(ws, FOLLOW_UP, live.id, transcript_path=live.path) == ""


def test_a_rule_is_served_in_the_middle_of_a_session(ws):
    teach(ws, CENTS)
    chat(ws, "Show me the orders table", "It has an id, a customer and a total.", session="now")
    assert CENTS in prompt(ws, ABOUT_CENTS, "now")


def test_a_plan_gets_rules_but_no_old_talk(ws, past):
    steps = "".join(f"## Step {n}\n{'Scale the blurry gallery thumbnails in the resizer. ' * 6}\n" for n in range(4))
    assert prompt(ws, f"Implement the following plan:\n\n{steps}") == ""
    teach(ws, "Always scale gallery thumbnails in the resizer with the Lanczos filter.")
    text = prompt(ws, f"Implement the following plan:\n\n{steps}")
    assert "Lanczos" in text and "scaled them twice" not in text


@pytest.mark.parametrize("order", ["review the changes", "commit and push", "create a PR", "run the tests again"])
def test_a_routine_order_gets_nothing(ws, order):
    chat(ws, order, CAUSE)
    assert prompt(ws, order) == ""


def test_an_order_to_hand_in_the_sessions_work_is_matched_with_rules_alone(ws, past):
    order = "Create a PR for the blurry gallery thumbnails"
    assert "scaled them twice" in prompt(ws, order)
    prompt(ws, "Hello", "now")
    assert fire_with(ws, ALWAYS_SURE, order, "now").text == ""
    assert "scaled them twice" in fire_with(ws, ALWAYS_SURE, ASKED, "now").text


def test_an_old_request_is_not_quoted_in_place_of_its_outcome(ws):
    chat(ws, "Make the blurry gallery thumbnails sharp on phones and tablets for the spring catalogue")
    assert fire_with(ws, ALWAYS_SURE, ASKED).text == ""


def test_a_pointer_is_not_a_line_on_something_else(ws):
    chat(ws, "The gallery thumbnails look blurry on phones", "Receipts go to the tax office on paper every quarter.")
    assert "tax office" in fire_with(ws, ALWAYS_SURE, ASKED).text
    assert fire_with(ws, NEVER_SURE, ASKED).text == ""


def test_a_pointer_does_not_pass_on_a_proposal_that_was_turned_down(ws):
    proposal = "I would sharpen the blurry gallery thumbnails with a stronger filter."
    chat(ws, "The gallery thumbnails look blurry", proposal, "No, that must never happen: it ruins faces.", "Noted.")
    assert "stronger filter" in fire_with(ws, ALWAYS_SURE, ASKED).text
    assert "stronger filter" not in fire_with(ws, NEVER_SURE, ASKED).text


def test_a_hosts_wrapper_is_not_what_the_person_asks(ws, past):
    wrapper = f"<system_instruction>\nYou work in a workspace. {ASKED}\n</system_instruction>\n\n"
    assert prompt(ws, f"{wrapper}Write a limerick about otters.") == ""
    assert last_firing(ws).prompt == "Write a limerick about otters."
    assert "scaled them twice" in prompt(ws, f"<system_instruction>Rename the branch.</system_instruction>{ASKED}")


def test_when_unsure_it_points_in_one_line_with_the_gist_and_an_id(ws, past):
    pointer = fire_with(ws, NEVER_SURE, ASKED)
    assert pointer.form == "pointer" and len(pointer.text) <= POINTER_CHARACTERS
    [line] = pointer.text.splitlines()[2:-1]
    assert line.startswith("[X001] The thumbnails were blurry because the resizer scaled them twice")
    assert last_firing(ws).reason.startswith("injected X001 as a pointer: the chance that it is needed is 0.")


def test_a_pointer_to_a_long_rule_fits_and_is_given_once_but_the_note_may_follow(ws):
    teach(ws, CENTS + " A float cannot hold a tenth, so sums drift and the ledger stops balancing." * 6)
    pointer = fire_with(ws, NEVER_SURE, ABOUT_CENTS, "one")
    assert CENTS in pointer.text and len(pointer.text) <= POINTER_CHARACTERS
    ws.db.clock.advance(minutes=1)
    assert fire_with(ws, NEVER_SURE, ABOUT_CENTS, "one").text == ""
    assert fire(ws, "prompt", "one", prompt=ABOUT_CENTS).form == "notes"


def test_a_job_that_runs_every_night_does_not_bury_what_a_person_said(ws, past):
    for night in range(1, 31):
        reply = f"Run {night}: the gallery has {night} blurry thumbnails, the same as in the last report."
        chat(ws, f"Nightly report {night}: count the blurry thumbnails in the gallery", reply, days_ago=night / 20)
    text = prompt(ws, ASKED)
    assert "scaled them twice" in text
    assert text.count("Run ") <= 1
