"""The review queue, and conflicts."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from hardwon.choices import check_page, one_of
from hardwon.errors import NotFound, Refused
from hardwon.knowledge import conflicts as conflict_rules
from hardwon.knowledge import lookup
from hardwon.knowledge.review_queue import ReviewItem, queue, queue_length, raised
from hardwon.model import Entry
from hardwon.project.entries.check import queue_gone_anchors
from hardwon.project.models.pipelines import refresh_pending_conflicts
from hardwon.project.workspace import Workspace
from hardwon.store import conflicts, entries, entry_lists
from hardwon.store.conflicts import Conflict, Resolution
from hardwon.store.engine.database import Tx

__all__ = ["ReviewItem"]


@dataclass(frozen=True)
class ConflictPair:
    """A conflict with both its entries. `newer` was said later."""

    id: int
    newer: Entry
    older: Entry
    rationale: str
    detected_at: datetime
    resolution: Resolution | None = None

    @property
    def label(self) -> str:
        return f"C{self.id}"

    @property
    def summary(self) -> str:
        """How the two stand now."""
        newer, older = self.newer.label, self.older.label
        if self.resolution is None:
            return f"{self.label} is open: {newer} contradicts {older}."
        if self.resolution == "replace":
            return f"{newer} supersedes {older}."
        if self.resolution == "reject":
            return f"{newer} is dismissed, and {older} stands."
        return f"{newer} and {older} both stand."


def with_entries(tx: Tx, found: list[Conflict]) -> list[ConflictPair]:
    sides = entries.get_many(tx, {side for conflict in found for side in (conflict.newer_id, conflict.older_id)})
    return [
        ConflictPair(c.id, sides[c.newer_id], sides[c.older_id], c.rationale, c.detected_at, c.resolution)
        for c in found
    ]


def review_queue(ws: Workspace, *, limit: int | None = None, offset: int = 0) -> list[ReviewItem]:
    check_page(limit, offset)
    queue_gone_anchors(ws)
    with ws.db.read() as tx:
        return queue(tx, limit, offset)


def review_count(ws: Workspace) -> int:
    with ws.db.read() as tx:
        return queue_length(tx)


def doubts(ws: Workspace) -> dict[int, list[str]]:
    """By entry, the reasons other than its age for which it, or one of its facts, waits for review."""
    found: dict[int, set[str]] = {}
    with ws.db.read() as tx:
        for item in raised(tx):
            if item.id.kind == "entry":
                found.setdefault(item.id.id, set()).add("flagged_fact" if item.id.fact else item.reason)
        for conflict in conflicts.every_open(tx):
            found.setdefault(conflict.older_id, set()).add("conflict")
    return {entry_id: sorted(reasons) for entry_id, reasons in found.items()}


def list_conflicts(ws: Workspace, *, limit: int | None = None, offset: int = 0) -> list[ConflictPair]:
    """The open ones, oldest first."""
    check_page(limit, offset)
    with ws.db.read() as tx:
        return with_entries(tx, conflicts.every_open(tx)[offset:][:limit])


def conflict_notice(ws: Workspace, entry: Entry) -> str:
    """What to tell somebody who has just edited, restored or promoted an entry that is in conflict; else nothing."""
    with ws.db.read() as tx:
        found = conflicts.open_of(tx, [entry.id]).get(entry.id, [])
        if not found:
            return ""
        is_pending = entry_lists.is_listed(tx, entry.id, entry_lists.PENDING)
    others = " and ".join(f"{entry.label_of(one.other_than(entry.id))} ({one.label})" for one in found)
    kept_out = "" if entry.compiled_at or is_pending else ", and stays out of the wiki until that is settled"
    return f"It contradicts {others}{kept_out}; see `hardwon review`."


def _named(tx: Tx, name: str) -> Conflict:
    hint = "`hardwon conflicts` lists the open ones."
    if number := re.fullmatch(r"c?0*([0-9]{1,9})", name.strip(), re.IGNORECASE):
        if not (conflict := conflicts.get(tx, int(number[1]))):
            raise NotFound(f"There is no conflict C{number[1]}.", hint)
        return conflict
    entry = lookup.entry(tx, name)
    found = conflicts.open_of(tx, [entry.id]).get(entry.id, [])
    if not found:
        raise NotFound(f"{entry.label} is in no open conflict.", hint)
    if len(found) > 1:
        raise Refused(f"{entry.label} is in several conflicts.", f"Name one of {', '.join(c.label for c in found)}.")
    return found[0]


def resolve(ws: Workspace, conflict_id: str | int, resolution: str) -> ConflictPair:
    """Settle a conflict, named by its number (`3`, `C3`) or by an entry (`K042`) that is in no other."""
    choice: Resolution = one_of(resolution, get_args(Resolution), "a way to settle a conflict", "resolution")
    with ws.db.write() as tx:
        [settled] = with_entries(tx, [conflict_rules.resolve(tx, _named(tx, str(conflict_id)), choice)])
    refresh_pending_conflicts(ws)
    return settled


def reopen(ws: Workspace, conflict_id: str | int) -> ConflictPair:
    """Undo `resolve`. The conflict is named by its number."""
    with ws.db.write() as tx:
        [reopened] = with_entries(tx, [conflict_rules.reopen(tx, _named(tx, str(conflict_id)))])
    refresh_pending_conflicts(ws)
    return reopened
