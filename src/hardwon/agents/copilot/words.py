"""Telling what a person or a command said from what Copilot CLI adds to it."""

import re

_MACHINE = re.compile(
    r"<(system_notification|system_reminder|reminder|current_datetime|skill-context)\b.*?(?:</\1>|\Z)", re.S
)
_EXIT = re.compile(r"<[^<>\n]{0,80}exit code (-?\d{1,9})>\s*\Z")
_GUIDANCE = re.compile(r'\n\nTool "[^"\n]{1,200}" (?:succeeded|failed)\. Additional guidance from \w+ hooks:\n')


def human_words(text: str) -> str:
    return _MACHINE.sub("", text).strip()


def machine_blocks(text: str) -> list[str]:
    """What `human_words` leaves out. A prompt hook's context is one of these."""
    return [block[0] for block in _MACHINE.finditer(text)]


def without_hook_context(output: str) -> tuple[str, str]:
    """A tool's own output, and what hooks added after it."""
    if guidance := _GUIDANCE.search(output):
        return output[: guidance.start()], output[guidance.end() :]
    return output, ""


def shell_result(output: str) -> tuple[bool, str]:
    """Whether the command failed, and what it printed."""
    if exited := _EXIT.search(output, max(0, len(output) - 200)):
        return int(exited[1]) != 0, output[: exited.start()]
    return False, output
