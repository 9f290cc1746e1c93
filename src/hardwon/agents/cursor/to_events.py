"""Turning the records of Cursor's transcripts into events. They have no ids, and seldom a time or a tool's result."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any

from hardwon.agents.events import At, Called, Event, Prompt, Reply, Returned, ToolKind
from hardwon.agents.json_fields import Record, list_at, record_at, text_at, value_at
from hardwon.agents.patches import patch_call
from hardwon.agents.records import time_of

_KINDS: dict[str, ToolKind] = {
    **dict.fromkeys(("Shell", "Bash"), "command"),
    **dict.fromkeys(("Write", "StrReplace", "Edit"), "edit"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
    **dict.fromkeys(("Read", "ReadFile"), "read"),
}
_OPENING, _CLOSING = "<user_query>", "</user_query>"
_MACHINE_OPENING = re.compile(r"<[a-z]+(?:_[a-z]+)+[ >]|<(?:timestamp|rules)>")
# What stands in a reply for the model's hidden reasoning.
_HIDDEN = re.compile(r"^\[REDACTED\]$", re.MULTILINE)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# As in "Sunday, Jul 26, 2026, 1:06 PM (UTC+5:30)".
_TIMESTAMP = re.compile(
    r"<timestamp>\w+, (?P<month>\w{3})\w* (?P<day>\d\d?), (?P<year>\d{4}),"
    r" (?P<hour>\d\d?):(?P<minute>\d\d)\s(?P<half>[AP]M)"
    r" \(UTC(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::(?P<minutes>\d\d))?)?\)"
)


def human_words(text: str) -> str:
    """What the person typed, which Cursor puts in a tag after the files, rules and reminders that it attaches."""
    start, end = text.find(_OPENING), text.rfind(_CLOSING)
    if 0 <= start < end:
        return text[start + len(_OPENING) : end].strip()
    return "" if _MACHINE_OPENING.match(text.lstrip()) else text.strip()


def blocks_of(record: Record) -> list[Record]:
    content = value_at(record, "message", "content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [record_at(block) for block in list_at(content)]


def text_of(record: Record) -> str:
    texts = (text_at(block, "text") for block in blocks_of(record) if block.get("type") == "text")
    return _HIDDEN.sub("", "\n\n".join(texts)).strip()


def tool_uses(record: Record) -> list[Record]:
    return [block for block in blocks_of(record) if block.get("type") in ("tool_use", "tool_call")]


def time_in(text: str) -> datetime | None:
    if found := _TIMESTAMP.search(text):
        hour = int(found["hour"]) % 12 + (12 if found["half"] == "PM" else 0)
        offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
        with suppress(ValueError):
            zone = timezone(-offset if found["sign"] == "-" else offset)
            month = _MONTHS.index(found["month"]) + 1
            return datetime(int(found["year"]), month, int(found["day"]), hour, int(found["minute"]), tzinfo=zone)
    return None


def turn_id(state: dict[str, Any], *, begins: bool) -> str:
    """The number of the current prompt, counted in `state`, which stands for the ids of a turn's records.

    A chat has the same numbers in its transcript and in the editor's database, so one read from both is kept once.
    """
    if begins:
        state["prompts"] = state.get("prompts", 0) + 1
    return str(state.get("prompts", 0))


class Reading:
    """One pass over a transcript. A record's time is that of the last prompt that had one, or else the file's."""

    def __init__(self, session: str, modified: datetime, state: dict[str, Any]) -> None:
        self._session, self._modified, self._state = session, modified, state

    def events_of(self, record: Record) -> list[Event] | None:
        role, text, state = text_at(record, "role"), text_of(record), self._state
        if role not in ("user", "assistant"):
            return [] if record.get("type") == "turn_ended" else None
        state["records"] = state.get("records", 0) + 1
        said_at = time_in(text) if role == "user" else None
        if said_at:
            state["time"] = said_at.isoformat()
        words = human_words(text) if role == "user" else ""
        at = At(self._session, turn_id(state, begins=bool(words)), time_of(state.get("time"), self._modified))
        if role == "user":
            return [Prompt(at, words)] if words else []
        events: list[Event] = [Reply(at, text)] if text else []
        for place, use in enumerate(tool_uses(record)):
            events += _tool_events(at, f"{state['records']}.{place}", use)
        return events


def _tool_events(at: At, call: str, use: Record) -> Iterator[Event]:
    """The events of a tool call. No result is recorded: an edit is taken to have been made, but not a command."""
    name, given = text_at(use, "name"), record_at(use, "input")
    if name == "ApplyPatch":
        called = patch_call(at, call, text_at(use, "input") or text_at(given, "patch"))
    else:
        files = tuple(filter(None, [text_at(given, "path") or text_at(given, "file_path")]))
        old, new = text_at(given, "old_string"), text_at(given, "new_string") or text_at(given, "contents")
        called = Called(at, call, _KINDS.get(name, "other"), name, text_at(given, "command"), files, old, new)
    yield called
    if called.kind == "edit":
        yield Returned(at, call, "ok")
