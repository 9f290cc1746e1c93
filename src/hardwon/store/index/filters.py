"""Which items a look-up may return. Filters apply before the cut, so they never leave a page short."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, bindparam, false, or_, select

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
    """Which items a look-up may return.

    `entry_types` narrows the entries and lets excerpts through; `outside_sessions` does the reverse.
    """

    standings: tuple[Standing, ...] = ("claim", "evidence", "excerpt")
    entry_types: tuple[EntryType, ...] | None = None
    origin: str | None = None
    since: datetime | None = None
    current_only: bool = False
    outside_sessions: tuple[str, ...] = ()
    until: datetime | None = None

    @property
    def shape(self) -> "Filter":
        """The filter without the values that differ from call to call, as the cache key of its statement."""
        any_time = datetime.min.replace(tzinfo=UTC)
        return replace(
            self,
            since=self.since and any_time,
            until=self.until and any_time,
            outside_sessions=("?",) if self.outside_sessions else (),
        )

    def values(self, tx: Tx) -> dict[str, object]:
        return {
            "project": tx.project_id,
            "since": self.since,
            "until": self.until,
            "now": tx.now,
            "sessions": list(self.outside_sessions),
        }


def conditions(only: Filter) -> list[ColumnElement[bool]]:
    """The SQL conditions that a filter stands for. Run them with the filter's `values`."""
    column = documents.c
    # As an expression, so that no planner walks the whole project instead of starting from the few matches.
    found = [column.project_id + "" == bindparam("project")]
    found.append(or_(false(), *(column.standing == each for each in only.standings)))
    if only.entry_types is not None:
        found.append(or_(column.entry_type.is_(None), *(column.entry_type == each for each in only.entry_types)))
    if only.origin:
        found.append(column.origin == only.origin)
    if only.since:
        found.append(column.time >= bindparam("since"))
    if only.until:
        found.append(column.time < bindparam("until"))
    if only.current_only:
        found.append(or_(column.current_until.is_(None), column.current_until >= bindparam("now")))
    if only.outside_sessions:
        outside = column.session_id.not_in(bindparam("sessions", expanding=True))
        found.append(or_(column.session_id.is_(None), outside))
    return found


def latest(tx: Tx, only: Filter, limit: int) -> list[Ref]:
    """The items that pass the filter, newest first."""
    query = select(documents.c.kind, documents.c.item_id).filter_by(project_id=tx.project_id).where(*conditions(only))
    rows = tx.conn.execute(query.order_by(documents.c.time.desc()).limit(limit), only.values(tx))
    return [Ref(kind, item_id) for kind, item_id in rows]
