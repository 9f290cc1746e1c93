"""Vectors, one for each passage of an item: pgvector on PostgreSQL, and a matrix in memory for SQLite."""

import json
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Double, Select, bindparam, cast, delete, func, insert, select, update

from hardwon.model import Ref
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.index import matrix
from hardwon.store.index.filters import Filter, Hit, conditions
from hardwon.store.tables.index import PgVector, documents, vectors
from hardwon.text.embeddings import vector_label

Vector = NDArray[np.float32]

_MAX_CACHED_ROWS = 400_000
_NEWER = (
    select(vectors.c.id, vectors.c.document_id, vectors.c.vector)
    .where(vectors.c.project_id == bindparam("project"), vectors.c.id > bindparam("after"))
    .where(vectors.c.model == bindparam("model"))
    .order_by(vectors.c.id)
    .limit(matrix.BLOCK_ROWS)
)
_OF_ITEMS = (
    select(documents.c.item_id, vectors.c.vector)
    .join_from(documents, vectors)
    .where(documents.c.project_id == bindparam("project"), documents.c.kind == bindparam("kind"))
    .where(documents.c.item_id.in_(bindparam("items", expanding=True)), vectors.c.model == bindparam("model"))
    .order_by(documents.c.item_id, vectors.c.passage)
)


@dataclass(frozen=True)
class _Loaded:
    blocks: tuple[matrix.Block, ...] = ()
    last: int = 0
    rows: int = 0
    # How many rows it held when it last held none of replaced text.
    fresh_rows: int = 0


_lock = threading.Lock()
_loaded: dict[tuple[str, str, str], _Loaded] = {}


def _on_sqlite(tx: Tx) -> bool:
    return tx.conn.dialect.name == "sqlite"


def _as_text(vector: Vector) -> str:
    return json.dumps([round(component, 5) for component in vector.tolist()])


def put(tx: Tx, model: str, by_document: Mapping[int, Vector]) -> None:
    """Store each document's rows. One whose text changed while it was being embedded is passed over."""
    label = vector_label(model)
    marked = update(documents).where(documents.c.id.in_(by_document)).values(model=label)
    alive = tx.conn.scalars(marked.returning(documents.c.id)).all()
    tx.conn.execute(delete(vectors).where(vectors.c.document_id.in_(alive)))
    encode = matrix.quantised if _on_sqlite(tx) else _as_text
    rows = [
        {"project_id": tx.project_id, "document_id": id_, "passage": place, "model": label, "vector": encode(vector)}
        for id_ in alive
        for place, vector in enumerate(by_document[id_])
    ]
    if rows:
        tx.conn.execute(insert(vectors), rows)


def _caught_up(tx: Tx, model: str, loaded: _Loaded) -> _Loaded:
    asked = {"project": tx.project_id, "model": vector_label(model)}
    while rows := tx.conn.execute(_NEWER, asked | {"after": loaded.last}).all():
        # The passages of an item that were not embedded all have one vector, which need be searched only once.
        ids, blobs = zip(*dict.fromkeys((id_, bytes(blob)) for _, id_, blob in rows), strict=True)
        block = matrix.Block.of(np.array(ids), matrix.unpacked(list(blobs)))
        loaded = _Loaded(matrix.extended(loaded.blocks, block), rows[-1][0], loaded.rows + len(ids), loaded.fresh_rows)
    return loaded


def blocks(tx: Tx, model: str) -> tuple[matrix.Block, ...]:
    """The project's vectors, brought up to date. Those of deleted text linger, unreachable, until the next reload."""
    if not _on_sqlite(tx):
        return ()
    # A store restored from a backup is another file under the same name, and numbers its rows anew.
    key = f"{tx.conn.engine.url.database} {tx.conn.info.get('inode')}", tx.project_id, model
    with _lock:
        loaded = _caught_up(tx, model, _loaded.pop(key)) if key in _loaded else None
        if loaded is None or loaded.rows > 2 * loaded.fresh_rows + 2000:
            loaded = _caught_up(tx, model, _Loaded())
            loaded = _Loaded(loaded.blocks, loaded.last, loaded.rows, loaded.rows)
        while _loaded and loaded.rows + sum(other.rows for other in _loaded.values()) > _MAX_CACHED_ROWS:
            del _loaded[next(iter(_loaded))]
        _loaded[key] = loaded
    return loaded.blocks


