"""Reading Copilot CLI's hook payloads. Registered under Claude Code's event names, they come in much that shape."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwon.agents import hook_calls
from hardwon.agents.copilot import transcripts
from hardwon.agents.copilot.words import human_words, shell_result
from hardwon.agents.hook_calls import HookCall, Payload, failed, prompted, touched
from hardwon.agents.json_fields import record_at, text_at
from hardwon.agents.patches import patched_files

SHELL_TOOLS = ("Bash", "PowerShell", "powershell")
FILE_TOOLS = ("Read", "Edit", "Write", "apply_patch")

_SESSION_ID = re.compile(r"[\w-]{1,100}")


def is_calling(payload: Payload, env: Mapping[str, str]) -> bool:
    """Whether Copilot is calling. An agent that it started inherits its variables, so the payload has to agree."""
    transcript = text_at(payload, "transcript_path")
    if transcript:
        return transcript.endswith("events.jsonl") and "session-state" in transcript
    return "COPILOT_PROJECT_DIR" in env or ("COPILOT_CLI" in env and "timestamp" in payload)


def common_fields(agent: str, payload: Payload, env: Mapping[str, str]) -> HookCall:
    """Read the common fields, and add the transcript at a session's end. Only the end of a turn names it."""
    call = hook_calls.common_fields(agent, payload, env)
    if call.event == "SessionEnd" and not call.transcript_path and _SESSION_ID.fullmatch(call.session_id):
        return replace(call, transcript_path=transcripts.home(env) / "session-state" / call.session_id / "events.jsonl")
    return call


def prompt(call: HookCall, payload: Payload) -> HookCall:
    return prompted(call, human_words(text_at(payload, "prompt")))


def tool_used(call: HookCall, payload: Payload) -> HookCall:
    """Read a tool call. A failed command comes as a tool that succeeded, with the exit code at the end of its text."""
    tool, given = text_at(payload, "tool_name"), record_at(payload, "tool_input")
    if tool in FILE_TOOLS:
        patch = text_at(payload, "tool_input") or text_at(given, "input")
        return touched(call, text_at(given, "path"), *patched_files(patch))
    went_wrong, output = shell_result(text_at(payload, "tool_result", "text_result_for_llm"))
    if tool in SHELL_TOOLS and went_wrong:
        return failed(call, text_at(given, "command"), output)
    return call


def tool_failed(call: HookCall, payload: Payload) -> HookCall:
    """Read a failed shell command. Copilot applies no matcher to this event, so any other tool may come too."""
    if text_at(payload, "tool_name") not in SHELL_TOOLS:
        return call
    return failed(call, text_at(payload, "tool_input", "command"), text_at(payload, "error"))


def reply(call: HookCall, context: str, notice: str) -> dict[str, Any]:
    """The hook's output. Copilot reads only this one key, and has none for the person."""
    return {"additionalContext": context} if context else {}
