"""Telling a person's words from what Claude Code itself writes in the user's role."""

import re

PLAN_HANDOVER = "Implement the following plan:"

_MACHINE_OPENINGS = (
    *("[Request interrupted", "Tool loaded.", "Caveat:", PLAN_HANDOVER, "Base directory for this skill:"),
    *("This session is being continued from", "Another Claude session sent a message", "Stop hook feedback:"),
    *("<task-notification", "<agent-message", "<teammate-message", "<channel ", "<tick"),
)
# Commands whose arguments configure the client, or steer hardwon, and say nothing about the project.
_SETTINGS_COMMANDS = frozenset(
    {"add-dir", "color", "compact", "config", "effort", "export", "fast", "login", "mcp", "model", "output-style"}
    | {"permissions", "plugin", "rename", "resume", "theme", "kb-curate", "kb-bootstrap", "assist-logs"}
)
_MACHINE_TAG = re.compile(
    r"<(system-reminder|ide_[a-z_]+|local-command-[a-z]+|bash-(?:input|stdout|stderr)|command-[a-z]+"
    r"|task-notification|user-prompt-submit-hook|session-start-hook|hardwon[a-z_-]*)(?: [^<>\n]{0,200})?>"
)
_MEMORY_INPUT = re.compile(r"</?user-memory-input>")
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text)[ :][^\[\]\n]{0,300}\]")
_REASON = re.compile(r"the user said:|provided the following reason for the rejection:", re.IGNORECASE)
_AFTER_REASON = re.compile(r"\n+Note: The user's next message")
_REJECTIONS = ("The user doesn't want to", "Permission for this", "Permission to use", "User rejected")


def inside(text: str, tag: str) -> str:
    """What the first opening tag and the last closing one enclose."""
    start, end = text.find(f"<{tag}>"), text.rfind(f"</{tag}>")
    return text[start + len(tag) + 2 : end].strip() if 0 <= start < end else ""


def human_words(text: str) -> str:
    """The part of a user-role text that a person wrote; "" if there is none."""
    text = text.strip()
    if text.startswith(("<command-name>", "<command-message>")):
        name = inside(text, "command-name").lstrip("/")
        return "" if name in _SETTINGS_COMMANDS else inside(text, "command-args")
    if text.startswith(_MACHINE_OPENINGS):
        return ""
    text = _ATTACHMENT.sub("", _MEMORY_INPUT.sub("", _without_machine_blocks(text))).strip()
    return "" if text.startswith(_MACHINE_OPENINGS) else text


def _without_machine_blocks(text: str) -> str:
    kept, done, unclosed = [], 0, set()
    for tag in _MACHINE_TAG.finditer(text):
        if tag.start() < done:
            continue
        end = -1 if tag[1] in unclosed else text.find(f"</{tag[1]}>", tag.end())
        if end >= 0:
            kept.append(text[done : tag.start()])
            done = end + len(tag[1]) + 3
        elif tag.start() == 0:
            return ""
        else:
            # A person may name a tag in a sentence.
            unclosed.add(tag[1])
    return "".join([*kept, text[done:]])


def is_rejection(output: str) -> bool:
    """Whether a tool's result says that the person rejected the call.

    Only its opening counts: further on, any fetched page or printed file could say the same.
    """
    return output.startswith(_REJECTIONS)


def rejection_reason(output: str) -> str:
    reason = _REASON.search(output, 0, 600) if is_rejection(output) else None
    if not reason:
        return ""
    return human_words(_AFTER_REASON.split(output[reason.end() :])[0])
