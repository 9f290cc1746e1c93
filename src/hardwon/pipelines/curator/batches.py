"""What the curator is shown: the waiting candidates, a batch at a time, with the nodes that they touch."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from hardwon.checkout.nodes import ids, view
from hardwon.knowledge import conflicts
from hardwon.model import ENTRY_TYPES, Entry
from hardwon.pipelines import session_logs
from hardwon.pipelines.chunks import packed
from hardwon.pipelines.schemas import level_of
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site
from hardwon.public import as_json
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.store.entry_lists import MIN_CONFIDENCE
from hardwon.store.models import proposals
from hardwon.store.models.proposals import Proposal
from hardwon.text.tokens import terms

# The answer repeats each candidate, so it is the output that bounds a batch.
_BATCH_CHARACTERS = 16_000
_LEAST_A_CANDIDATE = 1_000
# Search always has a best result. It is a hint only if it shares this much of the shorter text's vocabulary.
_LEAST_OVERLAP = 0.2
# Two texts that share this much may be about one thing.
SAME_SUBJECT = 0.4

Search = Callable[[str], Sequence[Entry]]


@dataclass(frozen=True)
class Waiting:
    """A candidate, with its evidence."""

    proposal: Proposal
    entry: Entry

    @property
    def rejected(self) -> bool:
        """Whether a person has dealt with it already, so that there is nothing to ask."""
        return self.entry.dismissed or self.entry.superseded_by is not None


Batch = list[Waiting]


def nodes_here(site: Site, tx: Tx, found: Collection[Entry]) -> dict[str, Entry]:
    """Those of the entries that are live nodes, as this checkout has them, by node id."""
    seen = view.as_seen(tx, site.checkout, [entry for entry in found if entry.node_id])
    return {str(entry.node_id): entry for entry in seen if entry.live}


def waiting(site: Site, logs: Sequence[SessionLog]) -> list[Waiting]:
    """The candidates that wait for the curator.

    A log whose candidates were all curated, but which does not say so, has been queued again by a person.
    """
    with site.db.write() as tx:
        for log in logs:
            if "curator_processed_at" not in log.values:
                known = proposals.of_session(tx, log.session_id)
                if known and all(proposal.run_id for proposal in known):
                    proposals.queue_again(tx, log.session_id)
        found = proposals.waiting(tx)
        evidence = entries.get_many(tx, (proposal.entry_id for proposal in found))
    return [Waiting(proposal, evidence[proposal.entry_id]) for proposal in found]


def in_batches(candidates: Sequence[Waiting]) -> list[Batch]:
    asked = (candidate for candidate in candidates if not candidate.rejected)
    return list(packed(asked, lambda one: max(_LEAST_A_CANDIDATE, len(one.entry.content)), _BATCH_CHARACTERS))


def overlaps(one: Entry, other: Entry, share: float = _LEAST_OVERLAP) -> bool:
    mine, theirs = (set(terms(f"{entry.title} {entry.content} {' '.join(entry.tags)}")) for entry in (one, other))
    return len(mine & theirs) >= max(2, share * min(len(mine), len(theirs)))


def _with_hints(site: Site, search: Search, candidate: Waiting) -> tuple[Proposal, list[Entry]]:
    """The proposal with the nodes that it may support or contradict, and those nodes.

    The model's own hints stand if they name nodes. Else the nearest nodes of its kind fill the two fields.
    """
    proposal, entry = candidate.proposal, candidate.entry
    found = search(f"{entry.title}. {proposal.summary}")
    with site.db.read() as tx:
        hinted = entries.by_node_id(tx, filter(None, (proposal.supports, proposal.contradicts)))
        named = nodes_here(site, tx, hinted.values())
        others = {conflict.other_than(entry.id) for conflict in conflicts.open_of(tx, [entry.id]).get(entry.id, ())}
        opposed = nodes_here(site, tx, entries.get_many(tx, others).values())
        alike = [n for n in (entry, *found) if ENTRY_TYPES[n.entry_type].kind == proposal.kind and overlaps(entry, n)]
        near = nodes_here(site, tx, alike)
    contradicts = proposal.contradicts if proposal.contradicts in named else next(iter(opposed), None)
    supports = proposal.supports if proposal.supports in named else next((n for n in near if n != contradicts), None)
    contradicts = contradicts or next((node_id for node_id in near if node_id != supports), None)
    nodes = near | opposed | named
    shown = [nodes[node_id] for node_id in (supports, contradicts) if node_id]
    return replace(proposal, supports=supports, contradicts=contradicts), shown


def on_new_subjects(site: Site, search: Search, candidates: Sequence[Waiting]) -> list[Waiting]:
    """The confident candidates that are in no conflict, and are like no node and no newer candidate."""
    with site.db.read() as tx:
        taken = ids.taken_ids(tx, site.checkout)
        in_conflict = conflicts.open_of(tx, [candidate.entry.id for candidate in candidates])
    new: list[Waiting] = []
    for candidate in reversed(candidates):
        proposal, entry = candidate.proposal, candidate.entry
        if candidate.rejected or entry.claim_class != "evidence" or entry.confidence < MIN_CONFIDENCE:
            continue
        if in_conflict.get(entry.id) or proposal.supports or proposal.contradicts:
            continue
        if ids.node_id_for(proposal.kind, entry.title).lower() in taken:
            continue
        others = [*_with_hints(site, search, candidate)[1], *(one.entry for one in new)]
        if not any(overlaps(entry, other, SAME_SUBJECT) for other in others):
            new.append(candidate)
    return new[::-1]


def origin_name(site: Site, proposal: Proposal) -> str:
    """What a node that is made of this candidate is derived from: a session's log, or a commit."""
    return proposal.commit or session_logs.path_of(site, proposal.session_id).name


