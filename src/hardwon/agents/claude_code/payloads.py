"""Reading Claude Code's hook payloads."""

from hardwon.agents.claude_code.words import human_words
from hardwon.agents.hook_calls import HookCall, Payload, failed, prompted, touched, turn_end
from hardwon.agents.json_fields import text_at

SHELL_TOOLS = ("Bash", "PowerShell")
FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")


def prompt(call: HookCall, payload: Payload) -> HookCall:
    return prompted(call, human_words(text_at(payload, "prompt")))


def tool_failed(call: HookCall, payload: Payload) -> HookCall:
    if text_at(payload, "tool_name") not in SHELL_TOOLS or payload.get("is_interrupt"):
        return call
    return failed(call, text_at(payload, "tool_input", "command"), text_at(payload, "error"))


def tool_used(call: HookCall, payload: Payload) -> HookCall:
    if text_at(payload, "tool_name") not in FILE_TOOLS:
        return call
    return touched(call, text_at(payload, "tool_input", "file_path"), text_at(payload, "tool_input", "notebook_path"))


def subagent_stopped(call: HookCall, payload: Payload) -> HookCall:
    """Read a subagent's stop as the end of a turn. Compaction fires this event too, with an empty type."""
    return call if payload.get("agent_type") == "" else turn_end(call, payload)
