"""The items that still need vectors, and whose turn it is to make them."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Select, func, select

from hardwon.model import Ref
from hardwon.store.engine.database import ProjectStore, Tx
from hardwon.store.tables.index import documents
from hardwon.text.embeddings import vector_label


def _lacking(tx: Tx, model: str) -> list[Select[int, str, int]]:
    # Two ranges of the index, where `!=` would read the whole project.
    query = select(documents.c.id, documents.c.kind, documents.c.item_id).filter_by(project_id=tx.project_id)
    label = vector_label(model)
    return [query.where(documents.c.model < label), query.where(documents.c.model > label)]


def count(tx: Tx, model: str) -> int:
    return sum(tx.conn.scalar(query.with_only_columns(func.count())) or 0 for query in _lacking(tx, model))


def next_items(tx: Tx, model: str, limit: int) -> dict[int, Ref]:
    """The next items to embed, by document id. The latest come first, as the next prompt is likeliest to need them."""
    order = documents.c.model.desc(), documents.c.id.desc()
    for query in _lacking(tx, model):
        if rows := tx.conn.execute(query.order_by(*order).limit(limit)).all():
            return {id_: Ref(kind, item_id) for id_, kind, item_id in rows}  # type: ignore[arg-type]
    return {}


@contextmanager
def _file_lock(path: Path, wait: bool) -> Iterator[bool]:
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


@contextmanager
def turn(db: ProjectStore, wait: bool) -> Iterator[bool]:
    """Whether the caller may embed this project's backlog. The lock dies with its process."""
    engine = db.store.engine
    if db.store.is_sqlite:
        folder = Path(str(engine.url.database)).parent / "locks"
        folder.mkdir(mode=0o700, exist_ok=True)
        with _file_lock(folder / f"embedding-{db.project_id}.lock", wait) as mine:
            yield mine
        return
    key = zlib.crc32(f"embedding {db.project_id}".encode())
    with db.store.reading() as connection:
        if wait:
            connection.execute(select(func.pg_advisory_xact_lock(key)))
            yield True
        else:
            yield bool(connection.scalar(select(func.pg_try_advisory_xact_lock(key))))
