"""The server's side of the exchange. All its state is in the database, so any copy can answer any request."""

from hardwon.errors import Refused
from hardwon.store import entries, feedback, project_state
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.team import parts, remarks, shared_claims
from hardwon.team.wire import PROTOCOL, Changes, ClaimChange, Push, Receipt, SharedClaim

PAGE = 500
_RECEIPTS_KEPT = 4


def check_protocol(protocol: int) -> None:
    if protocol != PROTOCOL:
        raise Refused(
            f"This server speaks version {PROTOCOL} of the exchange, and the client version {protocol}.",
            f"Upgrade hardwon on the {'server' if protocol > PROTOCOL else 'client'}.",
            field="protocol",
        )


def _receipts(tx: Tx, client: str) -> dict[str, list[str]]:
    """The accepted uids of a client's latest batches."""
    return dict(project_state.get(tx, f"team.receipts:{client}", []))


def changes(tx: Tx, since: int, after: tuple[int, int], client: str, last_batch: str | None) -> Changes:
    """All but the texts. Writers to a project commit in order of revision, so nothing can turn up behind `since`."""
    if since > tx.revision or (last_batch and last_batch not in _receipts(tx, client)):
        return Changes(revision=tx.revision, rewound=True)
    if since == tx.revision:
        return Changes(revision=since)
    page = agreements.claims_changed(tx, since, after, PAGE)
    shared = list(shared_claims.as_shared(tx, [entry for _, entry in page]).values())
    if len(page) == PAGE:
        return Changes(revision=since, after=f"{page[-1][0]}-{page[-1][1].id}", claims=shared)
    return Changes(
        revision=tx.revision,
        claims=shared,
        feedback=remarks.feedback_as_shared(tx, feedback.since(tx, since), named=True),
        conflicts=remarks.conflicts_as_shared(tx),
    )


def _changed(held: SharedClaim | None, change: ClaimChange) -> SharedClaim | None:
    """The claim with the change made; None if somebody else has changed one of those parts meanwhile."""
    if held is None:
        return change.claim
    now, offered = parts.digests(held), parts.digests(change.claim)
    named = change.base.keys() & parts.PARTS.keys()
    if any(now[part] not in (change.base[part], offered[part]) for part in named):
        return None
    return parts.with_parts(held, change.claim, named)


def take(tx: Tx, push: Push) -> Receipt:
    """All but the texts, in the transaction that also keeps the receipt."""
    receipts = _receipts(tx, push.client)
    if push.batch in receipts:
        return Receipt(accepted=receipts[push.batch])
    offered = {change.claim.uid: change for change in push.claims}
    held = shared_claims.as_shared(tx, list(entries.by_uid(tx, offered).values()))
    taken = {uid: claim for uid, change in offered.items() if (claim := _changed(held.get(uid), change))}
    shared_claims.keep(tx, list(taken.values()))
    remarks.keep_feedback(tx, push.feedback, tx.author.name)
    remarks.keep_conflicts(tx, push.conflicts)
    project_state.put(
        tx, f"team.receipts:{push.client}", [*receipts.items(), (push.batch, list(taken))][-_RECEIPTS_KEPT:]
    )
    return Receipt(accepted=list(taken), claims=[held[uid] for uid in offered if uid not in taken])
