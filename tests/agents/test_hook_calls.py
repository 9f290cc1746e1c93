from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.agents.hooks import read_call, reply
from hardwon.agents.table import AGENTS


def call(agent, event, cwd="/shop", **fields):
    common = {"session_id": "s1", "cwd": str(cwd), "transcript_path": "/t.jsonl", "hook_event_name": event}
    return read_call(agent, common | fields)


@pytest.mark.parametrize(
    ("agent", "event", "typed"),
    [
        ("claude-code", "UserPromptSubmit", "Why is /api slow?"),
        ("claude-code", "UserPromptSubmit", "/debug Why is /api slow?"),
        ("claude-code", "UserPromptSubmit", "<ide_opened_file>a.py</ide_opened_file>Why is /api slow?"),
        (
            "codex",
            "UserPromptSubmit",
            "# Context from my IDE setup:\na.py\n## My request for Codex:\nWhy is /api slow?",
        ),
        ("gemini", "BeforeAgent", "<hook_context>our notes</hook_context>\n\nWhy is /api slow?"),
    ],
)
def test_a_prompt_is_the_persons_own_words(agent, event, typed):
    heard = call(agent, event, prompt=typed)
    assert (heard.kind, heard.prompt, heard.session_id, heard.cwd) == (
        "prompt",
        "Why is /api slow?",
        "s1",
        Path("/shop"),
    )


def test_a_prompt_may_begin_with_a_path():
    assert call("claude-code", "UserPromptSubmit", prompt="/etc/hosts is wrong").prompt == "/etc/hosts is wrong"


@pytest.mark.parametrize(
    ("agent", "event", "fields"),
    [
        ("claude-code", "UserPromptSubmit", {"prompt": "<task-notification>done</task-notification>"}),
        ("claude-code", "UserPromptSubmit", {"prompt": '<agent-message from="a">report</agent-message>'}),
        ("claude-code", "UserPromptSubmit", {"prompt": "/compact"}),
        ("claude-code", "SubagentStop", {"agent_type": ""}),
        ("claude-code", "PostToolUseFailure", {"tool_name": "Read", "error": "File does not exist."}),
        ("codex", "UserPromptSubmit", {"prompt": "Survey the code", "agent_id": "child"}),
        ("codex", "UserPromptSubmit", {"prompt": "<subagent_notification>{}</subagent_notification>"}),
        ("gemini", "BeforeAgent", {"prompt": "System: Please continue."}),
        ("cursor", "UserPromptSubmit", {"prompt": "hello there"}),
        ("claude-code", "PreCompact", {}),
    ],
)
def test_what_needs_no_answer_is_other(agent, event, fields):
    assert call(agent, event, **fields).kind == "other"


def test_each_agent_tells_of_a_failed_command():
    used = {"tool_input": {"command": "make"}}
    gemini_says = {"llmContent": "<untrusted_context>\nOutput: KeyError: 'x'\nExit Code: 2\n</untrusted_context>"}
    for heard in (
        call("claude-code", "PostToolUseFailure", tool_name="Bash", error="KeyError: 'x'", **used),
        call("codex", "PostToolUse", tool_name="Bash", tool_response="KeyError: 'x'", **used),
        call("gemini", "AfterTool", tool_name="run_shell_command", tool_response=gemini_says, **used),
    ):
        assert (heard.kind, heard.command, heard.error) == ("command_failed", "make", "KeyError: 'x'")


def test_a_command_that_passed_or_was_interrupted_has_not_failed():
    used = {"tool_input": {"command": "make"}}
    search = {"tool_input": {"command": "rg Error"}}
    for heard in (
        call("claude-code", "PostToolUseFailure", tool_name="Bash", error="stopped", is_interrupt=True, **used),
        call("codex", "PostToolUse", tool_name="Bash", tool_response="12 passed; 0 failed", **used),
        call("codex", "PostToolUse", tool_name="Bash", tool_response="raise KeyError", **search),
        call(
            "gemini", "AfterTool", tool_name="run_shell_command", tool_response={"llmContent": "Exit Code: 0"}, **used
        ),
    ):
        assert heard.kind == "other"


def test_each_agent_names_the_files_it_touched_absolutely(tmp_path):
    (file := tmp_path / "a b.py").touch()
    patch = "*** Begin Patch\n*** Update File: a b.py\n@@\n-1\n+2\n*** End Patch"
    for agent, event, tool, given_to_it in (
        ("claude-code", "PostToolUse", "Edit", {"file_path": str(file)}),
        ("codex", "PostToolUse", "apply_patch", {"command": patch}),
        ("codex", "PostToolUse", "Bash", {"command": "sed -n 1,80p 'a b.py'"}),
        ("gemini", "AfterTool", "read_file", {"file_path": "a b.py"}),
    ):
        heard = call(agent, event, tmp_path, tool_name=tool, tool_input=given_to_it)
        assert (heard.kind, heard.files) == ("file_touched", (str(file),))


def test_only_a_fresh_context_counts_as_compacted():
    sources = ("startup", "resume", "compact", "clear")
    assert [call("claude-code", "SessionStart", source=one).compacted for one in sources] == [False, False, True, True]


def test_context_goes_to_the_model_and_the_notice_to_the_person():
    assert reply(call("gemini", "BeforeAgent", prompt="why"), "notes", "1 note") == {
        "hookSpecificOutput": {"hookEventName": "BeforeAgent", "additionalContext": "notes"},
        "systemMessage": "1 note",
    }
    assert reply(call("gemini", "BeforeAgent", prompt="why"), "", None) is None


def test_context_is_never_sent_at_the_end_of_a_turn():
    assert reply(call("claude-code", "Stop"), "notes", None) is None


FIELDS = ("cwd", "prompt", "tool_name", "tool_input", "tool_response", "command", "file_path", "error", "llmContent")
words = st.sampled_from(["Bash", "Read", "run_shell_command", "cat \0", "cat " + "x" * 9000, "'", "\ud800", "/"])
anything = st.recursive(words | st.integers() | st.none(), lambda v: st.dictionaries(st.sampled_from(FIELDS), v))
registered = [(agent.name, hook.event) for agent in AGENTS.values() for hook in agent.hooks]


@given(st.sampled_from(registered), st.dictionaries(st.sampled_from(FIELDS), anything, min_size=5))
def test_no_shape_of_payload_raises(where, fields):
    heard = read_call(where[0], fields | {"hook_event_name": where[1]})
    assert (heard.prompt + heard.command + heard.error).encode().decode() == heard.prompt + heard.command + heard.error
