"""Conflicts between nodes that have just arrived and claims made on this machine, which no reviewer saw together."""

from collections.abc import Sequence

from hardwon.knowledge import conflicts
from hardwon.knowledge.duplicate_or_conflict import contradiction
from hardwon.knowledge.intake import Intake
from hardwon.model import Entry
from hardwon.store import entries, nodes
from hardwon.store.engine.database import ProjectStore

# More at once is a first clone or an import, which would make a prompt wait.
_MOST_COMPARED = 200


def _is_rule(entry: Entry) -> bool:
    return entry.live and entry.claim_class == "claim" and not entry.facts


def open_conflicts(db: ProjectStore, root: str, arrived: Sequence[int]) -> None:
    """Open a conflict for each node that has just `arrived` and contradicts a claim that holds in this checkout."""
    if not 0 < len(arrived) <= _MOST_COMPARED:
        return
    with db.read() as tx:
        new = [entry for entry in entries.get_many(tx, arrived).values() if entry.origin == "node" and _is_rule(entry)]
        intake = Intake(tx, new, ())
        pairs = [(entry, own) for entry in new for own in intake.look_alikes(entry) if own.origin != "node"]
        files = nodes.files_of(tx, root, (own.id for _, own in pairs))
    here = {entry_id for entry_id, file in files.items() if file.state == "held"}
    opposed = []
    for entry, own in pairs:
        holds_here = own.id in here or not own.node_id
        if _is_rule(own) and holds_here:
            why = contradiction(entry.content, own.content)
            if why:
                opposed.append((entry, own, why))
    if opposed:
        with db.write() as tx:
            for entry, own, why in opposed:
                conflicts.open_conflict(tx, entry, own, why)
