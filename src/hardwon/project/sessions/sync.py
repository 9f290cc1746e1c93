"""Catching up on sessions, commits and memory notes. Reading and redacting happen outside the transactions."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from hardwon.agents.events import Folders, Transcript
from hardwon.agents.records import head_of
from hardwon.capture.clean_prose import plain
from hardwon.capture.sessions import captured, discovery
from hardwon.capture.sessions.handed_over import handed_over
from hardwon.capture.sessions.parallel import readings
from hardwon.capture.sessions.reader import Stretch, address_of, readers
from hardwon.capture.sessions.save import Tally, keep_stretches
from hardwon.capture.sessions.survey import Survey, is_newer
from hardwon.capture.sessions.territory import Share
from hardwon.checkout.anchors.record import with_anchors
from hardwon.checkout.repository import Checkout
from hardwon.model import Progress, no_progress
from hardwon.project import personal
from hardwon.project.models import pipelines
from hardwon.project.sessions import missed
from hardwon.project.sessions.sync_commits import capture_commits, capture_notes, narrate
from hardwon.project.sessions.sync_lessons import capture_lessons
from hardwon.project.workspace import Workspace
from hardwon.store import project_state
from hardwon.store.sessions import transcripts

# What one transaction stores, in characters: enough to spread its cost, and too little to hold up a prompt.
_TRANSACTION_WEIGHT = 50_000
# A command that a person waits for shares no interpreter with prompts, and takes larger steps.
_IN_PARALLEL = 8
_MOST_ROUNDS = 20
_CLOCK_SLACK_SECONDS = 2

# The project's part of each transcript; None for one that is the project's whole.
_Shares = Mapping[Transcript, Share | None]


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
    personal: int = 0


def sync(
    ws: Workspace, paths: Iterable[str | Path] = (), progress: Progress = no_progress, *, parallel: bool = False
) -> SyncReport:
    """Everything new of every agent, and of the transcripts in `paths`, whatever directory they record.

    With `parallel`, a large backlog is read by further processes. Those import the program's main module again.
    """
    tally = Tally()
    named = discovery.named((Path(path).expanduser().resolve() for path in paths), tally.problems)
    whole: _Shares = dict.fromkeys(named)
    if ws.checkout:
        _capture_with_agents_sessions(ws, ws.checkout, whole, tally, progress, parallel)
    else:
        _capture_sessions(ws, whole, tally, progress, parallel)
    tally.problems += missed.unreadable(ws)
    capture_commits(ws, tally, progress)
    capture_notes(ws, tally)
    capture_lessons(ws, tally, progress)
    return _finish(ws, tally)


def _capture_with_agents_sessions(
    ws: Workspace, checkout: Checkout, named: _Shares, tally: Tally, progress: Progress, parallel: bool
) -> None:
    """Read the named transcripts and those that the agents keep, and name the new ones that are passed over."""
    key = f"sessions surveyed in {plain(str(checkout.main_root))}"
    # By the files' clock, which may lag a little, and not by the workspace's.
    started = time.time() - _CLOCK_SLACK_SECONDS
    with ws.db.read() as tx:
        last_survey = datetime.fromtimestamp(project_state.get(tx, key, 0), UTC)
        survey = Survey.of(tx, checkout, last_survey)
    found = discovery.kept_by_agents(ws.env, survey, tally.problems)
    with ws.db.read() as tx:
        shares = survey.shares(tx, found)
    _capture_sessions(ws, {**shares, **named}, tally, progress, parallel)
    news = {path: reason for path, reason in survey.passed_over.items() if is_newer(path, last_survey)}
    tally.problems += missed.passed_over(ws, news)
    with ws.db.write() as tx:
        project_state.put(tx, key, started)


def capture_transcript(ws: Workspace, agent_name: str, path: Path, finished: bool = False) -> SyncReport:
    """What a hook says has grown, with any new commits. A transcript that is not on disk yet is no error."""
    reader = readers().get(agent_name)
    found = list(reader.recognise(path.resolve(), head_of(path))) if reader and path.is_file() else []
    return _capture_for_hook(ws, found, finished)


def capture_session(ws: Workspace, agent_name: str, session_id: str) -> SyncReport:
    """The same, for a hook that names its session but no transcript."""
    reader = readers().get(agent_name)
    kept = reader.find(ws.env, Folders(ws.checkout.worktrees)) if reader and ws.checkout else ()
    found = next(([one] for one in kept if one.name == session_id), [])
    return _capture_for_hook(ws, found, finished=False)


def _capture_for_hook(ws: Workspace, found: list[Transcript], finished: bool) -> SyncReport:
    tally = Tally()
    shares: _Shares = dict.fromkeys(found)
    if ws.checkout:
        with ws.db.read() as tx:
            shares = Survey.of(tx, ws.checkout).shares(tx, found, by_hook=True)
    _capture_sessions(ws, shares, tally, no_progress)
    if finished and found:
        with ws.db.write() as tx:
            tally.sessions |= {session.id: session for session in captured.finish(tx, found[0])}
        capture_notes(ws, tally)
    capture_commits(ws, tally, no_progress)
    capture_lessons(ws, tally, no_progress)
    return _finish(ws, tally)


def turn_off(ws: Workspace, session_id: str) -> None:
    """Keep nothing more of this session, now or in any later sync."""
    with ws.db.read() as tx:
        known = transcripts.sessions_by_id(tx, [session_id]).get(session_id)
    if session_id and not (known and known.off):
        with ws.db.write() as tx:
            captured.turn_off(tx, session_id)


def _capture_sessions(ws: Workspace, shares: _Shares, tally: Tally, progress: Progress, parallel: bool = False) -> None:
    """What another process stored first is read again from where that one has got to."""
    worktrees = [str(root) for root in ws.checkout.worktrees] if ws.checkout else []
    waiting = {address_of(transcript): transcript for transcript in shares}
    for _ in range(_MOST_ROUNDS):
        with ws.db.read() as tx:
            stamps = transcripts.stamps(tx, [path for path, _ in waiting])
            starts = captured.starts(tx, [one for address, one in waiting.items() if stamps.get(address) != one.stamp])
            starts = [
                replace(start, share=shares[start.transcript], shown=handed_over(tx, start.transcript))
                for start in starts
            ]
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
        overtaken = keep_stretches(tx, held, tally)
        # Before the bookmarks are committed, so that a crash reads these rules again instead of losing them.
        tally.personal |= personal.keep_overheard(ws, tally.personal_drafts)
        tally.personal_drafts.clear()
    return {stretch.transcript for stretch in overtaken}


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
        personal=len(tally.personal),
    )
