"""Finding and reading Copilot CLI's event logs."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from hardwon.agents.copilot.to_events import Reading
from hardwon.agents.events import Cursor, Event, Folders, Transcript
from hardwon.agents.json_fields import decode_record, string_in
from hardwon.agents.records import head_of, modified_at, note_if_closed, read_lines, transcripts_at, user_home

AGENT = "copilot"

_OWN = re.compile(r'"type"\s*:\s*"(?:session\.start|user\.message|assistant\.message)"')
_CWD = re.compile(r"""^cwd: *["']?(.*[^"'\s])""", re.MULTILINE)


def home(env: Mapping[str, str]) -> Path:
    return Path(env["COPILOT_HOME"]) if env.get("COPILOT_HOME") else user_home(env) / ".copilot"


def find(env: Mapping[str, str], folders: Folders) -> Iterator[Transcript]:
    state = home(env) / "session-state"
    note_if_closed(state, folders)
    logs = sorted([*state.glob("*/events.jsonl"), *state.glob("*.jsonl")])
    for path in logs:
        try:
            origin = _origin_of(path)
        except FileNotFoundError:
            continue
        except OSError as error:
            folders.note_unreadable(path, str(error.strerror))
            continue
        if folders.hold_session(path, *origin):
            yield from transcripts_at(AGENT, [path])


def recognise(path: Path, head: str) -> Iterator[Transcript]:
    """The file as a transcript if it is Copilot CLI's.

    VS Code writes the same records, and names itself in the first.
    """
    if _OWN.search(head) and not is_vscodes(head):
        yield from transcripts_at(AGENT, [path])


def is_vscodes(head: str) -> bool:
    return bool(string_in(head.lstrip().partition("\n")[0], "vscodeVersion"))


def read(transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
    path = transcript.path
    reading = Reading(path.parent.name if path.stem == "events" else path.stem, modified_at(path), cursor.state)
    return read_lines(path, cursor, decode_record, reading.events_of)


def _origin_of(path: Path) -> tuple[str, str, str]:
    """The folder, remote and commit at which the session began. Each is empty if it is not recorded."""
    start = head_of(path, 8 * 1024).partition("\n")[0]
    cwd, remote = string_in(start, "cwd"), string_in(start, "repository")
    if not cwd:
        with suppress(OSError):
            cwd = next(iter(_CWD.findall(head_of(path.with_name("workspace.yaml"), 8 * 1024))), "")
    if remote:
        remote = f"https://{string_in(start, 'repositoryHost') or 'github.com'}/{remote}"
    return cwd, remote, string_in(start, "headCommit")
