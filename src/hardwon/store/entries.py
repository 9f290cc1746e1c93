"""Entries to rows and back. Text must be redacted before it gets here."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, bindparam, delete, insert, select, update

from hardwon.model import Anchor, Entry, Fact, Ref, Source, freshness_of
from hardwon.store import index, likeness, project_state
from hardwon.store.clones import made_in
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.entries import anchors, entries
from hardwon.store.tables.projects import projects
from hardwon.text.plain import fair_length

_LAST_DELETION = "entries.erased"
_COLUMNS = [field.name for field in fields(Entry) if field.name in entries.c]
# Built once, because every prompt runs them and building costs more than running.
_OF_PROJECT = select(*(entries.c[name] for name in _COLUMNS)).filter_by(project_id=bindparam("project"))
_BY_ID = _OF_PROJECT.where(entries.c.id.in_(bindparam("ids", expanding=True))).order_by(entries.c.id)
_ANCHORS = (
    select(anchors)
    .where(anchors.c.project_id == bindparam("project"), anchors.c.entry_id.in_(bindparam("ids", expanding=True)))
    .order_by(anchors.c.entry_id, anchors.c.position)
)


def _to_row(entry: Entry, revision: int) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in _COLUMNS} | {
        "facts": [vars(fact) for fact in entry.facts],
        "sources": [vars(source) | {"time": source.time.isoformat()} for source in entry.sources],
        "length": fair_length(entry.content) + sum(fair_length(fact.text) for fact in entry.facts),
        "revision": revision,
    }


def _from_row(row: Row[Any], held_by: Sequence[Anchor], now: datetime) -> Entry:
    values = dict(zip(_COLUMNS, row, strict=True))
    values.update(
        facts=tuple(Fact(**fact) for fact in row.facts),
        sources=tuple(Source(**source | {"time": datetime.fromisoformat(source["time"])}) for source in row.sources),
        tags=tuple(row.tags),
        paths=tuple(row.paths),
        anchors=tuple(held_by),
        freshness_class=freshness_of(row.entry_type, row.last_relevant_at, row.pinned, now),
    )
    return Entry(**values)


def _anchors_of(tx: Tx, ids: Iterable[int]) -> dict[int, list[Anchor]]:
    found: dict[int, list[Anchor]] = {}
    for batch in in_batches(ids):
        for row in tx.conn.execute(_ANCHORS, {"project": tx.project_id, "ids": batch}):
            found.setdefault(row.entry_id, []).append(Anchor(row.path, row.symbol, row.digest, row.fact))
    return found


def _found(tx: Tx, query: Select[Any], **values: object) -> list[Entry]:
    rows = tx.conn.execute(query, {"project": tx.project_id, **values}).all()
    anchored = _anchors_of(tx, (row.id for row in rows))
    return [_from_row(row, anchored.get(row.id, ()), tx.now) for row in rows]


def where(
    tx: Tx, *conditions: ColumnElement[bool], newest_first: bool = False, limit: int | None = None, offset: int = 0
) -> list[Entry]:
    """The entries that meet the conditions, in order of id. For the store's other query modules."""
    query = _OF_PROJECT.where(*conditions).order_by(entries.c.id.desc() if newest_first else entries.c.id)
    return _found(tx, query.limit(limit).offset(offset or None))


def get_many(tx: Tx, ids: Iterable[int]) -> dict[int, Entry]:
    return {entry.id: entry for batch in in_batches(ids) for entry in _found(tx, _BY_ID, ids=batch)}


def get(tx: Tx, entry_id: int) -> Entry | None:
    return get_many(tx, [entry_id]).get(entry_id)


def by_uid(tx: Tx, uids: Iterable[str]) -> dict[str, Entry]:
    return {entry.uid: entry for batch in in_batches(uids) for entry in where(tx, entries.c.uid.in_(batch))}


def by_node_id(tx: Tx, node_ids: Iterable[str]) -> dict[str, Entry]:
    found = (entry for batch in in_batches(node_ids) for entry in where(tx, entries.c.node_id.in_(batch)))
    return {str(entry.node_id): entry for entry in found}


def last_id(tx: Tx) -> int:
    return int(tx.conn.execute(select(projects.c.last_entry).filter_by(id=tx.project_id)).scalar_one())


def new_ids(tx: Tx, count: int = 1) -> range:
    """Reserve numbers that this project has never used, not even for an entry since forgotten."""
    raised = update(projects).filter_by(id=tx.project_id).values(last_entry=projects.c.last_entry + count)
    last = tx.conn.execute(raised.returning(projects.c.last_entry)).scalar_one()
    ids = range(last - count + 1, last + 1)
    made_in.note(tx, ids)
    return ids


def _reworded(tx: Tx, batch: Sequence[Entry]) -> list[Entry]:
    query = select(entries.c.id, entries.c.content).filter_by(project_id=tx.project_id)
    stored = {row.id: row.content for row in tx.conn.execute(query.where(entries.c.id.in_([e.id for e in batch])))}
    return [entry for entry in batch if entry.facts or stored.get(entry.id) != entry.content]


def save(tx: Tx, *changed: Entry) -> None:
    """Store new or changed entries as they are, and index them."""
    for batch in in_batches(changed):
        reworded = _reworded(tx, batch)
        upsert(tx.conn, entries, [_to_row(entry, tx.revision) for entry in batch])
        likeness.put(tx, reworded)
        ids = [entry.id for entry in batch]
        tx.conn.execute(delete(anchors).filter_by(project_id=tx.project_id).where(anchors.c.entry_id.in_(ids)))
        rows = [
            vars(anchor) | {"project_id": tx.project_id, "entry_id": entry.id, "position": position}
            for entry in batch
            for position, anchor in enumerate(entry.anchors)
        ]
        if rows:
            tx.conn.execute(insert(anchors), rows)
        index.put(tx, batch)


def last_deletion(tx: Tx) -> int:
    """The revision at which an entry was last deleted. A deleted entry leaves no row by which to tell."""
    return int(project_state.get(tx, _LAST_DELETION, 0))


def delete_many(tx: Tx, ids: Iterable[int]) -> None:
    for batch in in_batches(ids):
        project_state.put(tx, _LAST_DELETION, tx.revision)
        index.drop(tx, [Ref("entry", entry_id) for entry_id in batch])
        tx.conn.execute(delete(entries).filter_by(project_id=tx.project_id).where(entries.c.id.in_(batch)))
