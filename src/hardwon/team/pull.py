"""Merging the server's claims into a member's store."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from hardwon.knowledge.conflicts import open_conflict
from hardwon.model import Entry
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.team import parts, remarks, shared_claims, stamps
from hardwon.team.parts import PARTS, TEXT
from hardwon.team.stamps import Seen
from hardwon.team.wire import SharedClaim, SharedConflict, SharedFeedback

_BOTH_EDITED = "This claim was edited here and by a teammate at the same time."


@dataclass(frozen=True)
class Merged:
    """`kept` names the parts in which our change stands, and `fork` is our text where it gave way to theirs."""

    claim: SharedClaim
    kept: frozenset[str] = frozenset()
    fork: SharedClaim | None = None


def fork_of(claim: SharedClaim) -> SharedClaim:
    """A losing text as a claim of its own. Its uid follows from the text, so that all who hold it make one claim."""
    uid = parts.digest([claim.uid, "fork"]) + parts.digests(claim)[TEXT]
    return claim.model_copy(update={"uid": uid, "node_id": None, "compiled": True})


def merge(ours: SharedClaim, theirs: SharedClaim, agreed: Agreement, seen: Seen, restored: bool) -> Merged:
    """Part by part, three ways. `restored` says that the server may have lost what we had agreed on."""
    our_digests, their_digests = parts.digests(ours), parts.digests(theirs)
    apart = parts.differing(our_digests, their_digests)
    we_changed = parts.differing(our_digests, agreed.ours) & apart
    they_changed = (parts.differing(their_digests, agreed.theirs) | seen.lost) & apart
    they_changed -= seen.later_than(theirs.stamps)
    contested = we_changed & they_changed
    kept = (we_changed - contested) | {part for part in contested if parts.ours_stands(part, ours, theirs)}
    they_saw_ours = our_digests[TEXT] in theirs.earlier
    if TEXT not in we_changed and agreed.theirs[TEXT] in theirs.earlier:
        they_saw_ours = True
    displaced = TEXT in they_changed - kept and (TEXT in we_changed or restored) and not they_saw_ours
    merged = parts.with_parts(ours, theirs, they_changed - kept)
    return Merged(merged, frozenset(kept), fork_of(ours) if displaced else None)


def _first_agreement(tx: Tx, entry: Entry, states: Sequence[Entry]) -> Agreement:
    """For a claim that we have never exchanged: only what was done to it here since it came counts as our change."""
    first = parts.digests(shared_claims.claim_of(tx, states[0]))
    if entry.content != states[-1].content:
        # Its node has been edited since, so the last text that was set here is not one that anybody still stands by.
        first[TEXT] = shared_claims.text_digest_of(tx, states[-1])
    return Agreement(first, first)


def _merge_all(
    tx: Tx, shared: Sequence[SharedClaim], stored: Mapping[str, Entry], seen: Mapping[str, Seen], restored: bool
) -> tuple[dict[str, Merged], dict[str, SharedClaim]]:
    """The merged claims, and ours as they were."""
    states, agreed = shared_claims.states_of(tx, stored.values()), agreements.of(tx, "claim", stored)
    ours = shared_claims.from_states(tx, states)
    merged = {}
    for theirs in shared:
        uid = theirs.uid
        if uid in agreed:
            merged[uid] = merge(ours[uid], theirs, agreed[uid], seen[uid], restored)
        elif uid in ours:
            merged[uid] = merge(ours[uid], theirs, _first_agreement(tx, stored[uid], states[uid]), Seen(), False)
        elif theirs.compiled or not theirs.dismissed:
            merged[uid] = Merged(theirs)
    return merged, ours


def keep_forks(tx: Tx, forks: Mapping[str, SharedClaim], rationale: str) -> None:
    """Store each fork, in conflict with the claim whose uid it is listed under."""
    forked_before = entries.by_uid(tx, (fork.uid for fork in forks.values()))
    shared_claims.keep(tx, [fork for fork in forks.values() if fork.uid not in forked_before])
    now = entries.by_uid(tx, [*forks, *(fork.uid for fork in forks.values())])
    for uid, fork in forks.items():
        if uid in now and fork.uid in now:
            open_conflict(tx, now[uid], now[fork.uid], rationale)


def take_claims(tx: Tx, shared: Sequence[SharedClaim], restored: bool = False) -> tuple[int, int]:
    """Returns how many claims changed here, and how many of those became conflicts."""
    uids = [claim.uid for claim in shared]
    stored, seen, agreed = entries.by_uid(tx, uids), stamps.seen(tx, uids), agreements.of(tx, "claim", uids)
    merged, before = _merge_all(tx, shared, stored, seen, restored)
    news = {uid: result.claim for uid, result in merged.items() if result.claim != before.get(uid)}
    adopted = [merged[uid].claim for uid, entry in stored.items() if entry.origin == "node" and uid not in news]
    shared_claims.keep(tx, [*news.values(), *adopted])
    forks = {uid: result.fork for uid, result in merged.items() if result.fork}
    keep_forks(tx, forks, _BOTH_EDITED)

    after = shared_claims.as_shared(tx, entries.by_uid(tx, merged).values())
    reached, now_seen = {}, {}
    for theirs in (claim for claim in shared if claim.uid in after):
        uid = theirs.uid
        lost = seen[uid].later_than(theirs.stamps)
        # A part that we kept has no digest on our side, so that it counts as changed until it has been sent.
        ours = {part: digest for part, digest in parts.digests(after[uid]).items() if part not in merged[uid].kept}
        earlier = agreed[uid].theirs.get("earlier", "") if TEXT in lost and uid in agreed else " ".join(theirs.earlier)
        reached[uid] = Agreement(ours, parts.digests(theirs) | {"earlier": earlier})
        if (updated := seen[uid].updated(theirs.stamps, lost)) != seen[uid]:
            now_seen[uid] = updated
    agreements.save(tx, "claim", reached)
    stamps.note_seen(tx, now_seen)
    return len(news.keys() & after.keys()), len(forks)


def note_lost_claims(tx: Tx, on_server: Collection[str]) -> None:
    """After a restore: every claim that we had agreed on and that the server lacks is to be sent again whole."""
    missing = agreements.keys(tx, "claim").difference(on_server)
    stamps.note_seen(tx, {uid: seen.updated({}, PARTS) for uid, seen in stamps.seen(tx, missing).items()})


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
