"""The exchanges on either side of one, within its session."""

from dataclasses import fields, replace

from sqlalchemy import bindparam, select

from hardwon.model import Excerpt
from hardwon.store.engine.database import Tx
from hardwon.store.tables.excerpts import excerpts

_AROUND = (
    select(*(excerpts.c[field.name] for field in fields(Excerpt)))
    .where(excerpts.c.project_id == bindparam("project"), excerpts.c.session_id == bindparam("session"))
    .where(excerpts.c.position.between(bindparam("first"), bindparam("last")))
    .order_by(excerpts.c.position)
)


def around(tx: Tx, excerpt: Excerpt, before: int, after: int) -> list[Excerpt]:
    """In order, with the excerpt itself."""
    if excerpt.kind != "exchange" or excerpt.session_id is None:
        return [excerpt]
    span = {"first": excerpt.position - before, "last": excerpt.position + after}
    rows = tx.conn.execute(_AROUND, span | {"project": tx.project_id, "session": excerpt.session_id})
    return [replace(Excerpt(*row), files=tuple(row.files)) for row in rows]
