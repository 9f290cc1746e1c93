"""Separating what a person or a tool said from what Gemini CLI wraps around it."""

import re

from hardwon.agents.json_fields import list_at, record_at, text_at

_HOOK_CONTEXT = re.compile(r"<hook_context>(.*?)(?:</hook_context>|\Z)", re.DOTALL)
_MACHINE_OPENINGS = (
    *("<session_context>", "<loaded_context>", "<state_snapshot>", "System: ", "[System", "This is the Gemini CLI."),
    *("I ran the following shell command:", "Here is the user's editor context", "Here is a summary of changes in"),
)
_REFERENCED = "--- Content from referenced files ---"
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,9})$", re.MULTILINE)
_WRAPPING = re.compile(
    r"^(?:</?untrusted_context>|(?:Command|Directory|Exit Code|Signal|Background PIDs|Process Group PGID): .*"
    r"|Error: \(none\))$\n?|^Output: ",
    re.MULTILINE,
)


def hook_texts(text: str) -> list[str]:
    """What hooks added to a text, with the angle brackets that Gemini CLI escapes put back."""
    return [shown.replace("&lt;", "<").replace("&gt;", ">") for shown in _HOOK_CONTEXT.findall(text)]


def without_hooks(text: str) -> str:
    return _HOOK_CONTEXT.sub("", text).strip()


def human_words(text: str) -> str:
    """The part of a user-role text that a person wrote; "" if there is none."""
    words = without_hooks(text).partition(_REFERENCED)[0].strip()
    return "" if words.startswith(_MACHINE_OPENINGS) or words == "Please continue." else words


def shell_result(text: str) -> tuple[bool, str]:
    """Whether a command failed, and its output. The call's own status is "success" either way."""
    text = without_hooks(text)
    codes = _EXIT_CODE.findall(text)
    return bool(codes) and int(codes[-1]) != 0, _WRAPPING.sub("", text).strip()


def report_in(output: str) -> str:
    """A subagent's answer as Markdown; "" if it did not get to one."""
    header, _, result = without_hooks(output).partition("Result:\n")
    if "Termination Reason: GOAL" not in header:
        return ""
    fields = record_at(result)
    summary = text_at(fields, "SummaryOfFindings")
    if not summary:
        return result
    places = [(text_at(one, "FilePath"), text_at(one, "Reasoning")) for one in list_at(fields, "RelevantLocations")]
    return "\n".join([summary, "", *(f"- `{path}`: {reason}" for path, reason in places if path and reason)])
