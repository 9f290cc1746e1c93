"""Pairs of entries that contradict each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, bindparam, exists, or_, select

from hardwon.model import ClaimClass
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.entries import entries
from hardwon.store.tables.knowledge import conflicts

Resolution = Literal["replace", "reject", "keep-both"]


@dataclass(frozen=True)
class Conflict:
    id: int
    newer_id: int
    older_id: int
    rationale: str
    detected_at: datetime
    resolution: Resolution | None = None
    resolved_at: datetime | None = None
    resolved_by: str | None = None

    @property
    def label(self) -> str:
        return f"C{self.id}"

    def other_than(self, entry_id: int) -> int:
        return self.older_id if entry_id == self.newer_id else self.newer_id


def _is_live(
    entry_id: ColumnElement[int], classes: Sequence[ClaimClass] = ("claim", "evidence")
) -> ColumnElement[bool]:
    side = entries.alias()
    same = (side.c.project_id == conflicts.c.project_id, side.c.id == entry_id)
    of_class = or_(*(side.c.claim_class == name for name in classes))
    return exists().where(*same, of_class, ~side.c.dismissed, side.c.superseded_by.is_(None))


# A conflict sleeps while either side is dismissed or superseded, and wakes if that is undone.
_OPEN = (conflicts.c.resolution.is_(None), _is_live(conflicts.c.newer_id), _is_live(conflicts.c.older_id))
_OF_PROJECT = select(*(conflicts.c[name] for name in Conflict.__annotations__)).filter_by(
    project_id=bindparam("project")
)
# Built once, because every prompt runs them and building costs more than running.
_OPEN_BY_SIDE = {
    side: _OF_PROJECT.where(conflicts.c[side].in_(bindparam("ids", expanding=True)), *_OPEN)
    for side in ("newer_id", "older_id")
}


def _found(tx: Tx, query: Select[Any], **values: object) -> list[Conflict]:
    rows: Iterable[Sequence[Any]] = tx.conn.execute(query, {"project": tx.project_id, **values})
    return sorted((Conflict(*row) for row in rows), key=lambda found: found.id)


def _where(tx: Tx, *conditions: ColumnElement[bool]) -> list[Conflict]:
    return _found(tx, _OF_PROJECT.where(*conditions))


def every(tx: Tx) -> list[Conflict]:
    return _where(tx)


def every_open(tx: Tx) -> list[Conflict]:
    return _where(tx, *_OPEN)


def get(tx: Tx, conflict_id: int) -> Conflict | None:
    return next(iter(_where(tx, conflicts.c.id == conflict_id)), None)


def open_of(tx: Tx, ids: Iterable[int]) -> dict[int, list[Conflict]]:
    """The open conflicts of those entries that have any."""
    found: dict[int, list[Conflict]] = {}
    for batch in in_batches(ids):
        for side, query in _OPEN_BY_SIDE.items():
            for conflict in _found(tx, query, ids=batch):
                found.setdefault(getattr(conflict, side), []).append(conflict)
    return found


def between(tx: Tx, one: int, other: int) -> Conflict | None:
    """The latest conflict between two entries, settled or not."""
    found = _where(tx, conflicts.c.newer_id.in_([one, other]), conflicts.c.older_id.in_([one, other]))
    return found[-1] if found else None


def in_conflict(tx: Tx) -> list[Select[Any]]:
    """Queries for the ids on each side of the open conflicts. For the store's other query modules."""
    here = conflicts.c.project_id == tx.project_id
    return [select(side).where(here, *_OPEN) for side in (conflicts.c.newer_id, conflicts.c.older_id)]


def between_claims(tx: Tx) -> list[Select[Any]]:
    """As `disputed`, but only of the conflicts whose sides are both claims."""
    both = [_is_live(side, ["claim"]) for side in (conflicts.c.newer_id, conflicts.c.older_id)]
    return [ids.where(*both) for ids in in_conflict(tx)]


def save(tx: Tx, conflict: Conflict) -> Conflict:
    """Store a conflict and return it. One whose id is 0 gets the project's next number."""
    last = project_state.get(tx, "last_conflict", 0)
    conflict = replace(conflict, id=conflict.id or last + 1)
    project_state.put(tx, "last_conflict", max(last, conflict.id))
    upsert(tx.conn, conflicts, [vars(conflict) | {"project_id": tx.project_id}])
    return conflict
