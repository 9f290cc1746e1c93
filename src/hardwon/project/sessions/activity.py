"""Recent work: the sessions, what each was given, and what was learnt from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from hardwon.choices import check_page
from hardwon.errors import NotFound
from hardwon.model import Entry, Excerpt
from hardwon.project.workspace import Workspace
from hardwon.store import excerpts
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import activity, injections, transcripts
from hardwon.store.sessions.injections import InjectionRecord
from hardwon.text.dates import local_day

_MOST_BRANCHES = 200
_MOST_INJECTIONS = 500


@dataclass(frozen=True)
class SessionSummary:
    """`opening` is the person's first message of some length, and `closing` the agent's last.

    `injections` counts those that the injection log still holds.
    """

    id: str
    agent: str | None
    branch: str | None
    last_active_at: datetime
    opening: str
    closing: str
    exchanges: int
    injections: int
    entries: int

    @property
    def day(self) -> date:
        return local_day(self.last_active_at)


@dataclass(frozen=True)
class SessionDetail:
    """Each list is in order of time."""

    summary: SessionSummary
    exchanges: tuple[Excerpt, ...]
    given: tuple[InjectionRecord, ...]
    learnt: tuple[Entry, ...]

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path for exchange in self.exchanges for path in exchange.files))


def _summaries(tx: Tx, ids: Sequence[str]) -> list[SessionSummary]:
    known = transcripts.sessions_by_id(tx, ids)
    exchanges, given = activity.exchange_counts(tx, ids), activity.injection_counts(tx, ids)
    learnt = activity.entry_counts(tx, ids)
    return [
        SessionSummary(
            id=session.id,
            agent=session.agent,
            branch=session.branch,
            last_active_at=session.last_active_at,
            opening=activity.opening_words(tx, session.id),
            closing=activity.closing_words(tx, session.id),
            exchanges=exchanges.get(session.id, 0),
            injections=given.get(session.id, 0),
            entries=learnt.get(session.id, 0),
        )
        for session in (known[session_id] for session_id in ids if session_id in known)
    ]


def recent_sessions(
    ws: Workspace, branch: str | None = None, *, limit: int = 30, offset: int = 0
) -> list[SessionSummary]:
    """The one that was last active first."""
    check_page(limit, offset)
    with ws.db.read() as tx:
        return _summaries(tx, activity.latest_ids(tx, branch, limit, offset))


def by_day_and_branch(sessions: Sequence[SessionSummary]) -> dict[date, dict[str | None, list[SessionSummary]]]:
    """Grouped, with each group where its first session stood."""
    days: dict[date, dict[str | None, list[SessionSummary]]] = {}
    for session in sessions:
        days.setdefault(session.day, {}).setdefault(session.branch, []).append(session)
    return days


def branches(ws: Workspace) -> list[str]:
    with ws.db.read() as tx:
        return activity.branches(tx, _MOST_BRANCHES)


def known_sessions(ws: Workspace, ids: Iterable[str | None]) -> set[str]:
    """Those of the ids that `session_detail` can show. An entry may name a session that was never read here."""
    with ws.db.read() as tx:
        return set(transcripts.sessions_by_id(tx, {session_id for session_id in ids if session_id}))


def session_detail(ws: Workspace, session_id: str) -> SessionDetail:
    with ws.db.read() as tx:
        found = _summaries(tx, [session_id])
        if not found:
            raise NotFound(f"This project has no session {session_id[:80]!r}.")
        logged = injections.recent(tx, _MOST_INJECTIONS, session_id=session_id, injected_only=True)
        return SessionDetail(
            found[0],
            exchanges=tuple(excerpts.of_session(tx, session_id)),
            # The log is asked by the start of an id.
            given=tuple(record for record in reversed(logged) if record.session_id == session_id),
            learnt=tuple(activity.learnt_in(tx, session_id)),
        )
