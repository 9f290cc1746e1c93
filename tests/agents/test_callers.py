"""Telling which agent runs a hook, reading its payloads, and replying in its shape."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.agents.hooks import read_call, reply
from hardwon.errors import BadInput

COPILOT_ENV = {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": "/shop", "CLAUDE_PROJECT_DIR": "/shop"}
DEVIN_ENV = {"DEVIN_PROJECT_DIR": "/shop"}
STAMP = {"timestamp": "2026-03-01T10:00:00.000Z"}
VSCODE_LOG = "/home/dev/.config/Code/User/workspaceStorage/1f/GitHub.copilot-chat/transcripts/s1.jsonl"
# For each agent: what all its payloads have, its hooks' environment, and its name for a prompt.
CALLERS = {
    "claude-code": ({"session_id": "s1", "cwd": "/shop", "transcript_path": "/p/s1.jsonl"}, {}, "UserPromptSubmit"),
    "copilot": ({"session_id": "s1", "cwd": "/shop", **STAMP}, COPILOT_ENV, "UserPromptSubmit"),
    "vscode": ({"session_id": "s1", "cwd": "/shop", "transcript_path": VSCODE_LOG, **STAMP}, {}, "UserPromptSubmit"),
    "cursor": (
        {"conversation_id": "s1", "cursor_version": "3.2", "workspace_roots": ["/shop"], "transcript_path": None},
        {"CURSOR_VERSION": "3.2"},
        "beforeSubmitPrompt",
    ),
    "devin": ({"session_id": "s1"}, DEVIN_ENV, "UserPromptSubmit"),
    "opencode": ({"session_id": "s1", "cwd": "/shop"}, {}, "chat.message"),
}
NESTED = {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "notes"}}


def heard(agent, event=None, *, through=None, inherited=None, **fields):
    common, env, prompt_event = CALLERS[agent]
    payload = common | {"hook_event_name": event or prompt_event} | fields
    return read_call(through or agent, payload, (inherited or {}) | env)


@pytest.mark.parametrize(
    ("agent", "answer"),
    [
        ("claude-code", NESTED | {"systemMessage": "1 note"}),
        ("copilot", {"additionalContext": "notes"}),
        ("vscode", NESTED),
        ("cursor", {"continue": True, "additional_context": "notes"}),
        ("devin", NESTED | {"systemMessage": "1 note"}),
    ],
)
def test_whoever_runs_claude_codes_hook_is_told_apart_and_answered_in_its_own_shape(agent, answer):
    for through in ("claude-code", agent):
        call = heard(agent, through=through, prompt="Why is it slow?")
        assert (call.agent, call.kind, call.session_id, call.cwd) == (agent, "prompt", "s1", Path("/shop"))
        assert reply(call, "notes", "1 note") == answer and reply(call, "", "") is None


@pytest.mark.parametrize("agent", ["claude-code", "vscode", "cursor"])
@pytest.mark.parametrize("inherited", [COPILOT_ENV, DEVIN_ENV, {"CURSOR_VERSION": "3.2"}])
def test_variables_inherited_from_another_agent_do_not_mislead(agent, inherited):
    assert heard(agent, through="claude-code", inherited=inherited, prompt="Why?").agent == agent


def test_an_agent_is_never_taken_for_one_that_does_not_run_its_hooks():
    gemini = {"session_id": "s1", "cwd": "/shop", "hook_event_name": "BeforeAgent", "prompt": "Why?", **STAMP}
    assert read_call("gemini", gemini, COPILOT_ENV | DEVIN_ENV).agent == "gemini"


def test_vscode_is_told_from_copilot_in_the_file_that_they_share(tmp_path):
    storage = tmp_path / "workspaceStorage/1f"
    storage.mkdir(parents=True)
    (storage / "workspace.json").write_text(json.dumps({"folder": "file:///my%20shop"}))
    log = storage / "GitHub.copilot-chat/transcripts/s1.jsonl"
    as_documented = {"hookEventName": "SessionStart", "sessionId": "s1", "transcript_path": str(log), **STAMP}
    call = read_call("copilot", as_documented)
    assert (call.agent, call.kind, call.session_id, call.cwd) == ("vscode", "session_start", "s1", Path("/my shop"))


def test_copilots_transcript_is_known_at_the_end_of_a_turn_and_of_a_session():
    log = "/home/dev/.copilot/session-state/s1/events.jsonl"
    stopped = heard("copilot", "Stop", through="claude-code", transcript_path=log)
    ended = heard("copilot", "SessionEnd", through="claude-code", inherited={"HOME": "/home/dev"})
    assert [(one.agent, one.transcript_path) for one in (stopped, ended)] == [("copilot", Path(log))] * 2


def ran(agent, code):
    """How each agent tells of `make` printing an error and exiting with this code."""
    make, said = {"tool_input": {"command": "make"}}, "KeyError: 'x'"
    if agent == "copilot":
        result = {"text_result_for_llm": f"{said}\n<shellId: 0 completed with exit code {code}>"}
        return heard(agent, "PostToolUse", tool_name="Bash", tool_result=result, **make)
    if agent == "vscode":
        output = f"{said}\n\nCommand exited with code {code}"
        return heard(agent, "PostToolUse", tool_name="run_in_terminal", tool_response=output, **make)
    if agent == "cursor":
        output = json.dumps({"exitCode": code, "stdout": "", "stderr": said})
        return heard(agent, "postToolUse", tool_name="Shell", tool_output=output, **make)
    if agent == "devin":
        response = {"success": code == 0, "output": said, "error": None}
        return heard(agent, "PostToolUse", tool_name="exec", tool_response=response, **make)
    return heard(agent, "tool.execute.after", tool="bash", args={"command": "make"}, exit=code, output=said)


@pytest.mark.parametrize("agent", ["copilot", "vscode", "cursor", "devin", "opencode"])
def test_a_command_fails_by_its_exit_code_and_not_by_what_it_prints(agent):
    call = ran(agent, 2)
    assert (call.kind, call.command, call.error.strip()) == ("command_failed", "make", "KeyError: 'x'")
    assert ran(agent, 0).kind == "other"


def test_a_failure_event_counts_only_for_a_command_that_was_let_run():
    shell = {"tool_name": "Shell", "tool_input": {"command": "make"}, "error_message": "No rule to make target"}
    assert heard("cursor", "postToolUseFailure", **shell).error == "No rule to make target"
    for call in (
        heard("cursor", "postToolUseFailure", failure_type="permission_denied", **shell),
        heard("cursor", "postToolUseFailure", is_interrupt=True, **shell),
        heard("copilot", "PostToolUseFailure", through="claude-code", tool_name="Read", error="Path does not exist"),
    ):
        assert call.kind == "other"


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-1\n+2\n*** End Patch"


@pytest.mark.parametrize(
    ("agent", "event", "fields"),
    [
        ("copilot", "PostToolUse", {"tool_name": "Read", "tool_input": {"path": "/shop/a.py"}}),
        ("copilot", "PostToolUse", {"tool_name": "Edit", "tool_input": PATCH}),
        ("vscode", "PostToolUse", {"tool_name": "read_file", "tool_input": {"filePath": "/shop/a.py"}}),
        ("vscode", "PostToolUse", {"tool_name": "editFiles", "tool_input": {"files": ["a.py"]}}),
        ("vscode", "PostToolUse", {"tool_name": "apply_patch", "tool_input": {"input": PATCH}}),
        ("cursor", "postToolUse", {"tool_name": "Write", "tool_input": {"file_path": "a.py"}, "cwd": ""}),
        ("devin", "PostToolUse", {"tool_name": "edit", "tool_input": {"file_path": "a.py"}}),
        ("opencode", "tool.execute.after", {"tool": "apply_patch", "args": {"patchText": PATCH}}),
    ],
)
def test_each_agent_names_the_file_that_it_touched(agent, event, fields):
    call = heard(agent, event, **fields)
    assert (call.kind, call.files) == ("file_touched", ("/shop/a.py",))


def test_with_several_folders_open_cursor_means_the_one_whose_hook_runs():
    call = heard("cursor", workspace_roots=["/blog", "/shop"], inherited={"CURSOR_PROJECT_DIR": "/shop"}, prompt="Why?")
    assert call.cwd == Path("/shop")


def test_only_a_persons_words_are_a_prompt():
    typed = [{"type": "text", "text": '"Why is it slow?"'}, {"type": "text", "text": "a.py", "synthetic": True}]
    assert heard("opencode", parts=typed).prompt == "Why is it slow?"
    assert heard("opencode", parts=[{"type": "text", "text": "Review: a.py"}], arguments="a.py").prompt == "a.py"
    for call in (
        heard("opencode", parts=[{"type": "text", "text": "A command's template."}], arguments=""),
        heard("opencode", parts=typed, agent_id="child"),
        heard("copilot", prompt="Look around", agent_id="child"),
        heard("copilot", prompt="<system_notification>Shell 3 has ended</system_notification>"),
    ):
        assert call.kind == "other"


@pytest.mark.parametrize(
    ("through", "payload", "named"),
    [
        ("emacs", {"hook_event_name": "UserPromptSubmit"}, "'emacs'"),
        ("claude-code", {"hookName": "UserPromptSubmit", "taskId": "secret", **STAMP}, "hookName, taskId"),
        ("claude-code", {"hook_event_name": "on_prompt", "text": "secret"}, "hook_event_name, text"),
        ("cursor", {}, "nothing"),
    ],
)
def test_an_unknown_caller_is_refused_by_its_keys_and_never_its_values(through, payload, named):
    with pytest.raises(BadInput, match=named) as refused:
        read_call(through, payload)
    assert "secret" not in str(refused.value)


KEYS = st.sampled_from(
    [
        "cwd",
        "transcript_path",
        "workspace_roots",
        "prompt",
        "parts",
        "arguments",
        "args",
        "tool",
        "exit",
        "output",
        "tool_name",
        "tool_input",
        "tool_output",
        "tool_result",
        "tool_response",
        "command",
        "path",
        "filePath",
        "files",
        "replacements",
        "exitCode",
        "text_result_for_llm",
    ]
)
WORDS = st.sampled_from(
    ["Bash", "Shell", "exec", "bash", "Read", "run_in_terminal", "workspaceStorage", "\0", "\ud800"]
)
ANYTHING = st.recursive(
    WORDS | st.integers() | st.none(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8
)
TOOL_EVENTS = {"cursor": "postToolUse", "opencode": "tool.execute.after"}


@given(st.sampled_from(list(CALLERS)), st.dictionaries(KEYS, ANYTHING, min_size=4))
def test_no_shape_of_a_known_callers_fields_raises(agent, fields):
    for event in (None, TOOL_EVENTS.get(agent, "PostToolUse")):
        call = heard(agent, event, **fields)
        assert json.dumps(reply(call, "notes", "1 note")) and hash(call) is not None
        assert (call.prompt + call.command + call.error).encode() is not None
