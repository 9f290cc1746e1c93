"""The server's side of the exchange. All its state is in the database, so any copy can answer any request."""

from dataclasses import dataclass

from hardwon.errors import Refused
from hardwon.store import entries, feedback, project_state
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements, notices
from hardwon.store.wiki import text_history, texts
from hardwon.team import parts, remarks, shared_claims, shared_texts, stamps
from hardwon.team.wire import FIRST_PROTOCOL, PROTOCOL, Changes, ClaimChange, Push, Receipt, SharedClaim

PAGE = 500
PAGE_CHARACTERS = 2_000_000
_RECEIPTS_KEPT = 4


@dataclass(frozen=True)
class Asked:
    """A client's request for changes. `seen` is the number of its latest answer, and `batch` its last push."""

    protocol: int
    client: str
    since: int = 0
    after: str | None = None
    seen: int = 0
    batch: str | None = None


def check_protocol(protocol: int) -> None:
    if not FIRST_PROTOCOL <= protocol <= PROTOCOL:
        raise Refused(
            f"This server speaks version {PROTOCOL} of the exchange, and the client version {protocol}.",
            f"Upgrade hardwon on the {'server' if protocol > PROTOCOL else 'client'}.",
            field="protocol",
        )


def _receipts(tx: Tx, client: str) -> dict[str, list[str]]:
    """The accepted uids of a client's latest batches."""
    return dict(project_state.get(tx, f"team.receipts:{client}", []))


def was_restored(tx: Tx, client: str, seen: int) -> bool:
    """Whether a client has had an answer that this database never gave, however far it has moved on since."""
    return bool(seen > project_state.get(tx, f"team.answered:{client}", 0))


def note_answered(tx: Tx, client: str) -> int:
    """Number an answer that tells a client of a change. The clock keeps the numbers rising across a restore."""
    number: int = max(project_state.get(tx, f"team.answered:{client}", 0) + 1, int(tx.now.timestamp() * 1000))
    project_state.put(tx, f"team.answered:{client}", number)
    return number


def changes(tx: Tx, asked: Asked) -> Changes:
    """One page. Writers to a project commit in order of revision, so nothing can turn up behind `since`."""
    since = asked.since
    lost_batch = asked.batch is not None and asked.batch not in _receipts(tx, asked.client)
    if since > tx.revision or lost_batch or was_restored(tx, asked.client, asked.seen):
        return Changes(revision=tx.revision, rewound=True)
    if since == tx.revision:
        return Changes(revision=since, seen=asked.seen)
    revision, entry_id, number, *_ = map(int, f"{asked.after or '0-0'}-0".split("-"))
    page = agreements.claims_changed(tx, since, (revision, entry_id), PAGE)
    claims = list(stamps.stamped(tx, [entry for _, entry in page]).values())
    records: list[text_history.Record] = []
    more = False
    if asked.protocol > FIRST_PROTOCOL:
        records, number, more = text_history.added_since(tx, since, number, PAGE_CHARACTERS)
    versions = [shared_texts.as_shared(record) for record in records]
    if more or len(page) == PAGE:
        revision, entry_id = (page[-1][0], page[-1][1].id) if page else (revision, entry_id)
        after = f"{revision}-{entry_id}-{number}"
        return Changes(revision=since, after=after, claims=claims, versions=versions)
    slugs = dict.fromkeys([*texts.slugs_changed_since(tx, since), *text_history.slugs_added_since(tx, since)])
    return Changes(
        revision=tx.revision,
        claims=claims,
        versions=versions,
        texts=[shared_texts.current(tx, slug) for slug in slugs],
        feedback=remarks.feedback_as_shared(tx, feedback.since(tx, since), named=True),
        conflicts=remarks.conflicts_as_shared(tx),
        commits=notices.since(tx, "commit", since),
        forgotten=notices.since(tx, "forgotten", since),
    )


def _changed(stored: SharedClaim | None, change: ClaimChange) -> SharedClaim | None:
    """The claim with the change made; None if somebody else has changed one of those parts meanwhile."""
    if stored is None:
        return change.claim
    now, offered = parts.digests(stored), parts.digests(change.claim)
    named = change.base.keys() & parts.PARTS.keys()
    if any(now[part] not in (change.base[part], offered[part]) for part in named):
        return None
    if any(stamp < stored.stamps.get(part, stamps.NEVER) for part, stamp in change.claim.stamps.items()):
        return None
    return parts.with_parts(stored, change.claim, named)


def _without_old_texts(
    tx: Tx, offered: dict[str, ClaimChange], stored: dict[str, SharedClaim]
) -> dict[str, ClaimChange]:
    """A client of the first release sends a claim's old text whenever an old commit is checked out. Pass that over."""
    kept, behind = dict(offered), []
    for uid in offered.keys() & stored.keys():
        change, text = offered[uid], parts.digests(offered[uid].claim)[parts.TEXT]
        if parts.TEXT in change.base and text in stored[uid].earlier:
            base = {part: digest for part, digest in change.base.items() if part not in (parts.TEXT, "title")}
            kept[uid] = change.model_copy(update={"base": base})
            behind.append(uid)
    # With a new revision, the client is sent the team's text again.
    entries.save(tx, *entries.by_uid(tx, behind).values())
    return kept


def _take_texts(tx: Tx, push: Push) -> Receipt:
    kept_as = [shared_texts.take_offered(tx, version) for version in push.versions]
    for text in push.texts:
        shared_texts.take_from_first_release(tx, text)
    slugs = dict.fromkeys([*(one.slug for one in push.versions), *(one.slug for one in push.texts)])
    current = [shared_texts.current(tx, slug) for slug in slugs]
    return Receipt(accepted=[], texts=current, conflict_pages=[slug for slug in kept_as if slug])


def take(tx: Tx, push: Push) -> Receipt:
    """Take in a batch, in the transaction that also keeps its receipt."""
    if was_restored(tx, push.client, push.seen):
        return Receipt(accepted=[], rewound=True)
    receipts, receipt = _receipts(tx, push.client), Receipt(accepted=[])
    if push.batch not in receipts:
        offered = {change.claim.uid: change for change in push.claims}
        stored = stamps.stamped(tx, entries.by_uid(tx, offered).values())
        if push.protocol == FIRST_PROTOCOL:
            offered = _without_old_texts(tx, offered, stored)
        taken = {uid: claim for uid, change in offered.items() if (claim := _changed(stored.get(uid), change))}
        shared_claims.keep(tx, list(taken.values()))
        stamps.note_resent(tx, [offered[uid].claim for uid in taken if offered[uid].claim.stamps])
        remarks.keep_feedback(tx, push.feedback, tx.author.name)
        remarks.keep_conflicts(tx, push.conflicts)
        notices.add(tx, "commit", push.commits)
        refused = [stored[uid] for uid in offered if uid not in taken]
        receipt = _take_texts(tx, push).model_copy(update={"claims": refused})
        receipts[push.batch] = list(taken)
        project_state.put(tx, f"team.receipts:{push.client}", [*receipts.items()][-_RECEIPTS_KEPT:])
    accepted = stamps.stamped(tx, entries.by_uid(tx, receipts[push.batch]).values())
    given = {uid: claim.stamps for uid, claim in accepted.items() if claim.stamps}
    seen = note_answered(tx, push.client)
    return receipt.model_copy(update={"accepted": receipts[push.batch], "stamps": given, "seen": seen})
