"""Finding and reading Codex's rollouts."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from hardwon.agents.codex.to_events import CWD, Reading
from hardwon.agents.events import Cursor, Event, Folders, Transcript
from hardwon.agents.json_fields import decode_record, string_in
from hardwon.agents.records import head_of, modified_at, read_lines, transcripts_at, user_home

AGENT = "codex"

_OWN_TYPE = re.compile(r'"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context|world_state)"')
_OLDEST = re.compile(r'^\{"record_type"\s*:\s*"state"', re.MULTILINE)


def home(env: Mapping[str, str]) -> Path:
    return Path(env["CODEX_HOME"]) if env.get("CODEX_HOME") else user_home(env) / ".codex"


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    held: dict[str, bool] = {}
    for folder in ("sessions", "archived_sessions"):
        for path in sorted((home(env) / folder).rglob("rollout-*.jsonl")):
            if (cwd := _cwd_of(path)) not in held:
                held[cwd] = folders.hold(cwd)
            if held[cwd]:
                yield from transcripts_at(AGENT, [path])


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    wrapped = _OWN_TYPE.search(head) and '"payload"' in head
    if wrapped or _OLDEST.search(head) or path.match("rollout-*.jsonl"):
        yield from transcripts_at(AGENT, [path])


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    path = transcript.path
    reading = Reading(path.stem, modified_at(path), cursor.state, lambda session: _is_beside(path, session))
    return read_lines(path, cursor, decode_record, reading.events_of)


def _is_beside(path: Path, session: str) -> bool:
    """Whether a session's rollout is in the same folder, or in that of another day."""
    if not re.fullmatch(r"[\w-]{1,100}", session):
        return False
    name = f"*{session}.jsonl"
    dated = len(path.parents) > 4 and all(folder.name.isdigit() for folder in path.parents[:3])
    return any(path.parent.glob(name)) or (dated and any(path.parents[3].glob(f"*/*/*/{name}")))


def _cwd_of(path: Path) -> str:
    with suppress(OSError):
        for size in (2 * 1024, 256 * 1024):
            head = head_of(path, size)
            if cwd := string_in(head, "cwd") or next(iter(CWD.findall(head)), ""):
                return cwd
    return ""
