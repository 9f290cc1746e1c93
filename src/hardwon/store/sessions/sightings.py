"""Which texts have been taken in from which sources."""

from collections.abc import Iterable, Mapping

from sqlalchemy import select

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.knowledge import sightings


def known(tx: Tx, digests: Iterable[str]) -> dict[str, int]:
    """The id of the entry that each of these digests went into. That entry may since have been forgotten."""
    query = select(sightings.c.digest, sightings.c.entry_id).filter_by(project_id=tx.project_id)
    return {
        row.digest: row.entry_id
        for batch in in_batches(digests)
        for row in tx.conn.execute(query.where(sightings.c.digest.in_(batch)))
    }


def of_entries(tx: Tx) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for row in tx.conn.execute(select(sightings).filter_by(project_id=tx.project_id).order_by(sightings.c.digest)):
        found.setdefault(row.entry_id, []).append(row.digest)
    return found


def record(tx: Tx, seen: Mapping[str, int]) -> None:
    rows = [{"project_id": tx.project_id, "digest": digest, "entry_id": id_} for digest, id_ in seen.items()]
    upsert(tx.conn, sightings, rows)
