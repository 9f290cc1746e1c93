"""Finding and reading Gemini CLI's chats: one JSON document in old versions, JSON Lines since."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from hardwon.agents.events import Cursor, Event, Folders, Transcript
from hardwon.agents.gemini.to_events import Reading
from hardwon.agents.json_fields import Record, decode_record, list_at, text_at
from hardwon.agents.records import document, head_of, modified_at, note_if_closed, read_lines, transcripts_at, user_home

AGENT = "gemini"

_OWN = re.compile(r'"projectHash"\s*:|"(?:type|role)"\s*:\s*"gemini"')
_DOCUMENT = re.compile(r'"(?:messages|history)"\s*:\s*\[')


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("GEMINI_CLI_HOME") or user_home(env)) / ".gemini"


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    """The project's chats. Gemini's folder for a project names its root in a file, or is named by a hash of it."""
    hashes = {hashlib.sha256(os.fsencode(root)).hexdigest() for root in folders.roots}
    # Under macOS's sandbox Gemini may not write to its own folder, and keeps its chats in the cache.
    sandboxed = home(env).parent / ".cache/.gemini"
    for base in (home(env), sandboxed):
        note_if_closed(base / "tmp", folders)
    for folder in sorted([*home(env).glob("tmp/*/"), *sandboxed.glob("tmp/*/")]):
        if folder.name in hashes or folders.hold(_root_of(folder)):
            note_if_closed(folder / "chats", folders)
            chats = (path for path in folder.glob("chats/session-*") if path.suffix in (".json", ".jsonl"))
            yield from transcripts_at(AGENT, sorted(chats))


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    if _OWN.search(head):
        yield from transcripts_at(AGENT, [path])


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    path = transcript.path
    reading = Reading(path.stem, _root_of(path.parent.parent), modified_at(path), cursor.state)
    head = head_of(path).strip()
    if head:
        whole = _DOCUMENT.search(head.partition('"$set"')[0].partition('"toolCalls"')[0]) or head[1:2] in "\r\n"
        yield from (_read_document if whole else _read_lines)(path, cursor, reading)


def _root_of(folder: Path) -> str | None:
    with suppress(OSError):
        return head_of(folder / ".project_root", 4096).strip() or None
    return None


def _is_message(record: object) -> bool:
    return bool(text_at(record, "type") or text_at(record, "role"))


def _read_lines(path: Path, cursor: Cursor, reading: Reading) -> Iterator[list[Event]]:
    latest: dict[str, Record] = {}

    def note(record: Record) -> list[Event] | None:
        if "$set" in record or "$patch" in record:
            history = filter(_is_message, list_at(record, "$set", "messages"))
            latest.update({text_at(one, "id"): one for one in history if not reading.is_past(one)})
        elif "$rewindTo" in record:
            latest[f"rewind {cursor.known}"] = record
        elif _is_message(record):
            latest[text_at(record, "id") or str(cursor.known)] = record
        elif "sessionId" in record:
            reading.begin(record)
        else:
            return None
        return []

    for _ in read_lines(path, cursor, decode_record, note):
        yield [event for name, message in latest.items() for event in reading.events_of(name, message)]
        latest.clear()


def _read_document(path: Path, cursor: Cursor, reading: Reading) -> Iterator[list[Event]]:
    chat = document(path, decode_record)
    messages = list_at(chat, "messages") or list_at(chat, "history")
    names = [text_at(message, "id") or str(place) for place, message in enumerate(messages)]
    count = cursor.state.get("count", 0)
    if count and _checksum(names[:count]) != cursor.state.get("ids"):
        cursor.restart()
        count = 0
    reading.begin(chat)
    # The last message that was read may have gained its tool calls since.
    fresh = list(zip(names, messages, strict=True))[max(0, count - 1) :]
    events = [event for name, one in fresh if _is_message(one) for event in reading.events_of(name, one)]
    cursor.known = sum(map(_is_message, messages))
    cursor.skipped = len(messages) - cursor.known
    if "messages" not in chat and "history" not in chat:
        cursor.skipped += 1
    cursor.state.update(count=len(names), ids=_checksum(names))
    yield events


def _checksum(names: list[str]) -> int:
    return zlib.crc32("\n".join(names).encode())
