"""What has become of a project's folders: those that it has left, and those that it took over from another project."""

from datetime import datetime

from sqlalchemy import select

from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.tables.projects import marks

_FORMER = "folders.former"
_TAKEN_OVER = "folders.taken_over"
_MOST_FORMER = 200


def _times(tx: Tx, key: str) -> dict[str, datetime]:
    return {root: datetime.fromisoformat(time) for root, time in project_state.get(tx, key, {}).items()}


def former_roots(tx: Tx) -> dict[str, datetime]:
    """The worktrees that were removed or renamed, each with the last time that it was known to be the project's."""
    return _times(tx, _FORMER)


def note_left(tx: Tx, root: str, last_seen: datetime) -> None:
    former = project_state.get(tx, _FORMER, {}) | {root: last_seen.isoformat()}
    latest = sorted(former, key=former.get)[-_MOST_FORMER:]
    project_state.put(tx, _FORMER, {kept: former[kept] for kept in latest})


def last_seen_by_others(tx: Tx, root: str) -> datetime | None:
    """When another project, which has left this root, was last known to be there."""
    query = select(marks.c.value).filter_by(key=_FORMER).where(marks.c.project_id != tx.project_id)
    times = [datetime.fromisoformat(former[root]) for former in tx.conn.scalars(query) if root in former]
    return max(times, default=None)


def taken_over(tx: Tx) -> dict[str, datetime]:
    """The roots at which another project was before, each with the time since when it is this one's."""
    return _times(tx, _TAKEN_OVER)


def note_taken_over(tx: Tx, root: str, since: datetime) -> None:
    project_state.put(tx, _TAKEN_OVER, project_state.get(tx, _TAKEN_OVER, {}) | {root: since.isoformat()})
