"""Turning Gemini CLI's messages into events. A message is saved again, whole, each time that it grows."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from hardwon.agents.events import At, Called, Event, Prompt, Reply, Report, Returned, Rewound, Shown, ToolKind
from hardwon.agents.gemini.words import hook_texts, human_words, report_in, shell_result, without_hooks
from hardwon.agents.hook_calls import without_command_name
from hardwon.agents.json_fields import Record, first_sentence, list_at, record_at, text_at, texts_at
from hardwon.agents.records import time_of

_KINDS: dict[str, ToolKind] = {
    "run_shell_command": "command",
    "replace": "edit",
    "write_file": "edit",
    "read_file": "read",
    "web_fetch": "web",
    "google_web_search": "web",
}
_DELEGATING = ("invoke_agent", "delegate_to_agent", "codebase_investigator")
_ENDED = ("success", "error", "cancelled")
_AFTER_SUMMARY = "Got it. Thanks for the "
_MOST_SEEN = 200


class Reading:
    """One pass over a chat. In its state, `seen` holds how much of each recent message and call has been reported."""

    def __init__(self, name: str, cwd: str | None, time: datetime, state: dict[str, Any]) -> None:
        self._name, self._cwd, self._time, self._state = name, cwd, time, state

    def begin(self, header: Record) -> None:
        self._state.setdefault("session", text_at(header, "sessionId") or self._name)
        self._state.setdefault("subagent", header.get("kind") == "subagent")
        self._time = time_of(header.get("startTime") or header.get("start_time"), self._time)

    def is_past(self, message: Record) -> bool:
        """Whether a message that comes in a copy of the whole history is from before what has been read."""
        latest = self._state.get("latest")
        return latest is not None and time_of(message.get("timestamp"), self._time).timestamp() <= latest

    def events_of(self, name: str, message: Record) -> Iterator[Event]:
        # A subagent's answer is in its parent's chat.
        if self._state.get("subagent"):
            return
        self._time = time_of(message.get("timestamp") or message.get("ts"), self._time)
        self._state["latest"] = max(self._state.get("latest", 0), self._time.timestamp())
        at = At(self._state.get("session", self._name), name, self._time, self._cwd)
        role = text_at(message, "type") or text_at(message, "role")
        texts = texts_at(message, "content") or texts_at(message, "parts")
        if target := text_at(message, "$rewindTo"):
            yield Rewound(at, target)
        elif role == "user" and self._news(name, "said"):
            yield from (Shown(at, shown) for text in texts for shown in hook_texts(text))
            typed = human_words("\n".join(texts_at(message, "displayContent") or texts))
            if words := without_command_name(typed):
                yield Prompt(at, words)
        elif role in ("gemini", "model"):
            text = self._news(name, "".join(texts)).strip()
            if text and not text.startswith(_AFTER_SUMMARY):
                yield Reply(at, text)
            for place, tool in enumerate(list_at(message, "toolCalls")):
                call = text_at(tool, "id") or f"{name} {place}"
                if text_at(tool, "status") in _ENDED and self._news(f"call {call}", "ended"):
                    yield from _tool_events(at, call, tool)

    def _news(self, name: str, text: str) -> str:
        """The part of a message's text that has not been reported yet. All of it then counts as reported."""
        seen: dict[str, int] = self._state.setdefault("seen", {})
        told = seen.get(name, 0)
        seen[name] = max(told, len(text))
        if len(seen) > _MOST_SEEN:
            del seen[next(iter(seen))]
        return text[told:]


def _tool_events(at: At, call: str, tool: Record) -> Iterator[Event]:
    name, given, status = text_at(tool, "name"), record_at(tool, "args"), text_at(tool, "status")
    responses = [record_at(part, "functionResponse", "response") for part in list_at(tool, "result")]
    output = "\n".join(text_at(response, "output") or text_at(response, "error") for response in responses)
    if name in _DELEGATING:
        task = first_sentence(text_at(given, "prompt") or text_at(given, "objective"))
        if report := report_in(output):
            yield Report(at, report, task, text_at(given, "agent_name") or name)
    else:
        kind = _KINDS.get(name, "other")
        files = tuple(filter(None, [text_at(given, "file_path") or text_at(given, "absolute_path")]))
        old, new = text_at(given, "old_string"), text_at(given, "new_string") or text_at(given, "content")
        failed, said = shell_result(output) if kind == "command" else (False, without_hooks(output))
        failed |= status == "error"
        yield Called(at, call, kind, name, text_at(given, "command"), files, old, new)
        if status == "cancelled":
            yield Returned(at, call, "refused", said)
        else:
            yield Returned(at, call, "failed" if failed else "ok", said)
    yield from (Shown(at, shown) for shown in hook_texts(output))
