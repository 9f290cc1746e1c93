"""The compilation history."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

from sqlalchemy import delete, func, insert, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.tables.wiki import compilations


@dataclass(frozen=True)
class Compilation:
    id: int
    kind: Literal["compile", "rebuild"]
    compiled_at: datetime
    author: str
    entries_compiled: int
    entries_retired: int
    context_before: str
    context_after: str


@dataclass(frozen=True)
class Outline:
    """A compilation without its text: the entries that its Recent Changes name, and all that its context cites."""

    id: int
    kind: Literal["compile", "rebuild"]
    compiled_at: datetime
    entries_compiled: int
    entries_retired: int
    recent: list[int]
    cited: list[int]


_WHOLE = select(*(compilations.c[field.name] for field in fields(Compilation))).order_by(compilations.c.id.desc())
_OUTLINES = select(*(compilations.c[field.name] for field in fields(Outline))).order_by(compilations.c.id.desc())


def newest_first(tx: Tx, limit: int, offset: int = 0) -> list[Compilation]:
    rows = tx.conn.execute(_WHOLE.filter_by(project_id=tx.project_id).limit(limit).offset(offset))
    return [Compilation(*row) for row in rows]


def get(tx: Tx, number: int) -> Compilation | None:
    row = tx.conn.execute(_WHOLE.filter_by(project_id=tx.project_id, id=number)).first()
    return Compilation(*row) if row else None


def latest(tx: Tx) -> Outline | None:
    row = tx.conn.execute(_OUTLINES.filter_by(project_id=tx.project_id).limit(1)).first()
    return Outline(*row) if row else None


def next_id(tx: Tx) -> int:
    return (tx.conn.scalar(select(func.max(compilations.c.id)).filter_by(project_id=tx.project_id)) or 0) + 1


def add(tx: Tx, outline: Outline, before: str, after: str) -> None:
    snapshots = {"context_before": before, "context_after": after}
    row = vars(outline) | snapshots | {"project_id": tx.project_id, "author": tx.author.name}
    tx.conn.execute(insert(compilations), row)


def remove(tx: Tx, number: int) -> None:
    tx.conn.execute(delete(compilations).filter_by(project_id=tx.project_id, id=number))


def snapshots(tx: Tx) -> Iterator[str]:
    for number in range(1, next_id(tx)):
        if made := get(tx, number):
            yield from (made.context_before, made.context_after)


def rewrite_snapshots(tx: Tx, rewrite: Callable[[str], str]) -> None:
    for number in range(1, next_id(tx)):
        if old := get(tx, number):
            before, after = rewrite(old.context_before), rewrite(old.context_after)
            if (before, after) != (old.context_before, old.context_after):
                row = update(compilations).filter_by(project_id=tx.project_id, id=number)
                tx.conn.execute(row.values(context_before=before, context_after=after))
