"""Reading what our plugin passes on from OpenCode. It gives the common fields Claude Code's names."""

from hardwon.agents.hook_calls import HookCall, Payload, failed, prompted, touched
from hardwon.agents.json_fields import list_at, number_at, record_at, text_at
from hardwon.agents.opencode.to_events import human_words
from hardwon.agents.patches import patched_files


def prompt(call: HookCall, payload: Payload) -> HookCall:
    """Read a prompt. A slash command arrives as its filled-in template, and the plugin adds what was typed for it."""
    if "arguments" in payload:
        return prompted(call, text_at(payload, "arguments"))
    return prompted(call, human_words([record_at(part) for part in list_at(payload, "parts")], templates=()))


def tool_used(call: HookCall, payload: Payload) -> HookCall:
    given = record_at(payload, "args")
    if text_at(payload, "tool") != "bash":
        return touched(call, text_at(given, "filePath"), *patched_files(text_at(given, "patchText")))
    if number_at(payload, "exit"):
        return failed(call, text_at(given, "command"), text_at(payload, "output"))
    return call
