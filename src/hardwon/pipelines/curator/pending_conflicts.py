"""`.state/pending-conflicts.json`: the curator's open conflicts. It is made from the store, so no run can lose one."""

import json
from typing import Any

from hardwon.checkout.nodes.ids import node_id_for
from hardwon.checkout.repository import Checkout, private_folder
from hardwon.files import write_atomically
from hardwon.pipelines.schemas import level_of
from hardwon.public import as_json
from hardwon.store import conflicts, entries
from hardwon.store.conflicts import Conflict
from hardwon.store.engine.database import Tx
from hardwon.store.models import proposals
from hardwon.store.models.proposals import Proposal

FILE = "pending-conflicts.json"


def _record(tx: Tx, proposal: Proposal, conflict: Conflict) -> dict[str, Any]:
    sides = entries.get_many(tx, [conflict.newer_id, conflict.older_id])
    entry = sides.pop(proposal.entry_id)
    [target] = sides.values()
    return {
        "id": conflict.label,
        "detected_at": as_json(conflict.detected_at),
        "run_id": proposal.run_id,
        "candidate_origin": proposal.origin,
        "target_node_id": target.node_id,
        "rationale": conflict.rationale,
        "proposed_node": {
            "id": proposal.proposed_id or node_id_for(proposal.kind, entry.title),
            "title": entry.title,
            "kind": proposal.kind,
            "tags": list(entry.tags),
            "confidence": level_of(entry.confidence),
            "summary": proposal.summary,
            "body": entry.content,
        },
    }


def write(tx: Tx, checkout: Checkout) -> None:
    by_conflict = {proposal.conflict_id: proposal for proposal in proposals.in_conflict(tx)}
    records = [_record(tx, by_conflict[one.id], one) for one in conflicts.every_open(tx) if one.id in by_conflict]
    text = json.dumps({"schema_version": 1, "conflicts": records}, ensure_ascii=False, indent=2)
    write_atomically(private_folder(checkout, ".state") / FILE, text + "\n", private=True, durable=False)
