"""Reading VS Code's hook payloads."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwon.agents import hook_calls
from hardwon.agents.hook_calls import HookCall, Payload, failed, touched
from hardwon.agents.json_fields import list_at, record_at, text_at
from hardwon.agents.patches import patched_files
from hardwon.agents.vscode import transcripts

_STORAGE = re.compile(r"workspaceStorage|github\.copilot-chat", re.IGNORECASE)
_FAILED_EXIT = re.compile(r"Command exited with code -?[1-9]\d*\W*\Z")


def is_calling(payload: Payload, env: Mapping[str, str]) -> bool:
    """Whether VS Code is calling. Without a transcript, only Copilot CLI's variables tell the two apart."""
    if transcript := text_at(payload, "transcript_path"):
        return bool(_STORAGE.search(transcript))
    return "timestamp" in payload and not any(name in env for name in ("COPILOT_CLI", "COPILOT_PROJECT_DIR"))


def common_fields(agent: str, payload: Payload, env: Mapping[str, str]) -> HookCall:
    """Read the common fields. VS Code's documentation spells two in camel case, and `cwd` may be missing."""
    call = hook_calls.common_fields(agent, payload, env)
    folder = transcripts.folder_of(call.transcript_path) if call.transcript_path and not call.cwd else None
    return replace(
        call,
        event=call.event or text_at(payload, "hookEventName"),
        session_id=call.session_id or text_at(payload, "sessionId"),
        cwd=call.cwd or folder,
    )


def tool_used(call: HookCall, payload: Payload) -> HookCall:
    tool, given = text_at(payload, "tool_name"), record_at(payload, "tool_input")
    if tool == "run_in_terminal":
        output = text_at(payload, "tool_response")
        exited = _FAILED_EXIT.search(output, max(0, len(output) - 100))
        return failed(call, text_at(given, "command"), output[: exited.start()].strip()) if exited else call
    if tool == "apply_patch":
        return touched(call, *patched_files(text_at(given, "input")))
    edits = [given, *list_at(given, "replacements")]
    files = [*(text_at(edit, "filePath") for edit in edits), *map(text_at, list_at(given, "files"))]
    return touched(call, *files)


def reply(call: HookCall, context: str, notice: str) -> dict[str, Any]:
    """The hook's output. VS Code shows a notice as a warning, so the one that goes with a note is left out."""
    return hook_calls.nested_reply(call, context, "" if context else notice)
