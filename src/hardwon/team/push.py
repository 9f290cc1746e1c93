"""What a member's store has that the server has not. Only compiled claims, and what concerns them, qualify."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from hardwon.checkout.links import portable
from hardwon.model import Entry, Ref
from hardwon.store import entries, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.team import parts, remarks, shared_claims, stamps
from hardwon.team.parts import SUPERSESSION, TEXT
from hardwon.team.wire import ClaimChange, SharedClaim, SharedConflict, SharedFeedback
from hardwon.text.plain import title_of

# Makes a text fit to leave the machine.
Clean = Callable[[str], str]

_READ_AT_ONCE = 2000


@dataclass(frozen=True)
class Offer:
    """The changes to send, and by uid how things will stand, in the parts changed, once each is accepted."""

    changes: list[ClaimChange]
    outcomes: dict[str, Agreement]


def _shareable(tx: Tx, candidates: Collection[Entry]) -> dict[str, list[Entry]]:
    """The deliberate states of those that the team has or may have. One that only a node file brought is a branch's."""
    states = shared_claims.states_of(tx, candidates)
    known = agreements.of(tx, "claim", states)

    def is_compiled(entry: Entry) -> bool:
        return entry.compiled_at is not None and (entry.claim_class == "claim" or entry.dismissed)

    return {
        uid: past
        for uid, past in states.items()
        if uid in known or (past[-1].origin != "node" and is_compiled(past[-1]))
    }


def _changed_entries(tx: Tx, since: int) -> Iterator[Entry]:
    after = (0, 0)
    while page := agreements.claims_changed(tx, since, after, _READ_AT_ONCE):
        yield from (entry for _, entry in page)
        # A supersession waits for its successor to be compiled, which does not touch the superseded entry.
        yield from agreements.superseded_by_any(tx, (entry.id for _, entry in page))
        after = (page[-1][0], page[-1][1].id)


def offer(tx: Tx, since: int, clean: Clean) -> Offer:
    shared = shared_claims.from_states(tx, _shareable(tx, list(_changed_entries(tx, since))))
    agreed, seen = agreements.of(tx, "claim", shared), stamps.seen(tx, shared)
    named = entries.by_uid(tx, {claim.superseded_by for claim in shared.values() if claim.superseded_by})
    successors = _shareable(tx, named.values())
    found = Offer([], {})
    for claim in shared_claims.successors_first(shared):
        before, now = agreed.get(claim.uid, Agreement()), parts.digests(claim)
        changed = parts.differing(now, before.ours)
        resent = {part: seen[claim.uid].stamps.get(part, stamps.NEVER) for part in seen[claim.uid].lost - changed}
        changed |= resent.keys()
        if claim.superseded_by and claim.superseded_by not in successors:
            changed.discard(SUPERSESSION)
            claim = claim.model_copy(update={"superseded_by": None, "supersession_reason": None})
        if not changed:
            continue
        earlier = before.theirs.get("earlier", "").split() if TEXT in resent else []
        safe = _cleaned(claim, clean).model_copy(update={"stamps": resent, "earlier": earlier})
        found.changes.append(ClaimChange(claim=safe, base={part: before.theirs.get(part, "") for part in changed}))
        sides = (now, parts.digests(safe))
        found.outcomes[claim.uid] = Agreement(*({part: side[part] for part in changed} for side in sides))
    return found


def _cleaned(claim: SharedClaim, clean: Clean) -> SharedClaim:
    def is_clean(*names: str | None) -> bool:
        return all(clean(name) == name for name in names if name)

    content = clean(claim.content)
    # A title that was cut from the content may end in the middle of a path.
    title = title_of(content) if claim.title == title_of(claim.content) else clean(claim.title)
    return claim.model_copy(
        update={
            "title": title,
            "node_id": claim.node_id if is_clean(claim.node_id, (claim.node_id or "").replace("-", " ")) else None,
            "content": content,
            "supersession_reason": claim.supersession_reason and clean(claim.supersession_reason),
            "facts": [fact.model_copy(update={"text": clean(fact.text)}) for fact in claim.facts],
            "tags": [clean(tag) for tag in claim.tags],
            "paths": [clean(path) for path in claim.paths],
            "anchors": [anchor for anchor in claim.anchors if is_clean(anchor.path, anchor.symbol)],
        }
    )


def note_accepted(tx: Tx, outcomes: Mapping[str, Agreement], given: Mapping[str, Mapping[str, datetime]]) -> None:
    """`given` has the stamps that the server gave each claim's parts."""
    before = dict.fromkeys(outcomes, Agreement()) | agreements.of(tx, "claim", outcomes)
    after = {
        uid: Agreement({**before[uid].ours, **outcome.ours}, {**before[uid].theirs, **outcome.theirs})
        for uid, outcome in outcomes.items()
    }
    agreements.save(tx, "claim", after)
    now_seen = {}
    for uid, seen in stamps.seen(tx, outcomes).items():
        sent = outcomes[uid].ours.keys()
        new = {part: stamp for part, stamp in given.get(uid, {}).items() if part in sent}
        if (updated := seen.updated(new, seen.lost - sent)) != seen:
            now_seen[uid] = updated
    stamps.note_seen(tx, now_seen)


def remarks_to_send(tx: Tx, since: int, clean: Clean) -> tuple[list[SharedFeedback], list[SharedConflict]]:
    """About claims that the server has. Feedback from before a claim was compiled goes with it."""
    older = feedback.about(tx, (Ref("entry", entry.id) for entry in _changed_entries(tx, since)))
    given = list({one.uid: one for one in (*older, *feedback.since(tx, since))}.values())
    said, conflicts = remarks.feedback_as_shared(tx, given, named=False), remarks.conflicts_as_shared(tx)
    there = agreements.of(
        tx, "claim", {one.claim for one in said} | {uid for one in conflicts for uid in (one.one, one.other)}
    )
    said_there = agreements.of(tx, "feedback", (one.uid for one in said))
    conflicts_there = agreements.of(tx, "conflict", (one.key for one in conflicts))

    def is_settled(agreed: Agreement | None) -> bool | None:
        return agreed.theirs["settled"] == str(True) if agreed else None

    return (
        [
            one.model_copy(update={"content": clean(portable(tx, one.content))})
            for one in said
            if one.claim in there and is_settled(said_there.get(one.uid)) not in (True, one.settled)
        ],
        [
            one
            for one in conflicts
            if {one.one, one.other} <= there.keys() and is_settled(conflicts_there.get(one.key)) != bool(one.resolution)
        ],
    )
