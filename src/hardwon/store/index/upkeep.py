"""Writing the index: putting items in, taking them out without a trace, and making it all again."""

import hashlib
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, update
from sqlalchemy.exc import DBAPIError

from hardwon.model import ENTRY_TYPES, Entry, Excerpt, Ref
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.index import keywords
from hardwon.store.tables.entries import entries
from hardwon.store.tables.excerpts import excerpts
from hardwon.store.tables.index import create_keywords, documents
from hardwon.store.tables.projects import marks, projects
from hardwon.text.tokens import terms

# Raised whenever terms or passages are made differently. An index of an earlier format is made again.
FORMAT = 1
_FORMAT_STATE_KEY = "index.format"
_NO_INDEX = 0
_MAX_FILES = 12


def text_of(item: Entry | Excerpt) -> str:
    """All that an item can be found by."""
    if isinstance(item, Excerpt):
        return "\n".join((item.said, item.reply, *item.files[:_MAX_FILES]))
    parts = [item.content]
    for extra in (item.title.rstrip("…."), *(fact.text for fact in item.facts), item.failure, *item.tags):
        if extra and extra not in item.content:
            parts.append(extra)
    return "\n".join(parts + sorted({anchor.path for anchor in item.anchors if anchor.path not in item.content}))


def _filtered_on(item: Entry | Excerpt) -> dict[str, Any]:
    """The columns of an item's document that filters ask about."""
    if isinstance(item, Excerpt):
        return {
            "standing": "excerpt",
            "entry_type": None,
            "origin": item.kind,
            "session_id": item.session_id,
            "time": item.time,
            "current_until": None,
        }
    return {
        "standing": item.claim_class if item.live else "retired",
        "entry_type": item.entry_type,
        "origin": item.origin,
        "session_id": None,
        "time": item.last_relevant_at,
        "current_until": None if item.pinned else item.last_relevant_at + ENTRY_TYPES[item.entry_type].window,
    }


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.sha1(text.encode(errors="replace")).digest()[:7])


def _put(tx: Tx, kind: str, items: Sequence[Entry | Excerpt]) -> None:
    texts = {item.id: text_of(item) for item in items}
    query = select(documents).filter_by(project_id=tx.project_id, kind=kind).where(documents.c.item_id.in_(texts))
    known = {row.item_id: row for row in tx.conn.execute(query)}
    new, restated, replaced = [], [], []
    for item in {item.id: item for item in items}.values():
        old, values, digest = known.get(item.id), _filtered_on(item), _digest(texts[item.id])
        if old is None or old.digest != digest:
            identity = {"project_id": tx.project_id, "kind": kind, "item_id": item.id}
            new.append(values | identity | {"digest": digest, "model": ""})
            if old:
                replaced.append(old.id)
        elif any(getattr(old, name) != value for name, value in values.items()):
            restated.append(values | {"document": old.id})
    if restated:
        tx.conn.execute(update(documents).where(documents.c.id == bindparam("document")), restated)
    if replaced:
        tx.conn.execute(delete(documents).where(documents.c.id.in_(replaced)))
    if new:
        made = tx.conn.execute(insert(documents).returning(documents.c.id, documents.c.item_id), new).all()
        keywords.add(tx, {id_: terms(texts[item_id]) for id_, item_id in made})


def put(tx: Tx, items: Sequence[Entry | Excerpt]) -> None:
    """Index new or changed items. Text that is as it was keeps its terms and its vectors."""
    for kind, class_ in (("entry", Entry), ("excerpt", Excerpt)):
        for batch in in_batches((item for item in items if isinstance(item, class_)), 2000):
            _put(tx, kind, batch)


def drop(tx: Tx, refs: Sequence[Ref]) -> None:
    """Take deleted items out."""
    keywords.count_afresh(tx)
    for kind in {ref.kind for ref in refs}:
        for batch in in_batches(ref.id for ref in refs if ref.kind == kind):
            of_kind = delete(documents).filter_by(project_id=tx.project_id, kind=kind)
            tx.conn.execute(of_kind.where(documents.c.item_id.in_(batch)))


def scrub(tx: Tx) -> None:
    """Leave no trace of dropped or replaced text. FTS5 only marks terms as deleted until it merges its segments."""
    if tx.conn.dialect.name == "sqlite":
        tx.conn.exec_driver_sql("INSERT INTO keywords (keywords) VALUES ('rebuild')")


def reset(connection: Connection) -> None:
    """Throw away every project's index, even one too damaged to read. Each then counts as outdated."""
    connection.exec_driver_sql("DROP TABLE IF EXISTS keywords")
    create_keywords(connection)
    connection.execute(delete(documents))
    project_ids = connection.scalars(select(projects.c.id))
    upsert(
        connection, marks, [{"project_id": id_, "key": _FORMAT_STATE_KEY, "value": _NO_INDEX} for id_ in project_ids]
    )


def start_afresh(tx: Tx) -> None:
    """Empty the project's index, to be filled in the present format."""
    tx.conn.execute(delete(documents).filter_by(project_id=tx.project_id))
    project_state.put(tx, _FORMAT_STATE_KEY, FORMAT)


def is_outdated(tx: Tx) -> bool:
    """Whether the index was made by a release that cut text differently. The first format left no mark."""
    return bool(project_state.get(tx, _FORMAT_STATE_KEY, 1) != FORMAT)


def _rows_in(tx: Tx, table: Table) -> int:
    return tx.conn.execute(select(func.count()).where(table.c.project_id == tx.project_id)).scalar_one()


def damage(tx: Tx) -> str | None:
    """What is wrong with the index, if anything. It reads all of it, and on SQLite needs a write transaction."""
    stored, indexed = _rows_in(tx, entries) + _rows_in(tx, excerpts), _rows_in(tx, documents)
    try:
        with tx.conn.begin_nested():
            if tx.conn.dialect.name == "sqlite":
                tx.conn.exec_driver_sql("INSERT INTO keywords (keywords) VALUES ('integrity-check')")
            with_terms = keywords.documents_with_terms(tx)
    except DBAPIError as error:
        return f"the keyword index is unreadable ({error.orig})"
    if stored == indexed == with_terms:
        return None
    return f"the index holds {min(indexed, with_terms)} items, and the store {stored}"
