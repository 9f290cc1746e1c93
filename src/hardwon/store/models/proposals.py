"""What a model has read of each session, and the candidates that it proposed. Text must be redacted first."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import ColumnElement, delete, func, select, true, update

from hardwon.model import Entry, NodeKind
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.entries import where as entries_where
from hardwon.store.tables.entries import entries
from hardwon.store.tables.proposals import candidates, proposed_passages
from hardwon.store.tables.transcripts import sessions

_COMMIT = "commit-"


@dataclass(frozen=True)
class Proposal:
    """A candidate that a model proposed.

    `run_id` is the curator's run that dealt with it, or None while it waits. `proposed_id` comes with a conflict.
    """

    session_id: str
    kind: NodeKind
    position: int
    entry_id: int
    captured_at: datetime
    summary: str
    supports: str | None = None
    contradicts: str | None = None
    run_id: str | None = None
    curated_at: datetime | None = None
    conflict_id: int | None = None
    proposed_id: str | None = None

    @property
    def origin(self) -> str:
        return f"{self.session_id}:{self.kind}:{self.position}"

    @property
    def commit(self) -> str | None:
        """The commit that it comes from, if it comes from no session."""
        return self.session_id.removeprefix(_COMMIT) if self.session_id.startswith(_COMMIT) else None


def owner_for_commit(commit: str) -> str:
    """What stands for the session's id in a candidate that comes from a commit message."""
    return f"{_COMMIT}{commit[:12]}"


def sent(tx: Tx, session_id: str) -> set[str]:
    query = select(proposed_passages.c.digests).filter_by(project_id=tx.project_id, session_id=session_id)
    return set(tx.conn.scalar(query) or ())


def save_sent(tx: Tx, session_id: str, digests: Iterable[str]) -> None:
    row = {"project_id": tx.project_id, "session_id": session_id, "digests": sorted(digests)}
    upsert(tx.conn, proposed_passages, [row])


def count_unread_sessions(tx: Tx) -> int:
    """How many captured sessions no model has read any part of."""
    read = select(proposed_passages.c.session_id).filter_by(project_id=tx.project_id)
    query = select(func.count()).select_from(sessions).filter_by(project_id=tx.project_id, off=False)
    return tx.conn.execute(query.where(sessions.c.id.not_in(read))).scalar_one()


def failures_in(tx: Tx, session_id: str) -> list[tuple[datetime, str]]:
    """The failed commands that the session found a fix for, with their errors."""
    query = select(entries.c.created_at, entries.c.failure).filter_by(project_id=tx.project_id, session_id=session_id)
    rows = tx.conn.execute(query.where(entries.c.failure.is_not(None), ~entries.c.dismissed).order_by(entries.c.id))
    return [(row.created_at, row.failure) for row in rows]


def captured_in(tx: Tx, session_ids: Collection[str]) -> list[Entry]:
    """The live evidence that capture's rules made of these sessions."""
    captured = (entries.c.origin == "capture", entries.c.claim_class == "evidence", entries.c.superseded_by.is_(None))
    return entries_where(tx, *captured, entries.c.session_id.in_(session_ids))


def _where(tx: Tx, condition: ColumnElement[bool]) -> list[Proposal]:
    query = select(*(candidates.c[field.name] for field in fields(Proposal))).filter_by(project_id=tx.project_id)
    order = (candidates.c.captured_at, candidates.c.session_id, candidates.c.kind.desc(), candidates.c.position)
    return [Proposal(*row) for row in tx.conn.execute(query.where(condition).order_by(*order))]


def of_session(tx: Tx, session_id: str) -> list[Proposal]:
    return _where(tx, candidates.c.session_id == session_id)


def waiting(tx: Tx) -> list[Proposal]:
    """The proposals that the curator has not dealt with, oldest first."""
    return _where(tx, candidates.c.run_id.is_(None))


def in_conflict(tx: Tx) -> list[Proposal]:
    """The proposals that the curator put in a conflict, settled since or not."""
    return _where(tx, candidates.c.conflict_id.is_not(None))


def every(tx: Tx) -> list[Proposal]:
    return _where(tx, true())


def save(tx: Tx, *changed: Proposal) -> None:
    upsert(tx.conn, candidates, [vars(proposal) | {"project_id": tx.project_id} for proposal in changed])


def queue_again(tx: Tx, session_id: str) -> None:
    tx.conn.execute(update(candidates).filter_by(project_id=tx.project_id, session_id=session_id).values(run_id=None))


def delete_session(tx: Tx, session_id: str) -> None:
    tx.conn.execute(delete(candidates).filter_by(project_id=tx.project_id, session_id=session_id))