def _candidate(proposal: Proposal, entry: Entry) -> dict[str, Any]:
    return {
        "candidate_origin": proposal.origin,
        "kind": proposal.kind,
        "entry_type": entry.entry_type,
        "tags": list(entry.tags),
        "title": entry.title,
        "summary": proposal.summary,
        "body": entry.content,
        "confidence": level_of(entry.confidence),
        "supports_existing_node": proposal.supports,
        "contradicts_existing_node": proposal.contradicts,
    }


def _node(site: Site, tx: Tx, entry: Entry) -> dict[str, Any]:
    node = view.node_of(tx, site.checkout, entry)
    return {
        "id": entry.node_id,
        "title": entry.title,
        "kind": ENTRY_TYPES[entry.entry_type].kind,
        "entry_type": entry.entry_type,
        "tags": list(entry.tags),
        "summary": node.summary if node else entry.title,
        "body": "\n".join([entry.content, *(f"- {fact.text}" for fact in entry.facts)]),
    }


def material(site: Site, search: Search, batch: Sequence[Waiting]) -> dict[str, Any]:
    """What fills the curator's prompt: the batch by session, and the nodes that it touches."""
    nodes: dict[int, Entry] = {}
    sessions = []
    by_session = sorted(batch, key=lambda candidate: candidate.proposal.session_id)
    for session_id, group in groupby(by_session, lambda candidate: candidate.proposal.session_id):
        candidates = list(group)
        listed: dict[str, list[dict[str, Any]]] = {"practice_candidates": [], "map_candidates": []}
        for candidate in candidates:
            proposal, shown = _with_hints(site, search, candidate)
            nodes |= {node.id: node for node in shown}
            listed[f"{proposal.kind}_candidates"].append(_candidate(proposal, candidate.entry))
        about = {
            "session_id": session_id,
            "captured_at": as_json(max(candidate.proposal.captured_at for candidate in candidates)),
            "derived_from": origin_name(site, candidates[0].proposal),
        }
        sessions.append(about | listed)
    with site.db.read() as tx:
        existing = [_node(site, tx, node) for node in nodes.values()]
    return {"existing_nodes": existing, "batch": sorted(sessions, key=lambda session: str(session["captured_at"]))}
