"""The way in for claims that have a uid already, from node files or a team server: redacted, but not gated."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace

from hardwon.knowledge import clean_text, lifecycle
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import Entry
from hardwon.public import as_json
from hardwon.store import entries, entry_history
from hardwon.store.engine.database import Tx
from hardwon.text.plain import title_of

_DERIVED = ("id", "project_id", "updated_at", "freshness_class")
_COMPARED = [field.name for field in fields(Entry) if field.name not in _DERIVED]


def replaced_values(old: Entry, new: Entry, names: Iterable[str]) -> dict[str, object]:
    """The old values of those fields that differ, for the history, and exact enough for the change to be undone."""
    exact = {"anchors": [vars(anchor) for anchor in old.anchors], "last_relevant_at": old.last_relevant_at.isoformat()}
    differing = (name for name in names if getattr(old, name) != getattr(new, name))
    return {name: exact.get(name) or as_json(getattr(old, name)) for name in differing}


def receive(tx: Tx, claims: Sequence[Entry], detail: str = "") -> dict[str, Entry]:
    """Store each claim as given, in place of the entry with its uid or else under a new number; return them by uid.

    To keep what only this machine knows of an entry, such as its sources, pass the stored one with new values.
    Forgotten claims are left out. Old values go to the history, under `detail`. No node file becomes pending.
    """
    tombstones = forgotten(tx)
    wanted = list({claim.uid: claim for claim in claims if not tombstones.has_uid(claim.uid)}.values())
    for claim in wanted:
        clean_text.check_size("An entry", claim.content, *(fact.text for fact in claim.facts))
    stored = entries.by_uid(tx, (claim.uid for claim in wanted))
    unknown = len(wanted) - len(stored)
    numbers = iter(entries.new_ids(tx, unknown) if unknown else ())
    changed, history = {}, []
    for claim, _ in clean_text.redacted(tx.redactor, wanted):
        # A mark can be longer than the word that it replaces.
        clean_text.check_size("An entry", claim.content, *(fact.text for fact in claim.facts))
        claim = replace(claim, title=claim.title or title_of(claim.content), project_id=tx.project_id)
        if not (old := stored.get(claim.uid)):
            changed[claim.uid] = lifecycle.changed(tx, claim, id=next(numbers))
            history.append(entry_history.made(tx, changed[claim.uid].id, "arrived", detail))
        elif before := replaced_values(old, claim, _COMPARED):
            changed[claim.uid] = lifecycle.changed(tx, claim, id=old.id)
            history.append(entry_history.made(tx, old.id, "updated", detail, **before))
    entries.save(tx, *changed.values())
    entry_history.record(tx, *history)
    return stored | changed
