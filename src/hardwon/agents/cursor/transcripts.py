"""Finding and reading Cursor's transcripts, and the chats that its editor keeps only in its database."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from hardwon.agents.cursor import editor_chats, to_events
from hardwon.agents.events import At, Cursor, Event, Folders, Report, Transcript
from hardwon.agents.json_fields import Record, decode_record, first_sentence, record_at, text_at
from hardwon.agents.records import files_under, modified_at, read_lines, transcripts_at, user_home

AGENT = "cursor"

_OPENING = re.compile(r'\s*\{\s*"role"\s*:\s*"(?:user|assistant)"\s*,\s*"message"\s*:')


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CURSOR_CONFIG_DIR") or user_home(env) / ".cursor")


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    """The project's transcripts, and those of the editor's chats that have no transcript."""
    paths = []
    for project in sorted((home(env) / "projects").glob("*/")):
        if any(folders.hold(str(folder)) for root in folders.roots for folder in _named(project.name, root)):
            paths += files_under(project / "agent-transcripts", "*.jsonl", folders)
    yield from transcripts_at(AGENT, paths)
    read = {path.stem for path in paths}
    yield from (chat for chat in editor_chats.find(AGENT, env, folders) if chat.part not in read)


def _named(name: str, folder: Path) -> Iterator[Path]:
    """The folders, at or under this one, for which Cursor would keep sessions under `name`.

    A transcript does not record its folder, and the name cannot be read back: `shop-api` may be `shop/api`.
    """
    wanted, spelling = _squashed(name), _squashed(str(folder))
    if wanted == spelling:
        yield folder
    elif wanted.startswith(f"{spelling}-"):
        with suppress(OSError):
            for inner in folder.iterdir():
                if inner.is_dir() and not inner.is_symlink():
                    yield from _named(name, inner)


def _squashed(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    if head.startswith("SQLite format 3\0"):
        yield from editor_chats.every_chat(AGENT, path)
        return
    first = record_at(head.lstrip().partition("\n")[0])
    if _OPENING.match(head) or (text_at(first, "role") in ("user", "assistant") and record_at(first, "message")):
        yield from transcripts_at(AGENT, [path])


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    path = transcript.path
    if transcript.part:
        return editor_chats.read(transcript, cursor)
    if path.parent.name == "subagents":
        return _read_report(path, cursor)
    reading = to_events.Reading(path.stem, modified_at(path), cursor.state)
    return read_lines(path, cursor, decode_record, reading.events_of)


def _read_report(path: Path, cursor: Cursor) -> Iterator[list[Event]]:
    """A subagent's answer, which its parent's transcript lacks: its last record, if that uses no tool."""
    task, answer = "", ""

    def note(record: Record) -> list[Event]:
        nonlocal task, answer
        if record.get("role") == "user":
            task, answer = task or to_events.human_words(to_events.text_of(record)), ""
        elif record.get("role") == "assistant":
            answer = "" if to_events.tool_uses(record) else to_events.text_of(record)
        return []

    # The task is at the file's start, and a cursor may hold no text, so the whole file is read each time.
    whole = Cursor()
    for _ in read_lines(path, whole, decode_record, note):
        pass
    cursor.known, cursor.skipped = whole.known, whole.skipped
    if answer and not cursor.state.get("reported"):
        cursor.state["reported"] = True
        yield [Report(At(path.parent.parent.name, path.stem, modified_at(path)), answer, first_sentence(task))]
