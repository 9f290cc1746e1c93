"""The chats in the database of Cursor's editor. It calls a chat a composer, and a message a bubble."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from hardwon.agents import editors
from hardwon.agents.cursor.to_events import turn_id
from hardwon.agents.events import At, Called, Cursor, Event, Folders, Prompt, Reply, Transcript
from hardwon.agents.json_fields import Record, list_at, number_at, record_at, text_at
from hardwon.agents.records import modified_at, read_only, time_of
from hardwon.errors import BadInput

_OWNER = "Cursor"
_PERSON = 1
_BATCH_BUBBLES = 200
# The database runs to gigabytes, so keys are asked for by range, and SQLite picks the fields out.
_CHATS = """
    SELECT substr(key, length('composerData:') + 1),
        json_extract(chat, '$.workspaceIdentifier.uri.fsPath'),
        json_extract(chat, '$.lastUpdatedAt', '$.status') || length(chat)
    FROM (
        SELECT key, CAST(value AS TEXT) AS chat FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'
    )
    WHERE json_valid(chat)"""
_BUBBLES = "FROM (SELECT key, CAST(value AS TEXT) AS bubble FROM cursorDiskKV WHERE key > ? AND key < ? LIMIT ?)"


def find(agent: str, env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    for user in editors.user_folders(env, "Cursor"):
        path = user / "globalStorage/state.vscdb"
        try:
            if path.is_file():
                yield from _of_project(agent, path, user, folders)
        except BadInput:
            folders.note_unreadable(path, "it is damaged, or not a database of Cursor")
        except OSError as error:
            folders.note_unreadable(path, str(error.strerror))


def _of_project(agent: str, path: Path, user: Path, folders: Folders) -> list[Transcript]:
    """The project's chats. Versions note a chat's folder on the chat, in the workspace's list, or on its bubbles."""
    listed = {chat for workspace in editors.workspaces_of(user, folders) for chat in _listed_in(workspace)}
    with read_only(path, _OWNER) as database:
        return [
            Transcript(agent, path, str(stamp), chat)
            for chat, folder, stamp in _chats(database)
            if chat in listed or folders.hold(text_at(folder) or _folder_on_bubbles(database, chat))
        ]


def every_chat(agent: str, path: Path) -> list[Transcript]:
    """Every chat in a database, or none if it is not Cursor's."""
    with read_only(path, _OWNER) as database:
        return [Transcript(agent, path, str(stamp), chat) for chat, _, stamp in _chats(database)]


def _chats(database: sqlite3.Connection) -> list[tuple[str, object, object]]:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'cursorDiskKV'").fetchone():
        return []
    return database.execute(_CHATS).fetchall()


def _listed_in(workspace: Path) -> list[str]:
    with suppress(BadInput, OSError), read_only(workspace / "state.vscdb", _OWNER) as database:
        chats = list_at(_value(database, "ItemTable", "composer.composerData"), "allComposers")
        return [text_at(chat, "composerId") for chat in chats]
    return []


def _bubble_range(chat: str) -> list[str]:
    return [f"bubbleId:{chat}:", f"bubbleId:{chat};"]


def _folder_on_bubbles(database: sqlite3.Connection, chat: str) -> str:
    query = f"SELECT max(json_extract(bubble, '$.workspaceProjectDir')) {_BUBBLES} WHERE json_valid(bubble)"
    return text_at(database.execute(query, [*_bubble_range(chat), 8]).fetchone()[0])


def _value(database: sqlite3.Connection, table: str, key: str) -> Record:
    row = database.execute(f"SELECT CAST(value AS TEXT) FROM {table} WHERE key = ?", [key]).fetchone()
    return record_at(row[0]) if row else {}


def _bubble_names(database: sqlite3.Connection, chat: str, record: Record) -> list[str]:
    """The ids of a chat's bubbles, in the order in which the chat lists them, or else by their times."""
    if headers := list_at(record, "fullConversationHeadersOnly"):
        return [text_at(header, "bubbleId") for header in headers]
    time = "coalesce(json_extract(bubble, '$.timestamp'), json_extract(bubble, '$.createdAt'))"
    query = f"SELECT key {_BUBBLES} WHERE json_valid(bubble) ORDER BY {time}, key"
    return [key.rpartition(":")[2] for (key,) in database.execute(query, [*_bubble_range(chat), -1])]


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    """Read a chat's new bubbles. Going back to an earlier message replaces those after it, and restarts the cursor."""
    chat, state = transcript.part, cursor.state
    with read_only(transcript.path, _OWNER) as database:
        record = _value(database, "cursorDiskKV", f"composerData:{chat}")
        names = _bubble_names(database, chat, record)
        if state and names[state["done"] - 1 : state["done"]] != [state["last"]]:
            cursor.restart()
        if record.get("status") == "generating":
            names = names[:-1]
        time = time_of(record.get("createdAt"), modified_at(transcript.path))
        events: list[Event] = []
        for place in range(state.get("done", 0), len(names)):
            bubble = _value(database, "cursorDiskKV", f"bubbleId:{chat}:{names[place]}")
            time = time_of(bubble.get("createdAt") or bubble.get("timestamp"), time)
            events += _events_of(chat, time, bubble, state)
            if "type" in bubble:
                cursor.known += 1
            else:
                cursor.skipped += 1
            state.update(done=place + 1, last=names[place])
            if state["done"] % _BATCH_BUBBLES == 0:
                yield events
                events = []
        yield events


def _events_of(chat: str, time: datetime, bubble: Record, state: dict[str, Any]) -> Iterator[Event]:
    text = (text_at(bubble, "text") or text_at(bubble, "rawText")).strip()
    is_prompt = bool(text) and number_at(bubble, "type") == _PERSON
    at = At(chat, turn_id(state, begins=is_prompt), time)
    if is_prompt:
        yield Prompt(at, text)
    elif text:
        yield Reply(at, text)
    if tool := text_at(bubble, "toolFormerData", "name"):
        yield Called(at, text_at(bubble, "bubbleId"), "other", tool)
