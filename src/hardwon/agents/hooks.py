"""What an agent's hook says, and what it is told in reply."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hardwon.agents.hook_calls import HookCall, Payload, nested_reply
from hardwon.agents.json_fields import text_at
from hardwon.agents.table import AGENTS

__all__ = ["HookCall", "read_call", "reply"]

# Context sent at the end of a turn makes the model go on, in a loop.
_TAKES_CONTEXT = ("session_start", "prompt", "command_failed", "file_touched")


def read_call(agent_name: str, payload: Payload, env: Mapping[str, str] = {}) -> HookCall:
    """Never raises: an unknown agent, event or shape, and a prompt that no person wrote, are of the kind "other"."""
    call = HookCall(
        "other",
        agent_name,
        event=text_at(payload, "hook_event_name"),
        session_id=text_at(payload, "session_id"),
        cwd=_path(text_at(payload, "cwd")),
        transcript_path=_path(text_at(payload, "transcript_path")),
        subagent=text_at(payload, "agent_id") or None,
        started_in=_path(env.get("CLAUDE_PROJECT_DIR", "")),
    )
    agent = AGENTS.get(agent_name)
    hook = next((hook for hook in agent.hooks if hook.event == call.event), None) if agent else None
    return hook.read(call, payload) if hook else call


def reply(call: HookCall, context: str | None, notice: str | None) -> dict[str, Any] | None:
    """The hook's output: `context` is for the model and `notice` for the person. None means print nothing."""
    if call.kind not in _TAKES_CONTEXT:
        context = None
    if call.kind == "session_end":
        notice = None
    shape = AGENTS[call.agent].reply if call.agent in AGENTS else nested_reply
    return shape(call, context or "", notice or "") or None


def _path(text: str) -> Path | None:
    return Path(text) if text and "\0" not in text else None
