"""A hook's way through the worker's requests, for agents whose clients cannot be run here."""

import json

import pytest

from hardwon.project.entries import add
from hardwon.project.install import init
from hardwon.project.sessions import hook, inject
from hardwon.project.wiki.compile import compile_
from hardwon.worker.requests import Requests
from tests.support.claude_sessions import stored_excerpts
from tests.support.hooks import failures
from tests.support.other_agents import copilot_event, cursor_says, cursor_transcript, vscode_transcript

RULE = "Always store money amounts as integer cents, never as floats."
PROMPT = "Add a discount field to orders. How should the money amounts be stored?"


@pytest.fixture
def shop(box):
    init.set_up(box.repo, box.env, ["claude-code", "cursor", "vscode"])
    add.add(box.open(), RULE, "convention")
    return box


def from_cursor(box, event, **fields):
    common = {"conversation_id": box.root.name, "cursor_version": "3.2", "workspace_roots": [str(box.repo)]}
    return common | {"hook_event_name": event} | fields


def heard(box, through, payload):
    call = hook.read(through, json.dumps(payload).encode(), box.env)
    return hook.workspace_of(call, box.env), call


def fired(box, through, payload, delivered=True):
    answer = hook.fire(*heard(box, through, payload))
    answer.finish(delivered)
    return answer.output.decode()


def test_two_registrations_get_one_answer_and_a_repeated_prompt_gets_its_own(shop):
    prompt = from_cursor(shop, "beforeSubmitPrompt", prompt=PROMPT)
    assert "integer cents" in json.loads(fired(shop, "cursor", prompt))["additional_context"]
    assert fired(shop, "claude-code", prompt) == ""
    assert [one.agent for one in inject.injection_log(shop.open())] == ["cursor"]
    fired(shop, "cursor", prompt), fired(shop, "claude-code", prompt)
    assert [bool(one.injected) for one in inject.injection_log(shop.open())] == [False, True]


def test_the_second_registration_stands_in_when_the_first_gave_up_waiting(shop):
    prompt = from_cursor(shop, "beforeSubmitPrompt", prompt=PROMPT)
    fired(shop, "cursor", prompt, delivered=False)
    assert "integer cents" in fired(shop, "claude-code", prompt)
    assert fired(shop, "cursor", reading(shop)) == ""
    assert [bool(one.injected) for one in inject.injection_log(shop.open())] == [True]


def reading(box):
    return from_cursor(box, "postToolUse", tool_name="Read", tool_input={"file_path": "orders.py"})


def test_notes_that_came_too_late_for_their_prompt_come_once_with_the_next_tool(shop):
    fired(shop, "cursor", from_cursor(shop, "beforeSubmitPrompt", prompt=PROMPT), delivered=False)
    assert "integer cents" not in fired(shop, "cursor", reading(shop) | {"conversation_id": "another"})
    assert "integer cents" in fired(shop, "cursor", reading(shop), delivered=False)
    assert "integer cents" in fired(shop, "cursor", reading(shop))
    assert fired(shop, "cursor", reading(shop)) == ""
    assert [(one.trigger, bool(one.injected)) for one in inject.injection_log(shop.open())] == [("prompt", True)]


def test_the_next_prompt_brings_a_missed_briefing_but_not_the_notes_of_a_missed_prompt(shop):
    other = from_cursor(shop, "beforeSubmitPrompt", prompt="Which colour is the logo?")
    fired(shop, "cursor", from_cursor(shop, "beforeSubmitPrompt", prompt=PROMPT), delivered=False)
    assert "integer cents" not in fired(shop, "cursor", other) + fired(shop, "cursor", reading(shop))
    compile_(shop.open())
    fired(shop, "cursor", from_cursor(shop, "sessionStart"), delivered=False)
    assert "integer cents" in fired(shop, "cursor", other)


def test_an_unknown_caller_gets_no_reply_and_a_line_in_the_log(shop):
    payload = json.dumps({"hookName": "UserPromptSubmit", "cwd": str(shop.repo), "prompt": PROMPT}).encode()
    request = {"op": "hook", "agent": "claude-code", "payload": payload, "env": shop.env}
    assert Requests(shop.data).answer(request) == (b"", None)
    (line,) = failures(shop).splitlines()
    assert "unknown caller" in line and "hookName" in line and "discount" not in line


def test_cursors_transcript_is_found_without_its_path_and_our_notes_are_not_learnt_from_it(shop):
    fired(shop, "claude-code", from_cursor(shop, "beforeSubmitPrompt", prompt=PROMPT))
    said = cursor_says("user", PROMPT), cursor_says("assistant", f"{RULE} The discount field is in orders.py.")
    cursor_transcript(shop, *said, session=shop.root.name)
    cursor_transcript(shop, cursor_says("user", "Another chat's question?"), session="other")
    hook.capture(*heard(shop, "claude-code", from_cursor(shop, "stop", transcript_path=None)))
    kept = [(one.agent, one.said, one.reply) for one in stored_excerpts(shop)]
    assert kept == [("cursor", PROMPT, "The discount field is in orders.py.")]


def test_vscodes_transcript_is_read_with_its_reader_whichever_hook_it_ran(shop):
    said = (
        copilot_event("user.message", content=PROMPT),
        copilot_event("assistant.message", content=f"{RULE} Added it."),
    )
    path = vscode_transcript(shop, *said, session=shop.root.name)
    common = {"session_id": path.stem, "transcript_path": str(path), "timestamp": "2026-03-01T10:00:00Z"}
    assert "integer cents" in fired(shop, "copilot", common | {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT})
    hook.capture(*heard(shop, "claude-code", common | {"hook_event_name": "Stop"}))
    assert [(one.agent, one.said, one.reply) for one in stored_excerpts(shop)] == [("vscode", PROMPT, "Added it.")]