@lru_cache(maxsize=128)
def _among_listed(shape: Filter) -> Select[int, str, int]:
    listed = func.json_each(bindparam("ids")).table_valued("value")
    query = select(documents.c.id, documents.c.kind, documents.c.item_id)
    return query.where(documents.c.id.in_(select(listed.c.value)), *conditions(shape))


def _passing(tx: Tx, cosines: Mapping[int, float], only: Filter, least: float) -> list[Hit]:
    if not (ids := [id_ for id_, cosine in cosines.items() if cosine >= least]):
        return []
    rows = tx.conn.execute(_among_listed(only.shape), only.values(tx) | {"ids": json.dumps(ids)})
    refs = {id_: Ref(kind, item_id) for id_, kind, item_id in rows}  # type: ignore[arg-type]
    return [Hit(refs[id_], cosines[id_]) for id_ in ids if id_ in refs]


def _nearest_in_memory(tx: Tx, model: str, vector: Vector, only: Filter, limit: int, least: float) -> list[Hit]:
    """Search the matrix, and apply the filter to the best rows.

    Most filters pass most items, so the whole project is asked which ones pass only as a last resort.
    """
    held = blocks(tx, model)
    for count in (limit * 2 + 30, limit * 2 + 500):
        cosines = matrix.closest(held, vector, count)
        hits = _passing(tx, cosines, only, least)
        # A shortlist of passages may hold few items, although the project has more.
        saw_all = len(cosines) < count and matrix.is_searched_whole(held)
        if len(hits) >= limit or saw_all or min(cosines.values()) < least:
            return hits[:limit]
        if not hits:
            break
    allowed = select(documents.c.id).filter_by(project_id=tx.project_id).where(*conditions(only))
    among = np.array(tx.conn.scalars(allowed, only.values(tx)).all(), dtype=np.int64)
    return _passing(tx, matrix.closest(held, vector, limit, among), only, least)


def nearest(tx: Tx, model: str, vector: Vector, only: Filter, limit: int, least: float = -1) -> list[Hit]:
    """The items with a passage closest in meaning, best first, each with that passage's cosine: `least` or more."""
    if _on_sqlite(tx):
        return _nearest_in_memory(tx, model, vector, only, limit, least)
    distance = func.min(vectors.c.vector.op("<=>", return_type=Double)(cast(_as_text(vector), PgVector())))
    query = (
        select(documents.c.kind, documents.c.item_id, distance)
        .join_from(documents, vectors)
        .where(vectors.c.project_id == tx.project_id, documents.c.project_id == tx.project_id)
        .where(vectors.c.model == vector_label(model), *conditions(only))
    )
    rows = tx.conn.execute(query.group_by(documents.c.id).order_by(distance).limit(limit), only.values(tx))
    return [Hit(Ref(kind, item_id), 1 - apart) for kind, item_id, apart in rows if 1 - apart >= least]


def of_items(tx: Tx, model: str, refs: Iterable[Ref]) -> dict[Ref, Vector]:
    """The unit vectors of each item's passages, in order. An item that has none yet is left out."""
    found: dict[Ref, Vector] = {}
    wanted = set(refs)
    for kind in {ref.kind for ref in wanted}:
        asked = {"project": tx.project_id, "kind": kind, "model": vector_label(model)}
        batches = in_batches(sorted(ref.id for ref in wanted if ref.kind == kind))
        rows = [row for items in batches for row in tx.conn.execute(_OF_ITEMS, asked | {"items": items}).all()]
        if not rows:
            continue
        if _on_sqlite(tx):
            packed = matrix.unpacked([row[1] for row in rows])
            units = packed / matrix.lengths(packed)[:, None]
        else:
            units = np.array([json.loads(row[1]) for row in rows], dtype=np.float32)
        ids, starts = np.unique([row[0] for row in rows], return_index=True)
        found.update(zip((Ref(kind, int(id_)) for id_ in ids), np.split(units, starts[1:]), strict=True))
    return found
