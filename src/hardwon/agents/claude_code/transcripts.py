"""Finding and reading Claude Code's transcripts and memory notes."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from hardwon.agents.claude_code.record_fields import decode_record
from hardwon.agents.claude_code.to_events import Reading
from hardwon.agents.events import Cursor, Event, Folders, Transcript
from hardwon.agents.records import head_of, note_if_closed, read_lines, transcripts_at, user_home

AGENT = "claude-code"

_CWD = re.compile(r'"cwd"\s*:\s*("(?:[^"\\]|\\.){1,4096}")')
_SIDECHAIN = re.compile(r'"isSidechain"\s*:\s*(true|false)')
_OWN_KEY = re.compile(
    r'"(?:parentUuid|isSidechain|leafUuid)"\s*:|"type"\s*:\s*"(?:file-history-snapshot|queue-operation)"'
)
_MESSAGE = re.compile(r'"type"\s*:\s*"(?:user|assistant)".*"message"\s*:\s*\{|"message"\s*:\s*\{.*"type"\s*:\s*"user"')
# Claude Code shortens a longer folder name, and adds a hash.
_LONGEST_NAME = 200
_MOST_HELD_BATCHES = 16


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env["CLAUDE_CONFIG_DIR"]) if env.get("CLAUDE_CONFIG_DIR") else user_home(env) / ".claude"


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    """The project's sessions. Subagents' own files are left out, because their reports are in the session's."""
    names = tuple(map(_folder_name, folders.roots))
    for folder in _every_folder(env, folders):
        if folder.name.startswith(names):
            note_if_closed(folder, folders)
        for path in _sessions_in(folder):
            if cwd := _cwd_of(path):
                is_ours = folders.hold_session(path, cwd)
            else:
                # It may be unreadable or in a new format, and must be read for that to be noticed.
                is_ours = folder.name in names or (folder.name.startswith(names) and not os.access(path, os.R_OK))
            if is_ours:
                yield from transcripts_at(AGENT, [path])


def project_folders(env: Mapping[str, str], folders: Folders) -> Iterator[Path]:
    """Claude Code's folders for this project. Their names are lossy, so the sessions in them tell, if any are left."""
    names = tuple(map(_folder_name, folders.roots))
    for folder in _every_folder(env, folders):
        cwds = filter(None, map(_cwd_of, _sessions_in(folder)))
        first = next(cwds, None)
        if first is None:
            is_ours = folder.name in names
        else:
            is_ours = folders.hold(first) or (folder.name.startswith(names) and any(map(folders.hold, cwds)))
        if is_ours:
            yield folder


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    if _OWN_KEY.search(head) or any(_MESSAGE.search(line[:2000]) for line in head.splitlines()[:20]):
        yield from transcripts_at(AGENT, [path])


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    if _is_a_subagents(transcript.path):
        cursor.known = 1
        return
    reading = Reading(transcript.path, cursor.state)
    held: list[Event] = []
    batches = 0
    for events in read_lines(transcript.path, cursor, decode_record, reading.events_of):
        held += events
        batches += 1
        # The cursor holds no text, so it must not be saved between a queued message and its delivery.
        if not reading.has_queued or batches == _MOST_HELD_BATCHES:
            yield held
            held, batches = [], 0
    if batches:
        yield held


def _is_a_subagents(path: Path) -> bool:
    return path.name.startswith("agent-") and set(_SIDECHAIN.findall(head_of(path))) == {"true"}


def _folder_name(root: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(root))[:_LONGEST_NAME]


def _every_folder(env: Mapping[str, str], folders: Folders) -> list[Path]:
    projects = config_folder(env) / "projects"
    try:
        return sorted(folder for folder in projects.iterdir() if folder.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        folders.note_unreadable(projects, str(error.strerror))
        return []


def _sessions_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.jsonl") if not path.name.startswith("agent-"))


def _cwd_of(path: Path) -> str | None:
    """Where the session began. The first record that says so may follow a large pasted prompt."""
    with suppress(OSError, ValueError):
        for size in (8 * 1024, 8 * 1024 * 1024):
            if cwd := _CWD.search(head_of(path, size)):
                return str(json.loads(cwd[1]))
    return None
