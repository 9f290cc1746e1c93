"""The exchanges on either side of one, within its session."""

from sqlalchemy import bindparam

from hardwon.model import Excerpt
from hardwon.store.engine.database import Tx
from hardwon.store.excerpts import OF_PROJECT, from_row
from hardwon.store.tables.excerpts import excerpts

_AROUND = (
    OF_PROJECT.where(excerpts.c.session_id == bindparam("session"))
    .where(excerpts.c.position.between(bindparam("first"), bindparam("last")))
    .order_by(excerpts.c.position)
)


def between(tx: Tx, session_id: str, first: int, last: int) -> list[Excerpt]:
    """The session's exchanges from one position to another, both included, in order."""
    rows = tx.conn.execute(_AROUND, {"project": tx.project_id, "session": session_id, "first": first, "last": last})
    return [from_row(row) for row in rows.all()]


def around(tx: Tx, excerpt: Excerpt, before: int, after: int) -> list[Excerpt]:
    """An excerpt with the exchanges before and after it, in order."""
    if excerpt.kind != "exchange" or excerpt.session_id is None:
        return [excerpt]
    return between(tx, excerpt.session_id, excerpt.position - before, excerpt.position + after)
