"""What has become of a project's folders: those that it has left, and those that it took over from another project."""

from datetime import datetime

from hardwon.store import project_state
from hardwon.store.engine.database import Tx

_FORMER = "folders.former"
_TAKEN_OVER = "folders.taken_over"
_MOST_FORMER = 200


def former_roots(tx: Tx) -> list[str]:
    """The worktrees that were removed or renamed, the latest last."""
    return list(project_state.get(tx, _FORMER, []))


def note_left(tx: Tx, root: str) -> None:
    others = [former for former in former_roots(tx) if former != root]
    project_state.put(tx, _FORMER, [*others, root][-_MOST_FORMER:])


def taken_over(tx: Tx) -> dict[str, datetime]:
    """The roots at which another project was before, each with the time since when it is this one's."""
    return {root: datetime.fromisoformat(since) for root, since in project_state.get(tx, _TAKEN_OVER, {}).items()}


def note_taken_over(tx: Tx, root: str, since: datetime) -> None:
    project_state.put(tx, _TAKEN_OVER, project_state.get(tx, _TAKEN_OVER, {}) | {root: since.isoformat()})
