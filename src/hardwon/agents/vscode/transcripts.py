"""Finding and reading the transcripts of VS Code's chat, which have Copilot CLI's records."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents import editors
from hardwon.agents.copilot.to_events import Reading
from hardwon.agents.copilot.transcripts import is_vscodes
from hardwon.agents.events import Cursor, Event, Folders, Transcript
from hardwon.agents.json_fields import decode_record
from hardwon.agents.records import files_under, modified_at, read_lines, transcripts_at

AGENT = "vscode"

_IN_WORKSPACE = "GitHub.copilot-chat/transcripts"


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    for user in editors.user_folders(env, "Code", "Code - Insiders"):
        for workspace in editors.workspaces_of(user, folders):
            yield from transcripts_at(AGENT, files_under(workspace / _IN_WORKSPACE, "*.jsonl", folders))


def folder_of(transcript: Path) -> Path | None:
    """The folder that a transcript is of. It does not record that, but the storage that it lies in does."""
    return editors.folder_of(transcript.parent.parent.parent)


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    if is_vscodes(head) or path.parent.match(_IN_WORKSPACE):
        yield from transcripts_at(AGENT, [path])


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    path, folder = transcript.path, folder_of(transcript.path)
    reading = Reading(path.stem, modified_at(path), cursor.state, str(folder) if folder else None)
    return read_lines(path, cursor, decode_record, reading.events_of)
