"""What a member's store has that the server has not. Only compiled claims, and what concerns them, qualify."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from hardwon.checkout.links import portable
from hardwon.model import Entry, Ref
from hardwon.store import entries, entry_history, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.team import parts, remarks, shared_claims
from hardwon.team.parts import SUPERSESSION, TEXT
from hardwon.team.wire import ClaimChange, SharedClaim, SharedConflict, SharedFeedback

_READ_AT_ONCE = 2000


@dataclass(frozen=True)
class Offer:
    """The changes to send, and by uid how things will stand, in the parts changed, once each is accepted."""

    changes: list[ClaimChange]
    outcomes: dict[str, Agreement]


def _shareable(tx: Tx, candidates: Iterable[Entry]) -> dict[str, Entry]:
    by_uid = {entry.uid: entry for entry in candidates}
    known = agreements.of(tx, "claim", by_uid)
    return {
        uid: entry
        for uid, entry in by_uid.items()
        if uid in known or (entry.compiled_at and (entry.claim_class == "claim" or entry.dismissed))
    }


def _changed_entries(tx: Tx, since: int) -> Iterator[Entry]:
    after = (0, 0)
    while page := agreements.claims_changed(tx, since, after, _READ_AT_ONCE):
        yield from (entry for _, entry in page)
        # A supersession waits for its successor to be compiled, which does not touch the superseded entry.
        yield from agreements.superseded_by_any(tx, (entry.id for _, entry in page))
        after = (page[-1][0], page[-1][1].id)


def _came_back_through_git(tx: Tx, entry: Entry, text: str, agreed: Agreement) -> bool:
    """Whether the entry's text is one that the team has replaced, brought in by a node file and not by a person."""
    if text not in agreed.theirs.get("earlier", "").split():
        return False
    history = entry_history.of_entries(tx, [entry.id]).get(entry.id, [])
    return [change.action for change in history if "content" in change.before][-1:] != ["edited"]


def offer(tx: Tx, since: int) -> Offer:
    shareable = _shareable(tx, _changed_entries(tx, since))
    shared, agreed = shared_claims.as_shared(tx, list(shareable.values())), agreements.of(tx, "claim", shareable)
    named = entries.by_uid(tx, {claim.superseded_by for claim in shared.values() if claim.superseded_by})
    successors = _shareable(tx, named.values())
    found = Offer([], {})
    for claim in shared_claims.successors_first(shared):
        before, now = agreed.get(claim.uid, Agreement()), parts.digests(claim)
        changed = parts.differing(now, before.ours)
        if claim.superseded_by and claim.superseded_by not in successors:
            changed.discard(SUPERSESSION)
            claim = claim.model_copy(update={"superseded_by": None, "supersession_reason": None})
        if TEXT in changed and _came_back_through_git(tx, shareable[claim.uid], now[TEXT], before):
            changed -= {TEXT, "title"}
        if changed:
            base = {part: before.theirs.get(part, "") for part in changed}
            leaving = parts.digests(safe := _redacted(tx, claim))
            found.changes.append(ClaimChange(claim=safe, base=base))
            found.outcomes[claim.uid] = Agreement(*({part: side[part] for part in changed} for side in (now, leaving)))
    return found


def _is_clean(tx: Tx, *names: str | None) -> bool:
    return all(tx.redactor(name) == name for name in names if name)


def _redacted(tx: Tx, claim: SharedClaim) -> SharedClaim:
    """Once more, because a term may have been listed since the claim was stored."""
    if not tx.redactor.terms:
        return claim
    title = tx.redactor(claim.title)
    return claim.model_copy(
        update={
            "title": title,
            # It is made of the title's words.
            "node_id": claim.node_id if title == claim.title and _is_clean(tx, claim.node_id) else None,
            "content": tx.redactor(claim.content),
            "supersession_reason": claim.supersession_reason and tx.redactor(claim.supersession_reason),
            "facts": [fact.model_copy(update={"text": tx.redactor(fact.text)}) for fact in claim.facts],
            "tags": [tx.redactor(tag) for tag in claim.tags],
            "paths": [tx.redactor(path) for path in claim.paths],
            "anchors": [anchor for anchor in claim.anchors if _is_clean(tx, anchor.path, anchor.symbol)],
        }
    )


def note_accepted(tx: Tx, outcomes: Mapping[str, Agreement]) -> None:
    before = dict.fromkeys(outcomes, Agreement()) | agreements.of(tx, "claim", outcomes)
    after = {
        uid: Agreement({**before[uid].ours, **outcome.ours}, {**before[uid].theirs, **outcome.theirs})
        for uid, outcome in outcomes.items()
    }
    agreements.save(tx, "claim", after)


def _is_news(agreed: Agreement | None, settled: bool) -> bool:
    return agreed is None or (settled and agreed.theirs["settled"] != str(True))


def remarks_to_send(tx: Tx, since: int) -> tuple[list[SharedFeedback], list[SharedConflict]]:
    """About claims that the server has. Feedback from before a claim was compiled goes with it."""
    older = feedback.about(tx, (Ref("entry", entry.id) for entry in _changed_entries(tx, since)))
    given = list({one.uid: one for one in (*older, *feedback.since(tx, since))}.values())
    said, disputed = remarks.feedback_as_shared(tx, given, named=False), remarks.conflicts_as_shared(tx)
    there = agreements.of(
        tx, "claim", {one.claim for one in said} | {uid for one in disputed for uid in (one.one, one.other)}
    )
    said_there = agreements.of(tx, "feedback", (one.uid for one in said))
    disputed_there = agreements.of(tx, "conflict", (one.key for one in disputed))
    return (
        [
            one.model_copy(update={"content": tx.redactor(portable(tx, one.content))})
            for one in said
            if one.claim in there and _is_news(said_there.get(one.uid), one.settled)
        ],
        [
            one
            for one in disputed
            if one.one in there and one.other in there and _is_news(disputed_there.get(one.key), bool(one.resolution))
        ],
    )
