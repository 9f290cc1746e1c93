"""The questions that the wiki asks about compiled claims."""

from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, and_, exists, func, select, update

from hardwon.model import Entry, EntryType, Freshness
from hardwon.store import entry_lists
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.entries import get_many, where
from hardwon.store.tables.entries import entries

_COMPILED = entries.c.compiled_at.is_not(None)


def _published(tx: Tx) -> list[ColumnElement[bool]]:
    return [entries.c.project_id == tx.project_id, _COMPILED, *entry_lists.conditions(tx, entry_lists.ACTIVE)]


def count_by_type(tx: Tx) -> dict[EntryType, int]:
    """How many active, compiled claims there are of each type."""
    query = select(entries.c.entry_type, func.count()).where(*_published(tx)).group_by(entries.c.entry_type)
    return {row[0]: row[1] for row in tx.conn.execute(query)}


def strongest(tx: Tx, entry_type: EntryType, limit: int) -> list[Entry]:
    """The best active, compiled claims of a type: the pinned, then the most confident, then the latest."""
    order = (entries.c[name].desc() for name in ("pinned", "confidence", "last_relevant_at", "id"))
    query = select(entries.c.id).where(*_published(tx), entries.c.entry_type == entry_type).order_by(*order)
    return list(get_many(tx, tx.conn.scalars(query.limit(limit)).all()).values())


def published(tx: Tx, among: Collection[int] | None = None) -> list[Entry]:
    """The active claims that have been compiled; with `among`, only those with these ids."""
    conditions = _published(tx)
    if among is not None:
        conditions.append(entries.c.id.in_(among))
    return where(tx, *conditions)


def _successor_is_a_node() -> ColumnElement[bool]:
    successor = entries.alias()
    same = (successor.c.project_id == entries.c.project_id) & (successor.c.id == entries.c.superseded_by)
    return entries.c.superseded_by.is_not(None) & exists().where(same, successor.c.origin == "node")


def superseded_in_nodes(tx: Tx) -> list[Entry]:
    """Compiled claims whose successor arrived as a node. They still hold on branches that do not have it."""
    superseded = select(entries.c.id).filter_by(project_id=tx.project_id).where(_COMPILED, _successor_is_a_node())
    return list(get_many(tx, tx.conn.scalars(superseded).all()).values())


def mark_compiled(tx: Tx, ids: Iterable[int]) -> None:
    """Set the time of compilation on claims in which nothing else changes, without indexing them again."""
    marked = update(entries).filter_by(project_id=tx.project_id).values(compiled_at=tx.now, revision=tx.revision)
    for batch in in_batches(ids):
        tx.conn.execute(marked.where(entries.c.id.in_(batch)))


def count_arrivals(tx: Tx, after_id: int, freshness: Freshness) -> int:
    """How many live entries of this freshness have a higher id."""
    wanted = entry_lists.conditions(tx, entry_lists.Filter(freshness=freshness, live=True))
    query = select(func.count()).select_from(entries).filter_by(project_id=tx.project_id)
    return tx.conn.execute(query.where(entries.c.id > after_id, *wanted)).scalar_one()


def linking(tx: Tx) -> list[Entry]:
    """The live entries whose text may hold a `[[link]]`."""
    return where(tx, entry_lists.STANDING, entries.c.content.contains("[["))


def lasting_names(tx: Tx, ids: Iterable[int]) -> dict[int, str]:
    """What each of these entries is called on every machine: its node id, or else its uid."""
    query = select(entries.c.id, entries.c.node_id, entries.c.uid).filter_by(project_id=tx.project_id)
    rows = (row for batch in in_batches(ids) for row in tx.conn.execute(query.where(entries.c.id.in_(batch))))
    return {row.id: row.node_id or row.uid for row in rows}


def ids_by_name(tx: Tx, names: Iterable[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for batch in in_batches(names):
        for column in (entries.c.uid, entries.c.node_id):
            query = select(column, entries.c.id).filter_by(project_id=tx.project_id).where(column.in_(batch))
            found.update((row[0], row[1]) for row in tx.conn.execute(query))
    return found


def _is_retired(tx: Tx) -> ColumnElement[bool]:
    """The condition that an entry is no longer an active claim.

    What a pull replaced needs no compile, and is left out.
    """
    return ~and_(*entry_lists.conditions(tx, entry_lists.ACTIVE)) & ~_successor_is_a_node()


def retired(tx: Tx, ids: Iterable[int]) -> list[Entry]:
    return [entry for batch in in_batches(ids) for entry in where(tx, entries.c.id.in_(batch), _is_retired(tx))]


def count_retired(tx: Tx, ids: Iterable[int]) -> int:
    query = select(func.count()).select_from(entries).filter_by(project_id=tx.project_id).where(_is_retired(tx))
    return sum(tx.conn.execute(query.where(entries.c.id.in_(batch))).scalar_one() for batch in in_batches(ids))
