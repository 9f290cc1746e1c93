"""Dismissing many entries in one step, which can be looked at first and undone as one."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal

from hardwon.errors import Refused
from hardwon.knowledge import conflicts, lifecycle
from hardwon.model import Entry
from hardwon.project.models.pipelines import refresh_pending_conflicts
from hardwon.project.workspace import Workspace
from hardwon.store import entries, entry_history, entry_lists, project_state
from hardwon.store.engine.database import Tx

# "stale" are the stale claims of the review queue. "doubtful" have low confidence, and have long been irrelevant.
Which = Literal["stale", "doubtful"]

LONG_IRRELEVANT = timedelta(days=90)
_LAST_TIME = "last_bulk_dismissal"
_REASONS: dict[Which, str] = {
    "stale": "stale",
    "doubtful": f"low confidence, and not relevant for over {LONG_IRRELEVANT.days} days",
}


def _candidates(tx: Tx, which: Which) -> list[Entry]:
    if which == "stale":
        return entry_lists.matching(tx, entry_lists.STALE)
    return entry_lists.doubtful(tx, tx.now - LONG_IRRELEVANT)


def would_dismiss(ws: Workspace, which: Which = "doubtful") -> list[Entry]:
    with ws.db.read() as tx:
        return _candidates(tx, which)


def dismiss_stale(ws: Workspace, which: Which = "doubtful", only: Collection[int] | None = None) -> list[Entry]:
    """Dismiss all such entries, or `only` those that a person was shown. One that was confirmed meanwhile stays."""
    with ws.db.write() as tx:
        chosen = [entry for entry in _candidates(tx, which) if only is None or entry.id in only]
        dismissed = [lifecycle.dismiss(tx, entry, _REASONS[which]) for entry in chosen]
        if dismissed:
            project_state.put(tx, _LAST_TIME, tx.now.isoformat())
    refresh_pending_conflicts(ws)
    return dismissed


def undo(ws: Workspace, time: datetime | None = None) -> list[Entry]:
    """Restore what was dismissed in the step at `time`, which is each entry's `updated_at`; by default the last."""
    with ws.db.write() as tx:
        last = project_state.get(tx, _LAST_TIME)
        if time is None and last:
            time = datetime.fromisoformat(last)
        ids = entry_history.entries_changed_at(tx, time, "dismissed") if time else set()
        # One that has been restored and dismissed again since was somebody's later decision.
        still_so = [entry for entry in entries.get_many(tx, ids).values() if _dismissed_at(tx, entry) == time]
        if not still_so:
            raise Refused("There is nothing to undo: no entry is still dismissed from that step.")
        restored = [conflicts.check_returned(tx, lifecycle.undismiss(tx, entry)) for entry in still_so]
    refresh_pending_conflicts(ws)
    return restored


def _dismissed_at(tx: Tx, entry: Entry) -> datetime | None:
    dismissal = lifecycle.last_dismissal(tx, entry)
    return dismissal.time if entry.dismissed and dismissal else None
