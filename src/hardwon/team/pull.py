"""Merging what the server has into a member's store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hardwon.knowledge.conflicts import open_conflict
from hardwon.model import Entry
from hardwon.store import entries, entry_history
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.team import parts, remarks, shared_claims
from hardwon.team.parts import TEXT
from hardwon.team.wire import SharedClaim, SharedConflict, SharedFeedback

_BOTH_EDITED = "This claim was edited here and by a teammate at the same time."


@dataclass(frozen=True)
class Merged:
    """`kept` names the parts in which our change stands, and `fork` is our text where it gave way to theirs."""

    claim: SharedClaim
    kept: frozenset[str] = frozenset()
    fork: SharedClaim | None = None


def _fork(ours: SharedClaim) -> SharedClaim:
    """Its uid follows from the text, so that two members who hold the same losing text make one claim of it."""
    uid = parts.digest([ours.uid, "fork"]) + parts.digests(ours)[TEXT]
    return ours.model_copy(update={"uid": uid, "node_id": None, "compiled": True})


def merge(ours: SharedClaim, theirs: SharedClaim, agreed: Agreement, *, only_copied: bool = False) -> Merged:
    """`only_copied` says that we have never agreed on this claim, and that ours is just what a node file said."""
    our_digests, their_digests = parts.digests(ours), parts.digests(theirs)
    apart = parts.differing(our_digests, their_digests)
    we_changed = parts.differing(our_digests, agreed.ours) & apart
    they_changed = parts.differing(their_digests, agreed.theirs) & apart
    contested = we_changed & they_changed
    kept = (we_changed - contested) | {part for part in contested if parts.ours_stands(part, ours, theirs)}
    displaced = TEXT in contested - kept and our_digests[TEXT] not in theirs.earlier and not only_copied
    merged = parts.with_parts(ours, theirs, they_changed - kept)
    return Merged(merged, frozenset(kept), _fork(ours) if displaced else None)


def _only_copied(tx: Tx, entry: Entry) -> bool:
    history = entry_history.of_entries(tx, [entry.id]).get(entry.id, [])
    return entry.origin == "node" and not any(change.action == "edited" for change in history)


def _merge_all(
    tx: Tx, shared: Sequence[SharedClaim], stored: Mapping[str, Entry], ours: Mapping[str, SharedClaim]
) -> dict[str, Merged]:
    agreed = agreements.of(tx, "claim", stored)
    merged = {}
    for theirs in shared:
        if theirs.uid in agreed:
            merged[theirs.uid] = merge(ours[theirs.uid], theirs, agreed[theirs.uid])
        elif theirs.uid in ours:
            only_copied = _only_copied(tx, stored[theirs.uid])
            merged[theirs.uid] = merge(ours[theirs.uid], theirs, Agreement(), only_copied=only_copied)
        elif theirs.compiled or not theirs.dismissed:
            merged[theirs.uid] = Merged(theirs)
    return merged


def take_claims(tx: Tx, shared: Sequence[SharedClaim]) -> tuple[int, int]:
    """Returns how many claims changed here, and how many of those became conflicts."""
    stored = entries.by_uid(tx, (claim.uid for claim in shared))
    before = shared_claims.as_shared(tx, list(stored.values()))
    merged = _merge_all(tx, shared, stored, before)
    news = {uid: result.claim for uid, result in merged.items() if result.claim != before.get(uid)}
    adopted = [merged[uid].claim for uid, entry in stored.items() if entry.origin == "node" and uid not in news]
    forks = {uid: result.fork for uid, result in merged.items() if result.fork}
    forked_before = entries.by_uid(tx, (fork.uid for fork in forks.values()))
    shared_claims.keep(
        tx, [*news.values(), *adopted, *(fork for fork in forks.values() if fork.uid not in forked_before)]
    )
    now = entries.by_uid(tx, [*merged, *(fork.uid for fork in forks.values())])
    for uid, fork in forks.items():
        if fork.uid in now:
            open_conflict(tx, now[uid], now[fork.uid], _BOTH_EDITED)
    after = shared_claims.as_shared(tx, [now[uid] for uid in merged if uid in now])
    reached = {}
    for theirs in (claim for claim in shared if claim.uid in after):
        # A part that we kept has no digest on our side, so that it counts as changed until it has been sent.
        ours = parts.digests(after[theirs.uid])
        unsent = merged[theirs.uid].kept
        their_side = parts.digests(theirs) | {"earlier": " ".join(theirs.earlier)}
        reached[theirs.uid] = Agreement({part: ours[part] for part in ours.keys() - unsent}, their_side)
    agreements.save(tx, "claim", reached)
    return len(news.keys() & now.keys()), len(forks)


def note_remarks(tx: Tx, feedback: Sequence[SharedFeedback], conflicts: Sequence[SharedConflict]) -> None:
    """Record that the server has these."""
    agreements.save(tx, "feedback", {one.uid: Agreement(theirs={"settled": str(one.settled)}) for one in feedback})
    agreements.save(
        tx, "conflict", {one.key: Agreement(theirs={"settled": str(bool(one.resolution))}) for one in conflicts}
    )


def take_remarks(tx: Tx, feedback: Sequence[SharedFeedback], conflicts: Sequence[SharedConflict]) -> None:
    remarks.keep_feedback(tx, feedback)
    remarks.keep_conflicts(tx, conflicts)
    note_remarks(tx, feedback, conflicts)
