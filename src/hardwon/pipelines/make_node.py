"""Making a node of a candidate's evidence. The file itself is written once the transaction has committed."""

from collections.abc import Mapping

from hardwon.knowledge import lifecycle
from hardwon.model import Entry
from hardwon.pipelines.outcomes import InConflict
from hardwon.store import conflicts, entries, nodes
from hardwon.store.engine.database import Tx


def publish(tx: Tx, entry: Entry, node_id: str, front_matter: Mapping[str, object], detail: str) -> Entry:
    entry = lifecycle.promote(tx, entry, detail)
    entry = lifecycle.change(tx, entry, "published", detail, node_id=node_id, compiled_at=tx.now)
    nodes.queue_writes(tx, [entry.id], front_matter)
    return entry


def set_aside(tx: Tx, entry: Entry, why: str) -> None:
    """Make a note of it. A candidate may only have repeated a claim, and that stays as it is."""
    if entry.claim_class == "evidence":
        lifecycle.change(tx, entry, "dropped", why, claim_class="note", held=None)


def live_conflict(tx: Tx, origin: str, entry: Entry) -> InConflict | None:
    """The open conflict between this evidence and a claim, which only a person may settle."""
    if entry.claim_class == "claim":
        return None
    for conflict in conflicts.open_of(tx, [entry.id]).get(entry.id, ()):
        other = entries.get(tx, conflict.other_than(entry.id))
        if other and other.claim_class == "claim":
            return InConflict(origin, conflict.label, other.node_id, conflict.rationale)
    return None
