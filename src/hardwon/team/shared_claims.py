"""Entries to shared claims and back, the same on a member's machine and on the server."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hardwon.checkout.links import portable
from hardwon.checkout.nodes.ids import is_node_id
from hardwon.knowledge import lifecycle, receive
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import Anchor, Entry, Fact
from hardwon.store import entries, entry_history
from hardwon.store.engine.database import Tx
from hardwon.store.entry_history import Change
from hardwon.team.parts import text_digest
from hardwon.team.wire import SharedAnchor, SharedClaim, SharedFact

FROM_THE_TEAM = "through the team server"
_EARLIER_TEXTS = 50


def _earlier_texts(tx: Tx, entry: Entry, history: Sequence[Change]) -> list[str]:
    content, facts = entry.content, [fact.text for fact in entry.facts]
    found = []
    for change in reversed(history):
        if "content" in change.before or "facts" in change.before:
            content = change.before.get("content", content)
            facts = [fact["text"] for fact in change.before["facts"]] if "facts" in change.before else facts
            found.append(text_digest(portable(tx, content), (portable(tx, fact) for fact in facts)))
    return found[:_EARLIER_TEXTS]


def as_shared(tx: Tx, claims: Sequence[Entry]) -> dict[str, SharedClaim]:
    """By uid. K numbers belong to one store, so those in a text become links to nodes."""
    successors = entries.get_many(tx, {entry.superseded_by for entry in claims if entry.superseded_by})
    history = entry_history.of_entries(tx, (entry.id for entry in claims))
    return {
        entry.uid: SharedClaim(
            uid=entry.uid,
            node_id=entry.node_id,
            entry_type=entry.entry_type,
            title=portable(tx, entry.title),
            content=portable(tx, entry.content),
            facts=[SharedFact(number=fact.number, text=portable(tx, fact.text)) for fact in entry.facts],
            tags=list(entry.tags),
            paths=list(entry.paths),
            anchors=[SharedAnchor(**vars(anchor)) for anchor in entry.anchors],
            confidence=entry.confidence,
            pinned=entry.pinned,
            compiled=entry.compiled_at is not None,
            created_at=entry.created_at,
            last_relevant_at=entry.last_relevant_at,
            dismissed=entry.dismissed,
            superseded_by=successors[entry.superseded_by].uid if entry.superseded_by in successors else None,
            supersession_reason=entry.supersession_reason and portable(tx, entry.supersession_reason),
            earlier=_earlier_texts(tx, entry, history.get(entry.id, ())),
        )
        for entry in claims
    }


def _blank(tx: Tx, claim: SharedClaim) -> Entry:
    times = (claim.created_at, tx.now, claim.last_relevant_at)
    return Entry(0, claim.uid, tx.project_id, claim.entry_type, "", "", 0, "claim", "server", *times)


def _as_entry(tx: Tx, claim: SharedClaim, old: Entry, node_id: str | None) -> Entry:
    """What only this store knows, such as sources, stays as it is in `old`."""
    return replace(
        old,
        node_id=old.node_id or node_id,
        # One that came as a node is the whole team's from now on, whichever branch is checked out.
        origin="server" if old.origin == "node" else old.origin,
        entry_type=claim.entry_type,
        title=claim.title,
        content=claim.content,
        facts=tuple(Fact(fact.number, fact.text) for fact in claim.facts),
        tags=tuple(claim.tags),
        paths=tuple(claim.paths),
        anchors=tuple(Anchor(**anchor.model_dump()) for anchor in claim.anchors),
        confidence=claim.confidence,
        pinned=claim.pinned,
        compiled_at=old.compiled_at or (tx.now if claim.compiled else None),
        last_relevant_at=max(old.last_relevant_at, claim.last_relevant_at),
        dismissed=claim.dismissed,
        claim_class="note" if claim.dismissed else "claim",
    )


def _without_forgotten(tx: Tx, claims: Sequence[SharedClaim]) -> list[SharedClaim]:
    erased = forgotten(tx)
    texts = ("\n".join((claim.title, claim.content, *(fact.text for fact in claim.facts))) for claim in claims)
    return [claim for claim, text in zip(claims, texts, strict=True) if erased.scrub(text) == text]


def _break_cycle(tx: Tx, entry: Entry) -> None:
    """Two people can supersede two claims by each other at once. Every store then frees the same one."""
    chain = {entry.id: entry}
    while entry.superseded_by and (successor := entries.get(tx, entry.superseded_by)):
        if successor.id in chain:
            cycle = list(chain.values())[list(chain).index(successor.id) :]
            freed = max(cycle, key=lambda member: member.uid)
            lifecycle.change(
                tx, freed, "updated", FROM_THE_TEAM, in_node=False, superseded_by=None, supersession_reason=None
            )
            return
        chain[successor.id] = entry = successor


def _link(tx: Tx, claims: Sequence[SharedClaim], stored: Mapping[str, Entry]) -> None:
    successors = entries.by_uid(tx, {claim.superseded_by for claim in claims if claim.superseded_by})
    for claim in claims:
        entry, successor = stored.get(claim.uid), successors.get(claim.superseded_by or "")
        if entry is None or (claim.superseded_by and successor is None):
            continue
        reason = tx.redactor(claim.supersession_reason or "") if successor else None
        if (entry.superseded_by, entry.supersession_reason) != (successor and successor.id, reason):
            current = entries.get(tx, entry.id) or entry
            link = {"superseded_by": successor and successor.id, "supersession_reason": reason}
            action = "superseded" if successor else "updated"
            _break_cycle(tx, lifecycle.change(tx, current, action, FROM_THE_TEAM, in_node=False, **link))


def keep(tx: Tx, claims: Sequence[SharedClaim]) -> None:
    """Store claims as they are given. No tracked file changes: that is left to git."""
    claims = _without_forgotten(tx, claims)
    old = entries.by_uid(tx, (claim.uid for claim in claims))
    taken = set(entries.by_node_id(tx, (claim.node_id for claim in claims if claim.node_id)))
    arrivals = []
    for claim in claims:
        free = claim.node_id and claim.node_id not in taken and is_node_id(claim.node_id)
        arrivals.append(_as_entry(tx, claim, old.get(claim.uid) or _blank(tx, claim), claim.node_id if free else None))
        taken.add(claim.node_id or "")
    _link(tx, claims, receive.receive(tx, arrivals, FROM_THE_TEAM))


def successors_first(claims: Mapping[str, SharedClaim]) -> list[SharedClaim]:
    """An order in which batches can be stored one by one, each finding the successors that it names."""
    ordered: dict[str, SharedClaim] = {}
    for uid in claims:
        chain: dict[str, SharedClaim] = {}
        while uid in claims and uid not in ordered and uid not in chain:
            chain[uid] = claims[uid]
            uid = claims[uid].superseded_by or ""
        ordered |= reversed(chain.items())
    return list(ordered.values())
