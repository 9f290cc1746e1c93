"""Working through the pending session logs: all of them when a person asks, and only live ones in the background."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from hardwon.errors import BadInput, Unavailable
from hardwon.llm import backends, ledger
from hardwon.llm.calls import NoCall
from hardwon.logbook import log_failure
from hardwon.model import Progress, no_progress
from hardwon.pipelines import prompts, proposal, session_logs
from hardwon.pipelines.model_call import WorkFailed
from hardwon.pipelines.proposal import Slice
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site
from hardwon.store import project_state
from hardwon.store.sessions.bookmarks import Session

PROMPT = "proposal-extract"

_LIVE = "live sessions"
_LIVE_WITHIN = timedelta(hours=6)
_WATCHED_FOR = timedelta(days=7)
# Shorter than the time for which the worker goes on looking after a project's last hook.
_QUIET = timedelta(minutes=10)
# More sessions than this at once is a catch-up, and more slices than this a backlog: a person sees the estimate first.
MOST_UNASKED = 5


@dataclass(frozen=True)
class FailedSession:
    session_id: str
    error: str


@dataclass(frozen=True)
class Proposed:
    session_id: str
    entry_id: int
    title: str


@dataclass(frozen=True)
class Drained:
    """`remaining` counts the prompts that still wait, and `stopped` says why a run ended early.

    With `skimmed`, the model has read only what the digest chose of the sessions that are `done`.
    """

    done: tuple[str, ...] = ()
    failed: tuple[FailedSession, ...] = ()
    candidates: tuple[Proposed, ...] = ()
    remaining: int = 0
    stopped: str | None = None
    skimmed: bool = False


def slices_of(site: Site, logs: Sequence[SessionLog], *, retry: bool = False) -> list[Slice]:
    wanted = ("pending", "failed") if retry else ("pending",)
    with site.db.read() as tx:
        return [piece for log in logs if log.status in wanted for piece in proposal.slices(tx, log)]


def close_finished(site: Site, logs: Sequence[SessionLog]) -> None:
    """Mark as done the logs that have nothing left to read, in case a crash came before they were marked."""
    for log in logs:
        if log.status == "pending" and not slices_of(site, [log]):
            with session_logs.locked(site), suppress(BadInput):
                proposal.mark_progress(site, session_logs.read(log.path))


def drain(site: Site, pieces: Sequence[Slice], progress: Progress = no_progress, answer: str | None = None) -> Drained:
    """Put each slice to the model.

    A session's later slices wait behind one that fails. Other sessions go on, unless they would fail alike.
    """
    prompt = prompts.load(site.checkout, PROMPT)
    failed: dict[str, str] = {}
    found: list[Proposed] = []
    stopped, left = None, list(pieces)
    while left and not stopped:
        progress("Reading sessions", len(pieces) - len(left), len(pieces))
        session_id = left[0].log.session_id
        try:
            found += (Proposed(session_id, e.id, e.title) for e in proposal.propose(site, prompt, left[0], answer))
            del left[0]
        except NoCall as error:
            stopped = str(error)
        except (WorkFailed, BadInput) as error:
            failed[session_id] = str(error)
            stopped = str(error) if isinstance(error, WorkFailed) and error.stops else None
            left = [piece for piece in left if piece.log.session_id != session_id]
    unfinished = failed.keys() | {piece.log.session_id for piece in left}
    return Drained(
        tuple(dict.fromkeys(piece.log.session_id for piece in pieces if piece.log.session_id not in unfinished)),
        tuple(FailedSession(*failure) for failure in failed.items()),
        tuple(found),
        len(left),
        stopped,
    )


def _due_at(session: Session, now: datetime) -> datetime:
    if session.finished:
        return now
    return min(session.last_active_at, now) + _QUIET


def watch(site: Site, sessions: Collection[Session]) -> None:
    """Let the background drain have the sessions that are going on now."""
    with site.db.write() as tx:
        live = [session for session in sessions if tx.now - session.last_active_at < _LIVE_WITHIN]
        if len(live) > MOST_UNASKED:
            return
        due = {session.id: _due_at(session, tx.now).isoformat() for session in live}
        old = project_state.get(tx, _LIVE, {})
        kept = {key: time for key, time in old.items() if tx.now - datetime.fromisoformat(time) < _WATCHED_FOR}
        project_state.put(tx, _LIVE, kept | due)


def due(site: Site) -> list[Slice]:
    """What the background drain may send now."""
    with site.db.read() as tx:
        if ledger.resting(tx) or not ledger.calls_left(tx, site.settings.llm_daily_calls):
            return []
        times = {key: datetime.fromisoformat(time) for key, time in project_state.get(tx, _LIVE, {}).items()}
    pieces = []
    for session_id in (key for key, time in times.items() if timedelta(0) <= tx.now - time < _WATCHED_FOR):
        with suppress(BadInput):
            unsent = slices_of(site, [session_logs.read(session_logs.path_of(site, session_id))])
            if len(unsent) <= MOST_UNASKED:
                pieces += unsent
    return pieces


def drain_due(site: Site) -> None:
    """Run the background drain.

    A failure is written in its session's log. One that stops the drain also goes to the log that `doctor` reads.
    """
    if not (pieces := due(site)):
        return
    try:
        backends.check(site.settings, site.env)
    except NoCall:
        # Nothing is lost: the logs stay pending, and `doctor` names the missing key or program.
        return
    if stopped := drain(site, pieces).stopped:
        log_failure(site.home, "drain", Unavailable(stopped), site.db.redactor)
