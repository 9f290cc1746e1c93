"""Taking out evidence whose source took it back. Unlike what is forgotten, it may be learnt again."""

from collections.abc import Iterable

from sqlalchemy import delete

from hardwon.model import Entry
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.tables.entries import entries as table
from hardwon.store.tables.knowledge import sightings


def overheard_in(tx: Tx, session_id: str) -> list[Entry]:
    return entries.where(tx, table.c.session_id == session_id, table.c.origin == "capture")


def delete_many(tx: Tx, ids: Iterable[int]) -> None:
    for batch in in_batches(ids):
        tx.conn.execute(delete(sightings).filter_by(project_id=tx.project_id).where(sightings.c.entry_id.in_(batch)))
        entries.delete_many(tx, batch)
