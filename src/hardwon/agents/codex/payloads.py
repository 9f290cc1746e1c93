"""Reading Codex's hook payloads."""

import shlex
from pathlib import Path

from hardwon.agents.codex.words import human_words
from hardwon.agents.hook_calls import HookCall, Payload, failed, prompted, touched
from hardwon.agents.json_fields import text_at
from hardwon.agents.patches import patched_files
from hardwon.text.error_lines import complains, near_ends

_VIEWERS = ("cat", "sed", "head", "tail", "nl", "bat", "Get-Content")
_SEARCHERS = ("rg", "grep", "find", "ls")
_TAIL = 4000


def prompt(call: HookCall, payload: Payload) -> HookCall:
    return prompted(call, human_words(text_at(payload, "prompt")))


def tool_used(call: HookCall, payload: Payload) -> HookCall:
    """Read a tool call as a touched file or a failed command.

    Codex reads files through its shell and gives no exit code, so the command and its output have to tell.
    """
    tool, command = text_at(payload, "tool_name"), text_at(payload, "tool_input", "command")
    if tool == "apply_patch":
        return touched(call, *patched_files(command))
    words = _words(command)
    if tool != "Bash" or not words or words[0] in _SEARCHERS:
        return call
    if words[0] in _VIEWERS:
        return touched(call, *(word for word in words[1:] if call.cwd and _is_file(call.cwd / word)))
    output = text_at(payload, "tool_response")
    return failed(call, command, output) if any(map(complains, near_ends(output[-_TAIL:]))) else call


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command[:_TAIL])[:40]
    except ValueError:
        return command.split()[:40]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
