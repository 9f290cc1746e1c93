"""Turning the parts of OpenCode's messages into events."""

import re
from collections.abc import Iterator, Sequence

from hardwon.agents.events import At, Called, Event, Prompt, Reply, Report, Returned, Shown, ToolKind
from hardwon.agents.json_fields import Record, list_at, number_at, record_at, text_at, texts_at, value_at
from hardwon.agents.opencode.slash_commands import typed
from hardwon.agents.opencode.stores import Message
from hardwon.agents.patches import patch_call

_KINDS: dict[str, ToolKind] = {
    "bash": "command",
    **dict.fromkeys(("edit", "multiedit", "write"), "edit"),
    **dict.fromkeys(("webfetch", "websearch"), "web"),
    "read": "read",
}
_REFUSALS = ("The user rejected", "The user dismissed", "The user has specified a rule", "Tool execution aborted")
_FEEDBACK = "with the following feedback:"
# Our plugin adds its context to the end of a tool's output, in this tag.
_CONTEXT_OPENING = "\n\n<hook_context>\n"
_TASK_WRAPPING = re.compile(r"\Atask_id: .*|</?task(?:_result| [^<>\n]{0,200})?>|<task_metadata>[^<]*</task_metadata>")


def has_ended(part: Record) -> bool:
    if part.get("type") == "tool":
        return text_at(part, "state", "status") not in ("pending", "running")
    return "time" not in part or value_at(part, "time", "end") is not None


def words_of(parts: list[Record]) -> str:
    """The text of these parts, without the synthetic ones: file contents, reminders and plugins' text."""
    own = (part for part in parts if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored")))
    return "\n\n".join(text_at(part, "text") for part in own).strip()


def human_words(parts: list[Record], templates: Sequence[str]) -> str:
    """What the person typed of a message in the user's role."""
    words = typed(words_of(parts), templates)
    # `opencode run` puts an argument that has spaces in quotes.
    if re.fullmatch(r'"(?:[^"\\]|\\.)*+"', words, re.DOTALL):
        return words[1:-1].replace('\\"', '"')
    return words


def events_of(at: At, message: Message, parts: list[Record], templates: Sequence[str]) -> Iterator[Event]:
    if message.info.get("role") == "user":
        if words := human_words(parts, templates):
            yield Prompt(at, words)
        for part in parts:
            if part.get("synthetic") and text_at(part, "text").startswith("<hardwon"):
                yield Shown(at, text_at(part, "text"))
    elif message.info.get("summary") is not True:
        for part in parts:
            if part.get("type") == "tool" and has_ended(part):
                yield from _tool_events(at, part)
            elif words := words_of([part]):
                yield Reply(at, words)


def _tool_events(at: At, part: Record) -> Iterator[Event]:
    call, name, state = text_at(part, "callID"), text_at(part, "tool"), record_at(part, "state")
    given, error = record_at(state, "input"), text_at(state, "error").removeprefix("Error: ")
    report = _TASK_WRAPPING.sub("", text_at(state, "output")).strip() if name == "task" else ""
    if report:
        yield Report(at, report, text_at(given, "description"), text_at(given, "subagent_type"))
        return
    if name in ("apply_patch", "patch"):
        yield patch_call(at, call, text_at(given, "patchText"))
    else:
        files = tuple(filter(None, [text_at(given, "filePath")]))
        old, new = text_at(given, "oldString"), text_at(given, "newString") or text_at(given, "content")
        yield Called(at, call, _KINDS.get(name, "other"), name, text_at(given, "command"), files, old, new)
    if error.startswith(_REFUSALS):
        yield Returned(at, call, "refused")
        if reason := error.partition(_FEEDBACK)[2].strip():
            yield Prompt(At(at.session, f"{at.id} {call}", at.time, at.cwd), reason)
        return
    failed = state.get("status") == "error" or bool(number_at(state, "metadata", "exit"))
    output, _, context = text_at(state, "output").partition(_CONTEXT_OPENING)
    yield Returned(at, call, "failed" if failed else "ok", output or error)
    if context:
        yield Shown(at, context)
    if name == "question":
        asked = zip(list_at(given, "questions"), list_at(state, "metadata", "answers"), strict=False)
        for place, (question, answer) in enumerate(asked):
            if words := ", ".join(texts_at(answer)):
                own = At(at.session, f"{at.id} {call} {place}", at.time, at.cwd)
                yield Prompt(own, words, text_at(question, "question"))
