"""Making a project's search index again from its entries and excerpts."""

from sqlalchemy import select

from hardwon.store import entries, excerpts, index
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.tables.entries import entries as entry_table
from hardwon.store.tables.excerpts import excerpts as excerpt_table


def reindex(tx: Tx) -> None:
    """Index every item afresh. Its vectors follow as a backlog."""
    index.start_afresh(tx)
    for table, rows in ((entry_table, entries), (excerpt_table, excerpts)):
        ids = tx.conn.scalars(select(table.c.id).filter_by(project_id=tx.project_id)).all()
        for batch in in_batches(ids, 1000):
            index.put(tx, list(rows.get_many(tx, batch).values()))
