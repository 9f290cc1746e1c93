"""Reading the project's excerpts as a history, to find lessons in."""

from collections.abc import Iterator
from datetime import datetime

from hardwon.model import Excerpt
from hardwon.store import excerpts
from hardwon.store.engine.database import Tx
from hardwon.store.tables.excerpts import excerpts as table

_AT_ONCE = 500


def every_excerpt(tx: Tx, since: datetime | None = None) -> Iterator[Excerpt]:
    """Every excerpt, or those said since a time, read a few hundred at once."""
    recent = [table.c.time >= since] if since else []
    last_id = 0
    while batch := excerpts.where(tx, table.c.id > last_id, *recent, limit=_AT_ONCE):
        yield from batch
        last_id = batch[-1].id
