"""The three places where OpenCode keeps a session: its database, an export, and an older tree of files."""

import re
import sqlite3
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from hardwon.agents.json_fields import Record, decode_record, list_at, record_at, text_at, value_at
from hardwon.agents.records import BROKEN, decoded, document, read_only
from hardwon.errors import BadInput
from hardwon.model import MAX_LINE_BYTES

_ID = re.compile(r"[\w-]{1,100}")


@dataclass(frozen=True)
class Message:
    """One message of a session. Its `info` is empty if that cannot be read, and so is a part."""

    id: str
    info: Record
    parts: list[Record]


@dataclass(frozen=True)
class Listed:
    id: str
    directory: str
    stamp: str


def opened(path: Path) -> AbstractContextManager[sqlite3.Connection]:
    return read_only(path, "OpenCode")


def is_store(path: Path) -> bool:
    with opened(path) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    return {"session", "message", "part"} <= tables


def sessions_in(path: Path) -> list[Listed]:
    """The sessions in a database, without subagents' sessions, whose answers are in their parents'."""
    query = """
        SELECT session.id, directory, session.time_updated, count(message.id), max(message.time_updated)
        FROM session LEFT JOIN message ON message.session_id = session.id
        WHERE parent_id IS NULL GROUP BY session.id ORDER BY session.time_created"""
    with opened(path) as database:
        return [Listed(str(name), str(folder), repr(times)) for name, folder, *times in database.execute(query)]


def stored_session(database: sqlite3.Connection, session: str) -> tuple[Record, list[str]]:
    """A session and the ids of its messages."""
    folders = database.execute("SELECT directory FROM session WHERE id = ?", [session]).fetchone()
    rows = database.execute("SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id", [session])
    return {"id": session, "directory": folders and folders[0]}, [str(name) for (name,) in rows]


def stored_message(database: sqlite3.Connection, name: str) -> Message:
    data = f"SELECT CASE WHEN length(data) <= {MAX_LINE_BYTES} THEN CAST(data AS BLOB) END"
    infos = database.execute(f"{data} FROM message WHERE id = ?", [name]).fetchall()
    parts = database.execute(f"{data} FROM part WHERE message_id = ? ORDER BY id", [name]).fetchall()
    return Message(name, _parsed(infos[0][0]) if infos else {}, [_parsed(part) for (part,) in parts])


def _parsed(data: bytes | None) -> Record:
    with suppress(*BROKEN):
        return decoded(data or b"", decode_record)
    return {}


def saved_session(path: Path) -> tuple[Record, list[Message]]:
    """A session and its messages, from an export or from the session's file in the older tree."""
    saved = document(path, decode_record)
    if "messages" not in saved:
        return saved, _messages_in_tree(path.parent.parent.parent, text_at(saved, "id"))
    return record_at(saved, "info"), [
        Message(
            text_at(message, "info", "id") or str(place),
            record_at(message, "info"),
            [record_at(part) for part in list_at(message, "parts")],
        )
        for place, message in enumerate(list_at(saved, "messages"))
    ]


def _files_in(folder: Path) -> list[Record]:
    found: list[Record] = []
    for path in sorted(folder.glob("*.json")):
        try:
            found.append(document(path, decode_record))
        except (BadInput, OSError):
            found.append({})
    return found


def _messages_in_tree(storage: Path, session: str) -> list[Message]:
    infos = _files_in(storage / "message" / session) if _ID.fullmatch(session) else []
    loose = _files_in(storage / "part")
    messages = []
    for info in sorted(infos, key=lambda info: str(value_at(info, "time", "created")).zfill(20)):
        name = text_at(info, "id")
        parts = _files_in(storage / "part" / name) if _ID.fullmatch(name) else []
        messages.append(Message(name, info, parts or [part for part in loose if part.get("messageID") == name]))
    return messages
