"""Finding, opening and settling conflicts. One lasts until a person picks a side, keeps both, or rewrites one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from hardwon.errors import Refused
from hardwon.knowledge import clean_text, lifecycle, lookup
from hardwon.knowledge.duplicate_or_conflict import contradiction
from hardwon.knowledge.intake import Intake
from hardwon.model import Entry
from hardwon.store import conflicts, entry_history
from hardwon.store.conflicts import Conflict, Resolution
from hardwon.store.engine.database import Tx

# Reports on a moment, which state no rule that could be contradicted.
_NEVER_CONFLICT = ("finding", "narrative", "fix")
_MOST_CONFLICTS = 3
# The conflict's own rationale quotes the winner, whose words must go if it is ever forgotten.
_LOST = "It was contradicted, and a person chose the other statement."


def said_at(entry: Entry) -> datetime:
    """When an entry was last said, which may be long before it was imported."""
    return max((source.time for source in entry.sources), default=entry.created_at)


def _states_a_rule(entry: Entry) -> bool:
    return entry.origin not in _NEVER_CONFLICT and not entry.facts


def contradicting(entry: Entry, alikes: Sequence[Entry]) -> list[tuple[Entry, str]]:
    """Those of the live look-alikes that contradict the entry, claims first, each with the reason."""
    if not _states_a_rule(entry):
        return []
    rules = (other for other in alikes if other.live and _states_a_rule(other))
    found = [(other, why) for other in rules if (why := contradiction(entry.content, other.content))]
    return sorted(found, key=lambda pair: (pair[0].claim_class != "claim", -pair[0].id))[:_MOST_CONFLICTS]


def _record(tx: Tx, conflict: Conflict, action: str, detail: str) -> None:
    sides = (conflict.newer_id, conflict.older_id)
    entry_history.record(tx, *(entry_history.made(tx, side, action, detail) for side in sides))


def open_conflict(tx: Tx, one: Entry, other: Entry, rationale: str) -> Conflict:
    """Open a conflict between two entries. One that is open, or was settled by keeping both, is returned instead."""
    known = conflicts.between(tx, one.id, other.id)
    if known and known.resolution in (None, "keep-both"):
        return known
    return _open(tx, one, other, rationale)


def _open(tx: Tx, one: Entry, other: Entry, rationale: str) -> Conflict:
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


def _contradicting_in_store(tx: Tx, entry: Entry) -> list[tuple[Entry, str]]:
    alikes = Intake(tx, [entry], ()).look_alikes(entry)
    in_scope = [other for other in alikes if other.id != entry.id and set(other.paths) == set(entry.paths)]
    return contradicting(entry, in_scope)


def _kept_apart(tx: Tx, entry: Entry) -> Entry:
    """The entry, unpublished if the wiki would otherwise state both it and a claim that it is in conflict with."""
    for conflict in open_of(tx, [entry.id]).get(entry.id, []):
        other = lookup.entry(tx, conflict.other_than(entry.id))
        if other.claim_class == "claim" and other.compiled_at:
            return lifecycle.unpublish(tx, entry, f"until {conflict.label} is settled")
    return entry


def check_returned(tx: Tx, entry: Entry) -> Entry:
    """Open the conflicts of an entry that is live again, as if it had just been added."""
    if not entry.live:
        return entry
    for other, why in _contradicting_in_store(tx, entry):
        open_conflict(tx, entry, other, why)
    return _kept_apart(tx, entry)


def check_rewritten(tx: Tx, before: Entry, entry: Entry) -> Entry:
    """End the conflicts that an entry's new text is out of, and open those that it gets into."""
    if not entry.live:
        return entry
    for conflict in open_of(tx, [entry.id]).get(entry.id, []):
        newer, older = lookup.entry(tx, conflict.newer_id), lookup.entry(tx, conflict.older_id)
        if why := contradiction(newer.content, older.content):
            conflicts.save(tx, replace(conflict, rationale=clean_text.remark(tx.redactor, why)))
        else:
            _settle(tx, conflict, "keep-both", f"{conflict.label}: {entry.label} was rewritten")
    for other, why in _contradicting_in_store(tx, entry):
        known = conflicts.between(tx, entry.id, other.id)
        # Whoever kept both did not see this contradiction.
        if known and known.resolution and not contradiction(before.content, other.content):
            _open(tx, entry, other, why)
        else:
            open_conflict(tx, entry, other, why)
    return _kept_apart(tx, entry)


def _settle(tx: Tx, conflict: Conflict, resolution: Resolution, detail: str) -> Conflict:
    _record(tx, conflict, "resolved", detail)
    return conflicts.save(tx, replace(conflict, resolution=resolution, resolved_at=tx.now, resolved_by=tx.author.name))


def resolve(tx: Tx, conflict: Conflict, resolution: Resolution) -> Conflict:
    """Settle a conflict.

    `replace` has the newer supersede the older, `reject` dismisses the newer, and `keep-both` lets both stand.
    """
    if conflict.resolution:
        raise Refused(f"{conflict.label} was already settled by {conflict.resolved_by}: {conflict.resolution}.")
    newer, older = lookup.entry(tx, conflict.newer_id), lookup.entry(tx, conflict.older_id)
    for entry in (newer, older):
        if not entry.live:
            raise Refused(f"{conflict.label} needs no answer, because {entry.label} no longer stands.")
    detail = f"{conflict.label}: {resolution}"
    settled = _settle(tx, conflict, resolution, detail)
    if resolution == "reject":
        lifecycle.dismiss(tx, newer, f"rejected in favour of {older.label}")
    elif resolution == "replace":
        lifecycle.supersede(tx, older, lifecycle.promote(tx, newer, detail), _LOST)
    else:
        for entry in (newer, older):
            lifecycle.promote(tx, entry, detail)
    return settled


def reopen(tx: Tx, conflict: Conflict) -> Conflict:
    """Undo `resolve`: the side that lost is live again, and what was promoted is evidence again."""
    if conflict.resolved_at is None:
        raise Refused(f"{conflict.label} is still open, so there is nothing to undo.")
    latest = conflicts.between(tx, conflict.newer_id, conflict.older_id)
    if latest and latest.id != conflict.id:
        raise Refused(f"The two entries of {conflict.label} have been in conflict again since, in {latest.label}.")
    newer, older = lookup.entry(tx, conflict.newer_id), lookup.entry(tx, conflict.older_id)
    if conflict.resolution == "reject":
        newer = lifecycle.undismiss(tx, newer)
    elif conflict.resolution == "replace" and older.superseded_by == newer.id:
        older = lifecycle.unsupersede(tx, older)
    promoted = entry_history.entries_changed_at(tx, conflict.resolved_at, "promoted")
    for entry in (newer, older):
        if not entry.live:
            raise Refused(f"{conflict.label} cannot be opened again, because {entry.label} no longer stands.")
        if entry.id in promoted:
            lifecycle.demote(tx, entry, f"{conflict.label} is open again")
    _record(tx, conflict, "reopened", conflict.label)
    reopened = conflicts.save(tx, replace(conflict, resolution=None, resolved_at=None, resolved_by=None))
    _kept_apart(tx, lookup.entry(tx, newer.id))
    return reopened
