"""Which items a look-up may return. Filters apply before the cut, so they never leave a page short."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, bindparam, or_

from hardwon.model import EntryType, Ref
from hardwon.store.engine.database import Tx
from hardwon.store.tables.index import documents

# "retired" is a note, or an entry that was dismissed or superseded.
Standing = Literal["claim", "evidence", "excerpt", "retired"]


class Hit(NamedTuple):
    ref: Ref
    score: float


@dataclass(frozen=True)
class Filter:
    """`entry_types` narrows the entries and lets excerpts through; `outside_session` does the reverse."""

    standings: tuple[Standing, ...] = ("claim", "evidence", "excerpt")
    entry_types: tuple[EntryType, ...] | None = None
    origin: str | None = None
    since: datetime | None = None
    current_only: bool = False
    outside_session: str | None = None

    @property
    def shape(self) -> "Filter":
        """Without the values that differ from call to call. Building a statement costs more than running it."""
        return replace(
            self, since=self.since and datetime.min.replace(tzinfo=UTC), outside_session=self.outside_session and "?"
        )

    def values(self, tx: Tx) -> dict[str, object]:
        return {"project": tx.project_id, "since": self.since, "now": tx.now, "session": self.outside_session}


def conditions(only: Filter) -> list[ColumnElement[bool]]:
    """To be run with the filter's `values`."""
    column = documents.c
    # As an expression, so that no planner walks the whole project instead of starting from the few matches.
    found = [column.project_id + "" == bindparam("project"), or_(*(column.standing == each for each in only.standings))]
    if only.entry_types is not None:
        found.append(or_(column.entry_type.is_(None), *(column.entry_type == each for each in only.entry_types)))
    if only.origin:
        found.append(column.origin == only.origin)
    if only.since:
        found.append(column.time >= bindparam("since"))
    if only.current_only:
        found.append(or_(column.current_until.is_(None), column.current_until >= bindparam("now")))
    if only.outside_session:
        found.append(or_(column.session_id.is_(None), column.session_id != bindparam("session")))
    return found
