"""Finding and reading OpenCode's sessions."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from hardwon.agents.events import At, Cursor, Event, Folders, Report, Transcript
from hardwon.agents.json_fields import Record, number_at, string_in, text_at, value_at
from hardwon.agents.opencode import slash_commands, stores, to_events
from hardwon.agents.opencode.stores import Message
from hardwon.agents.records import head_of, modified_at, time_of, transcripts_at, user_home
from hardwon.errors import BadInput

AGENT = "opencode"

_EXPORT = re.compile(r'"info"\s*:\s*\{[^{}]{0,2000}"(?:projectID|sessionID|id"\s*:\s*"ses_\w*)"')
_SESSION_FILE = re.compile(r'"projectID"\s*:')
_SUBAGENT_TITLE = re.compile(r"(.*) \(@([\w-]+) subagent\)")
_BATCH_MESSAGES = 200


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_DATA_HOME") or user_home(env) / ".local/share") / "opencode"


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    """The project's sessions, from the databases if there are any. They took over those of the older tree of files."""
    databases = _databases(env)
    for path in databases:
        try:
            listed = stores.sessions_in(path)
        except BadInput:
            folders.note_unreadable(path, "it is damaged, or not a store of OpenCode")
            continue
        except OSError as error:
            folders.note_unreadable(path, str(error.strerror))
            continue
        held = set(filter(folders.hold, {session.directory for session in listed}))
        yield from (Transcript(AGENT, path, one.stamp, one.id) for one in listed if one.directory in held)
    if databases:
        return
    for path in sorted(home(env).glob("storage/session/*/*.json")):
        with suppress(OSError):
            if folders.hold(string_in(head_of(path), "directory")):
                yield from transcripts_at(AGENT, [path])


def _databases(env: Mapping[str, str]) -> list[Path]:
    """OpenCode's databases: one for each release channel, and the one that `OPENCODE_DB` names."""
    paths = sorted(home(env).glob("opencode*.db"))
    if env.get("OPENCODE_DB"):
        paths.append(home(env) / env["OPENCODE_DB"])
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    if head.startswith("SQLite format 3\0"):
        sessions = stores.sessions_in(path) if stores.is_store(path) else []
        yield from (Transcript(AGENT, path, session.stamp, session.id) for session in sessions)
    elif _EXPORT.search(head) or (path.parent.parent.name == "session" and _SESSION_FILE.search(head)):
        yield from transcripts_at(AGENT, [path])


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    path = transcript.path
    if transcript.part:
        with stores.opened(path) as database:
            session, names = stores.stored_session(database, transcript.part)
            yield from _read(session, names, lambda place: stores.stored_message(database, names[place]), cursor, path)
        return
    session, messages = stores.saved_session(path)
    session = {"id": path.stem, **session}
    if parent := text_at(session, "parentID"):
        cursor.known = len(messages)
        if not any(other.stem == parent for other in path.parent.iterdir()):
            yield list(_own_report(session, messages, cursor, modified_at(path)))
        return
    yield from _read(session, [one.id for one in messages], messages.__getitem__, cursor, path, live=False)


def _at(session: Record, message: Message, time: datetime) -> At:
    created = time_of(value_at(message.info, "time", "created"), time)
    return At(text_at(session, "id"), message.id, created, text_at(session, "directory") or None)


def _read(
    session: Record,
    names: Sequence[str],
    message_at: Callable[[int], Message],
    cursor: Cursor,
    path: Path,
    live: bool = True,
) -> Iterator[list[Event]]:
    """Read a session's messages from the cursor on. The cursor stands in a message, after the parts that have ended."""
    state, time = cursor.state, modified_at(path)
    templates = slash_commands.templates_for(text_at(session, "directory"), path)
    if state and (state["place"] >= len(names) or names[state["place"]] != state["message"]):
        cursor.restart()
    events: list[Event] = []
    for place in range(state.get("place", 0), len(names)):
        message = message_at(place)
        again = state.get("place") == place
        done = state["parts"] if again else 0
        ready = message.parts[done:]
        writing = live and _is_open(message) and not _has_successor(place, names, message_at)
        if writing:
            ready = list(takewhile(to_events.has_ended, ready))
        understood = message.info.get("role") in ("user", "assistant")
        if understood:
            events += to_events.events_of(_at(session, message, time), message, ready, templates)
        if understood and not again:
            cursor.known += 1
        elif not again:
            cursor.skipped += 1
        cursor.skipped += ready.count({})
        state.update(place=place, message=message.id, parts=done + len(ready))
        if writing:
            break
        if place % _BATCH_MESSAGES == _BATCH_MESSAGES - 1:
            yield events
            events = []
    yield events


def _is_open(message: Message) -> bool:
    return message.info.get("role") == "assistant" and value_at(message.info, "time", "completed") is None


def _has_successor(place: int, names: Sequence[str], message_at: Callable[[int], Message]) -> bool:
    """Whether a later answer follows, so that this one will never be finished. A queued prompt does not show that."""
    return any(message_at(later).info.get("role") == "assistant" for later in range(place + 1, len(names)))


def _own_report(session: Record, messages: list[Message], cursor: Cursor, time: datetime) -> Iterator[Event]:
    """A subagent's answer, for when its parent was not saved beside it."""
    last = messages[-1] if messages else None
    if not last or last.info.get("finish") != "stop" or cursor.state.get("reported") == last.id:
        return
    cursor.state["reported"] = last.id
    titled = _SUBAGENT_TITLE.fullmatch(text_at(session, "title")[:500])
    task, role = titled.groups() if titled else (text_at(session, "title"), text_at(last.info, "agent"))
    tokens = number_at(last.info, "tokens", "total") or 0
    yield Report(_at(session, last, time), to_events.words_of(last.parts), task, role, tokens)
