"""Excerpts to rows and back. Text must be redacted before it gets here."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, delete, select, update

from hardwon.model import Excerpt, Ref
from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.excerpts import excerpts
from hardwon.store.tables.projects import projects

# With the columns in the order of `Excerpt`'s fields, of which `files` is the last.
OF_PROJECT = select(*(excerpts.c[field.name] for field in fields(Excerpt))).where(
    excerpts.c.project_id == bindparam("project")
)
_BY_ID = OF_PROJECT.where(excerpts.c.id.in_(bindparam("ids", expanding=True))).order_by(excerpts.c.id)


def from_row(row: Row[Any]) -> Excerpt:
    """A row of `OF_PROJECT`."""
    values: list[Any] = list(row)
    values[-1] = tuple(values[-1])
    return Excerpt(*values)


def where(tx: Tx, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Excerpt]:
    """The excerpts that meet the conditions, in order of id. For the store's other query modules."""
    query = OF_PROJECT.where(*conditions).order_by(excerpts.c.id).limit(limit)
    return [from_row(row) for row in tx.conn.execute(query, {"project": tx.project_id}).all()]


def get_many(tx: Tx, ids: Iterable[int]) -> dict[int, Excerpt]:
    found = {}
    for batch in in_batches(ids):
        for row in tx.conn.execute(_BY_ID, {"project": tx.project_id, "ids": batch}).all():
            found[row.id] = from_row(row)
    return found


def get(tx: Tx, excerpt_id: int) -> Excerpt | None:
    return get_many(tx, [excerpt_id]).get(excerpt_id)


def of_session(tx: Tx, session_id: str) -> list[Excerpt]:
    return sorted(where(tx, excerpts.c.session_id == session_id), key=lambda excerpt: excerpt.position)


def ids_by_key(tx: Tx, keys: Iterable[str]) -> dict[str, int]:
    query = select(excerpts.c.key, excerpts.c.id).filter_by(project_id=tx.project_id)
    return {
        row.key: row.id for batch in in_batches(keys) for row in tx.conn.execute(query.where(excerpts.c.key.in_(batch)))
    }


def ids_of_commits(tx: Tx, commits: Iterable[str]) -> list[int]:
    query = select(excerpts.c.id).filter_by(project_id=tx.project_id)
    batches = (tx.conn.scalars(query.where(excerpts.c.commit.in_(batch))) for batch in in_batches(commits))
    return [excerpt_id for ids in batches for excerpt_id in ids]


def put(tx: Tx, by_key: Mapping[str, Excerpt]) -> None:
    """Store and index excerpts under the ids that they have."""
    common = {"project_id": tx.project_id, "revision": tx.revision}
    upsert(tx.conn, excerpts, [vars(excerpt) | common | {"key": key} for key, excerpt in by_key.items()])
    index.put(tx, list(by_key.values()))


def save(tx: Tx, by_key: Mapping[str, Excerpt]) -> list[Excerpt]:
    """Store and index excerpts, and return those that are new or changed. A known key keeps its id."""
    ids = ids_by_key(tx, by_key)
    stored = get_many(tx, ids.values())
    if new := [key for key in by_key if key not in ids]:
        raised = update(projects).filter_by(id=tx.project_id).values(last_excerpt=projects.c.last_excerpt + len(new))
        last = tx.conn.execute(raised.returning(projects.c.last_excerpt)).scalar_one()
        ids.update(zip(new, range(last - len(new) + 1, last + 1), strict=True))
    numbered = {key: replace(excerpt, id=ids[key], project_id=tx.project_id) for key, excerpt in by_key.items()}
    changed = {key: excerpt for key, excerpt in numbered.items() if excerpt != stored.get(excerpt.id)}
    put(tx, changed)
    return list(changed.values())


def delete_many(tx: Tx, ids: Iterable[int]) -> None:
    for batch in in_batches(ids):
        index.drop(tx, [Ref("excerpt", excerpt_id) for excerpt_id in batch])
        tx.conn.execute(delete(excerpts).filter_by(project_id=tx.project_id).where(excerpts.c.id.in_(batch)))
