"""Reading Cursor's hook payloads, which are the same for its own hooks and for Claude Code's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwon.agents import hook_calls
from hardwon.agents.hook_calls import HookCall, Payload, failed, touched
from hardwon.agents.json_fields import as_path, list_at, number_at, record_at, text_at

FILE_TOOLS = ("Read", "Write", "StrReplace")


def is_calling(payload: Payload, env: Mapping[str, str]) -> bool:
    return "cursor_version" in payload or "conversation_id" in payload


def common_fields(agent: str, payload: Payload, env: Mapping[str, str]) -> HookCall:
    """Read the common fields. There is often no `cwd`; the environment then says which open folder is meant."""
    call = hook_calls.common_fields(agent, payload, env)
    roots = [text_at(root) for root in list_at(payload, "workspace_roots")]
    folder = env.get("CURSOR_PROJECT_DIR", "")
    if roots and folder not in roots:
        folder = roots[0]
    return replace(
        call,
        session_id=text_at(payload, "conversation_id") or call.session_id,
        cwd=call.cwd or as_path(folder),
        started_in=as_path(folder),
    )


def tool_used(call: HookCall, payload: Payload) -> HookCall:
    tool, given = text_at(payload, "tool_name"), record_at(payload, "tool_input")
    if tool in FILE_TOOLS:
        return touched(call, text_at(given, "file_path"), text_at(given, "path"))
    result = record_at(payload, "tool_output")
    if tool == "Shell" and number_at(result, "exitCode"):
        printed = (text_at(result, key) for key in ("output", "stdout", "stderr"))
        return failed(call, text_at(given, "command"), "\n".join(filter(None, printed)))
    return call


def tool_failed(call: HookCall, payload: Payload) -> HookCall:
    refused = payload.get("is_interrupt") or text_at(payload, "failure_type") == "permission_denied"
    if text_at(payload, "tool_name") != "Shell" or refused:
        return call
    return failed(call, text_at(record_at(payload, "tool_input"), "command"), text_at(payload, "error_message"))


def reply(call: HookCall, context: str, notice: str) -> dict[str, Any]:
    """The hook's output. It has no notice, since Cursor shows the person a message only when the prompt is blocked."""
    if not context:
        return {}
    if call.kind == "prompt":
        return {"continue": True, "additional_context": context}
    return {"additional_context": context}
