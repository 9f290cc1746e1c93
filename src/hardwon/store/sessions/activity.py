"""Recent sessions, with how much each said, was given and taught."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Table, func, select

from hardwon.model import Entry
from hardwon.store import entries as entry_rows
from hardwon.store.engine.database import Tx
from hardwon.store.sessions.injections import KEPT
from hardwon.store.tables.entries import entries
from hardwon.store.tables.excerpts import excerpts
from hardwon.store.tables.injections import injections
from hardwon.store.tables.transcripts import sessions

_SHORTEST_OPENING = 20


def _captured(tx: Tx) -> list[ColumnElement[bool]]:
    """Sessions of which something is kept. One that was forgotten or switched off has no excerpt."""
    has_excerpt = select(excerpts.c.id).filter_by(project_id=tx.project_id, session_id=sessions.c.id).exists()
    return [sessions.c.project_id == tx.project_id, ~sessions.c.off, has_excerpt]


def latest_ids(tx: Tx, branch: str | None, limit: int, offset: int) -> list[str]:
    query = select(sessions.c.id).where(*_captured(tx))
    if branch:
        query = query.where(sessions.c.branch == branch)
    query = query.order_by(sessions.c.last_active_at.desc(), sessions.c.id)
    return list(tx.conn.scalars(query.limit(limit).offset(offset)))


def branches(tx: Tx, limit: int) -> list[str]:
    """The branches on which sessions were captured, the one last worked on first."""
    query = select(sessions.c.branch).where(*_captured(tx), sessions.c.branch.is_not(None))
    query = query.group_by(sessions.c.branch).order_by(func.max(sessions.c.last_active_at).desc())
    return list(tx.conn.scalars(query.limit(limit)))


def _per_session(tx: Tx, table: Table, value: Any, ids: Collection[str], *only: ColumnElement[bool]) -> dict[str, int]:
    query = select(table.c.session_id, value).filter_by(project_id=tx.project_id)
    rows = tx.conn.execute(query.where(table.c.session_id.in_(ids), *only).group_by(table.c.session_id))
    return {row[0]: row[1] for row in rows}


def exchange_counts(tx: Tx, ids: Collection[str]) -> dict[str, int]:
    return _per_session(tx, excerpts, func.count(), ids)


def entry_counts(tx: Tx, ids: Collection[str]) -> dict[str, int]:
    return _per_session(tx, entries, func.count(), ids)


def injection_counts(tx: Tx, ids: Collection[str]) -> dict[str, int]:
    return _per_session(tx, injections, func.count(), ids, injections.c.tokens > 0, injections.c.time >= tx.now - KEPT)


def opening_words(tx: Tx, session_id: str) -> str:
    """The first thing that the person said which is long enough to name the session; or else the very first."""
    query = select(excerpts.c.said).filter_by(project_id=tx.project_id, session_id=session_id)
    is_too_short = func.length(excerpts.c.said) < _SHORTEST_OPENING
    query = query.where(excerpts.c.said != "").order_by(is_too_short, excerpts.c.position)
    return tx.conn.scalar(query.limit(1)) or ""


def closing_words(tx: Tx, session_id: str) -> str:
    """The last thing that the agent said."""
    query = select(excerpts.c.reply).filter_by(project_id=tx.project_id, session_id=session_id)
    return tx.conn.scalar(query.where(excerpts.c.reply != "").order_by(excerpts.c.position.desc()).limit(1)) or ""


def learnt_in(tx: Tx, session_id: str) -> list[Entry]:
    """The entries that were first said in a session."""
    return entry_rows.where(tx, entries.c.session_id == session_id)
