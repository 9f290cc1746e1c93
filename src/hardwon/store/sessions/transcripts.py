"""How far each transcript has been read, and the sessions found in them."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from itertools import compress

from sqlalchemy import ColumnElement, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.sessions.bookmarks import Bookmark, Session
from hardwon.store.tables.transcripts import sessions, transcripts

_BOOKMARKS = select(*(transcripts.c[column.name] for column in fields(Bookmark)))
_SESSIONS = select(*(sessions.c[column.name] for column in fields(Session)))


def stamps(tx: Tx, paths: Iterable[str]) -> dict[tuple[str, str], str]:
    query = select(transcripts.c.path, transcripts.c.part, transcripts.c.stamp).filter_by(project_id=tx.project_id)
    batches = (tx.conn.execute(query.where(transcripts.c.path.in_(batch))) for batch in in_batches(set(paths)))
    return {(row.path, row.part): row.stamp for rows in batches for row in rows}


def bookmarks(tx: Tx, paths: Iterable[str]) -> dict[tuple[str, str], Bookmark]:
    query = _BOOKMARKS.filter_by(project_id=tx.project_id)
    batches = (tx.conn.execute(query.where(transcripts.c.path.in_(batch))) for batch in in_batches(set(paths)))
    return {(row.path, row.part): Bookmark(*row) for rows in batches for row in rows}


def projects_that_read(tx: Tx, paths: Iterable[str]) -> dict[tuple[str, str], set[str]]:
    """The ids of the projects that have a bookmark in each transcript."""
    query = select(transcripts.c.path, transcripts.c.part, transcripts.c.project_id)
    readers: dict[tuple[str, str], set[str]] = {}
    for batch in in_batches(set(paths)):
        for path, part, project_id in tx.conn.execute(query.where(transcripts.c.path.in_(batch))):
            readers.setdefault((path, part), set()).add(project_id)
    return readers


def every_bookmark(tx: Tx) -> list[Bookmark]:
    return [Bookmark(*row) for row in tx.conn.execute(_BOOKMARKS.filter_by(project_id=tx.project_id))]


def troubled(tx: Tx) -> list[Bookmark]:
    query = _BOOKMARKS.filter_by(project_id=tx.project_id).where(transcripts.c.problem.is_not(None))
    return [Bookmark(*row) for row in tx.conn.execute(query.order_by(transcripts.c.path))]


def advance(tx: Tx, moves: Sequence[tuple[str, Bookmark]]) -> list[bool]:
    """Move each bookmark on, unless someone else has moved it since it had that ticket. Says which were moved."""
    tickets = {address: mark.ticket for address, mark in bookmarks(tx, (new.path for _, new in moves)).items()}
    moved = [tickets.get((new.path, new.part), "") == ticket for ticket, new in moves]
    upsert(tx.conn, transcripts, [vars(new) | {"project_id": tx.project_id} for _, new in compress(moves, moved)])
    return moved


def drop_pending(tx: Tx) -> None:
    """Erase the only text that bookmarks hold. The new tickets stop a reading under way from putting it back."""
    emptied = update(transcripts).filter_by(project_id=tx.project_id).where(transcripts.c.pending != "")
    tx.conn.execute(emptied.values(pending="", ticket=f"dropped at {tx.revision}"))


def _sessions_where(tx: Tx, *conditions: ColumnElement[bool]) -> list[Session]:
    query = _SESSIONS.filter_by(project_id=tx.project_id).where(*conditions)
    return [Session(*row) for row in tx.conn.execute(query.order_by(sessions.c.last_active_at, sessions.c.id))]


def every_session(tx: Tx) -> list[Session]:
    return _sessions_where(tx, ~sessions.c.off)


def unnarrated(tx: Tx, quiet_since: datetime) -> list[Session]:
    over = sessions.c.finished | (sessions.c.last_active_at < quiet_since)
    return _sessions_where(tx, ~sessions.c.off, ~sessions.c.narrated, over)


def sessions_by_id(tx: Tx, ids: Iterable[str]) -> dict[str, Session]:
    return {found.id: found for batch in in_batches(ids) for found in _sessions_where(tx, sessions.c.id.in_(batch))}


def save_sessions(tx: Tx, changed: Iterable[Session]) -> None:
    upsert(tx.conn, sessions, [vars(session) | {"project_id": tx.project_id} for session in changed])
