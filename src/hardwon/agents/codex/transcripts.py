"""Finding and reading Codex's rollouts."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import compressed
from hardwon.agents.codex.to_events import CWD, Reading
from hardwon.agents.events import Cursor, Event, Folders, Transcript
from hardwon.agents.json_fields import decode_record, string_in
from hardwon.agents.records import files_under, head_of, modified_at, read_lines, transcripts_at, user_home

AGENT = "codex"

_OWN_TYPE = re.compile(r'"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context|world_state)"')
_OLDEST = re.compile(r'^\{"record_type"\s*:\s*"state"', re.MULTILINE)


def home(env: Mapping[str, str]) -> Path:
    return Path(env["CODEX_HOME"]) if env.get("CODEX_HOME") else user_home(env) / ".codex"


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    for folder in ("sessions", "archived_sessions"):
        for path in files_under(home(env) / folder, "rollout-*.jsonl*", folders):
            if not _is_rollout(path):
                continue
            try:
                origin = _origin_of(path)
            except FileNotFoundError:
                continue
            except OSError as error:
                folders.note_unreadable(path, str(error.strerror))
                continue
            if folders.hold_session(path, *origin):
                yield from transcripts_at(AGENT, [path])


def _is_rollout(path: Path) -> bool:
    """Whether a file is the one to read. While Codex packs or unpacks a rollout, the plain one of the two is whole."""
    if path.suffix == compressed.SUFFIX:
        return not path.with_suffix("").exists()
    return path.suffix == ".jsonl"


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    wrapped = _OWN_TYPE.search(head) and '"payload"' in head
    if wrapped or _OLDEST.search(head) or path.match("rollout-*.jsonl"):
        yield from transcripts_at(AGENT, [path])


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    path = transcript.path
    name = Path(path.name.removesuffix(compressed.SUFFIX)).stem
    reading = Reading(name, modified_at(path), cursor.state, lambda session: _is_beside(path, session))
    return read_lines(path, cursor, decode_record, reading.events_of)


def _is_beside(path: Path, session: str) -> bool:
    """Whether a session's rollout is in the same folder, or in that of another day."""
    if not re.fullmatch(r"[\w-]{1,100}", session):
        return False
    name = f"*{session}.jsonl*"
    dated = len(path.parents) > 4 and all(folder.name.isdigit() for folder in path.parents[:3])
    return any(path.parent.glob(name)) or (dated and any(path.parents[3].glob(f"*/*/*/{name}")))


def _origin_of(path: Path) -> tuple[str, str, str]:
    """The folder, remote and commit at which the session began. Each is empty if it is not recorded."""
    head = head_of(path, 64 * 1024)
    # The first record holds the model's instructions, and the remote comes after them.
    if "\n" not in head or not string_in(head, "cwd"):
        head = head_of(path, 1024 * 1024)
    first_record = head.lstrip().partition("\n")[0]
    cwd = string_in(head, "cwd") or next(iter(CWD.findall(head)), "")
    return cwd, string_in(first_record, "repository_url"), string_in(first_record, "commit_hash")
