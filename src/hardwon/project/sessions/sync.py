"""Catching up on sessions, commits and memory notes. Reading and redacting happen outside the transactions."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hardwon.agents.events import Folders, Transcript
from hardwon.agents.records import head_of
from hardwon.capture.sessions import captured, discovery
from hardwon.capture.sessions.parallel import readings
from hardwon.capture.sessions.reader import Stretch, address_of
from hardwon.capture.sessions.save import Tally, keep_stretches
from hardwon.checkout.anchors.record import with_anchors
from hardwon.model import Progress, no_progress
from hardwon.project.models import pipelines
from hardwon.project.sessions.sync_commits import capture_commits, capture_notes, narrate
from hardwon.project.workspace import Workspace
from hardwon.store.sessions import transcripts

# What one transaction stores, in characters: enough to spread its cost, and too little to hold up a prompt.
_TRANSACTION_WEIGHT = 50_000
# A command that a person waits for shares no interpreter with prompts, and takes larger steps.
_IN_PARALLEL = 8
_MOST_ROUNDS = 20


@dataclass(frozen=True)
class SyncReport:
    """What was new. `evidence` leaves findings out, `skipped` counts records, and `redacted` names rules."""

    sessions: int
    excerpts: int
    commits: int
    findings: int
    evidence: int
    skipped: int
    redacted: tuple[str, ...]
    problems: tuple[str, ...]


def sync(
    ws: Workspace, paths: Iterable[str | Path] = (), progress: Progress = no_progress, *, parallel: bool = False
) -> SyncReport:
    """Everything new of every agent, and of the transcripts in `paths`, whatever directory they record.

    With `parallel`, a large backlog is read by further processes. Those import the program's main module again.
    """
    tally = Tally()
    found = list(discovery.named((Path(path).expanduser().resolve() for path in paths), tally.problems))
    if ws.checkout:
        found += discovery.kept_by_agents(ws.env, Folders(ws.checkout.worktrees), tally.problems)
    _capture_sessions(ws, found, tally, progress, parallel)
    capture_commits(ws, tally, progress)
    capture_notes(ws, tally)
    return _finish(ws, tally)


def capture_transcript(ws: Workspace, agent_name: str, path: Path, finished: bool = False) -> SyncReport:
    """What a hook says has grown, with any new commits. A transcript that is not on disk yet is no error."""
    tally, reader = Tally(), discovery.readers().get(agent_name)
    found = list(reader.recognise(path.resolve(), head_of(path))) if reader and path.is_file() else []
    _capture_sessions(ws, found, tally, no_progress)
    if finished and found:
        with ws.db.write() as tx:
            tally.sessions |= {session.id: session for session in captured.finish(tx, found[0])}
        capture_notes(ws, tally)
    capture_commits(ws, tally, no_progress)
    return _finish(ws, tally)


def turn_off(ws: Workspace, session_id: str) -> None:
    """Keep nothing more of this session, now or in any later sync."""
    with ws.db.read() as tx:
        known = transcripts.sessions_by_id(tx, [session_id]).get(session_id)
    if session_id and not (known and known.off):
        with ws.db.write() as tx:
            captured.turn_off(tx, session_id)


def unreadable(ws: Workspace) -> list[str]:
    """For each transcript that is still there and cannot be read, or yields no messages: its path and why."""
    with ws.db.read() as tx:
        return [mark.problem for mark in transcripts.troubled(tx) if mark.problem and Path(mark.path).exists()]


def _capture_sessions(
    ws: Workspace, found: Sequence[Transcript], tally: Tally, progress: Progress, parallel: bool = False
) -> None:
    """What another process stored first is read again from where that one has got to."""
    worktrees = [str(root) for root in ws.checkout.worktrees] if ws.checkout else []
    waiting = {address_of(transcript): transcript for transcript in found}
    for _ in range(_MOST_ROUNDS):
        with ws.db.read() as tx:
            stamps = transcripts.stamps(tx, [path for path, _ in waiting])
            starts = captured.starts(tx, [one for address, one in waiting.items() if stamps.get(address) != one.stamp])
        with closing(readings(starts, ws.db.redactor, worktrees, parallel)) as each:
            most = _TRANSACTION_WEIGHT * (_IN_PARALLEL if parallel else 1)
            overtaken = _read(ws, each, len(starts), most, tally, progress)
        if not (waiting := {address_of(transcript): transcript for transcript in overtaken}):
            return


def _read(
    ws: Workspace, each: Iterable[Iterable[Stretch]], total: int, most: int, tally: Tally, progress: Progress
) -> set[Transcript]:
    held: list[Stretch] = []
    overtaken: set[Transcript] = set()
    weight = 0
    for done, reading in enumerate(each):
        for stretch in reading:
            progress("Reading sessions", done, total)
            held.append(stretch)
            if (weight := weight + stretch.harvest.weight) > most:
                overtaken |= _store(ws, held, tally)
                held, weight = [], 0
            if stretch.transcript in overtaken:
                break
    if held:
        overtaken |= _store(ws, held, tally)
    if total:
        progress("Reading sessions", total, total)
    return overtaken


def _store(ws: Workspace, held: Sequence[Stretch], tally: Tally) -> set[Transcript]:
    anchored = iter(with_anchors(ws.checkout, [draft for stretch in held for draft in stretch.harvest.drafts]))
    for stretch in held:
        stretch.harvest.drafts = [next(anchored) for _ in stretch.harvest.drafts]
    # A bookmark alone leaves the revision, and with it every cache, as it is.
    with ws.db.write() as tx:
        return {stretch.transcript for stretch in keep_stretches(tx, held, tally)}


def _finish(ws: Workspace, tally: Tally) -> SyncReport:
    if ws.settings.auto_narrative:
        narrate(ws, tally)
    if tally.sessions:
        pipelines.note_captured(ws, list(tally.sessions.values()))
    return SyncReport(
        sessions=len(tally.sessions),
        excerpts=len(tally.excerpts),
        commits=tally.commits,
        findings=len(tally.findings),
        evidence=len(tally.evidence),
        skipped=tally.skipped,
        redacted=tuple(sorted(tally.redacted)),
        problems=tuple(dict.fromkeys(tally.problems)),
    )
