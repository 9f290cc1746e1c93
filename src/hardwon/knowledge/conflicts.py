"""Opening and settling conflicts. One lasts until a person picks replace, reject or keep both."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from hardwon.errors import Refused
from hardwon.knowledge import clean_text, lifecycle, lookup
from hardwon.model import Entry
from hardwon.store import conflicts, entry_history
from hardwon.store.conflicts import Conflict, Resolution
from hardwon.store.engine.database import Tx


def said_at(entry: Entry) -> datetime:
    """When it was last said, which may be long before it was imported."""
    return max((source.time for source in entry.sources), default=entry.created_at)


def open_conflict(tx: Tx, one: Entry, other: Entry, rationale: str) -> Conflict:
    """The pair's conflict. One that is open already, or that a person settled by keeping both, is not opened again."""
    known = conflicts.between(tx, one.id, other.id)
    if known and known.resolution in (None, "keep-both"):
        return known
    older, newer = sorted((one, other), key=lambda entry: (said_at(entry), entry.id))
    conflict = conflicts.save(tx, Conflict(0, newer.id, older.id, clean_text.remark(tx.redactor, rationale), tx.now))
    entry_history.record(
        tx,
        entry_history.made(tx, newer.id, "disputed", f"{conflict.label}, with {older.label}"),
        entry_history.made(tx, older.id, "disputed", f"{conflict.label}, with {newer.label}"),
    )
    return conflict


def open_of(tx: Tx, ids: Iterable[int]) -> dict[int, list[Conflict]]:
    """The open conflicts of those entries that have any."""
    return conflicts.open_of(tx, ids)


def resolve(tx: Tx, conflict: Conflict, resolution: Resolution) -> Conflict:
    """`replace` has the newer supersede the older, `reject` dismisses the newer, and `keep-both` lets both stand."""
    if conflict.resolution:
        raise Refused(f"{conflict.label} was already settled by {conflict.resolved_by}: {conflict.resolution}.")
    newer, older = lookup.entry(tx, conflict.newer_id), lookup.entry(tx, conflict.older_id)
    if gone := next((entry for entry in (newer, older) if not entry.standing), None):
        raise Refused(f"{conflict.label} needs no answer, because {gone.label} no longer stands.")
    settled = conflicts.save(
        tx, replace(conflict, resolution=resolution, resolved_at=tx.now, resolved_by=tx.author.name)
    )
    detail = f"{conflict.label}: {resolution}"
    entry_history.record(tx, *(entry_history.made(tx, entry.id, "resolved", detail) for entry in (newer, older)))
    if resolution == "reject":
        lifecycle.dismiss(tx, newer, f"rejected in favour of {older.label}")
    elif resolution == "replace":
        lifecycle.supersede(tx, older, lifecycle.promote(tx, newer, detail), conflict.rationale or detail)
    else:
        for entry in (newer, older):
            lifecycle.promote(tx, entry, detail)
    return settled
