"""Entries to shared claims and back, the same on a member's machine and on the server.

A shared claim is made of an entry's deliberate state alone, whatever a node file has said on top of that.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from hardwon.checkout.links import portable
from hardwon.checkout.nodes.ids import is_node_id
from hardwon.knowledge import deliberate, lifecycle, receive
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import Anchor, Entry, Fact
from hardwon.store import entries, entry_history
from hardwon.store.engine.database import Tx
from hardwon.team import parts
from hardwon.team.parts import ENTRY_FIELDS, SUPERSESSION
from hardwon.team.wire import SharedAnchor, SharedClaim, SharedFact

FROM_THE_TEAM = "through the team server"
EARLIER_TEXTS = 50


def text_digest_of(tx: Tx, entry: Entry) -> str:
    return deliberate.text_digest(portable(tx, entry.content), (portable(tx, fact.text) for fact in entry.facts))


def _earlier_texts(tx: Tx, states: Sequence[Entry]) -> list[str]:
    """Newest first."""
    found = []
    for newer, older in pairwise(reversed(states)):
        if (older.content, older.facts) != (newer.content, newer.facts):
            found.append(text_digest_of(tx, older))
    return found[:EARLIER_TEXTS]


def claim_of(tx: Tx, entry: Entry, successor: str | None = None, earlier: Sequence[str] = ()) -> SharedClaim:
    """`successor` is a uid. K numbers belong to one store, so those in a text become links to nodes."""
    return SharedClaim(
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
        superseded_by=successor,
        supersession_reason=entry.supersession_reason and portable(tx, entry.supersession_reason),
        earlier=list(earlier),
    )


def states_of(tx: Tx, claims: Collection[Entry]) -> dict[str, list[Entry]]:
    """Each entry's deliberate states, oldest first, by uid."""
    history = entry_history.of_entries(tx, (entry.id for entry in claims))
    return {entry.uid: deliberate.states(entry, history.get(entry.id, ())) for entry in claims}


def from_states(tx: Tx, states: Mapping[str, Sequence[Entry]]) -> dict[str, SharedClaim]:
    successors = entries.get_many(tx, {past[-1].superseded_by or 0 for past in states.values()})
    found = {}
    for uid, past in states.items():
        successor = successors.get(past[-1].superseded_by or 0)
        found[uid] = claim_of(tx, past[-1], successor.uid if successor else None, _earlier_texts(tx, past))
    return found


def as_shared(tx: Tx, claims: Collection[Entry]) -> dict[str, SharedClaim]:
    """By uid."""
    return from_states(tx, states_of(tx, claims))


def _blank(tx: Tx, claim: SharedClaim) -> Entry:
    times = (claim.created_at, tx.now, claim.last_relevant_at)
    return Entry(0, claim.uid, tx.project_id, claim.entry_type, "", "", 0, "claim", "server", *times)


def _with_parts(tx: Tx, old: Entry, claim: SharedClaim, changed: Collection[str]) -> Entry:
    """Other parts stay as they are in `old`, and so does what only this store knows, such as sources."""
    values = {
        "entry_type": claim.entry_type,
        "title": claim.title,
        "content": claim.content,
        "facts": tuple(Fact(fact.number, fact.text) for fact in claim.facts),
        "tags": tuple(claim.tags),
        "paths": tuple(claim.paths),
        "anchors": tuple(Anchor(**anchor.model_dump()) for anchor in claim.anchors),
        "confidence": claim.confidence,
        "pinned": claim.pinned,
        "compiled_at": (old.compiled_at or tx.now) if claim.compiled else None,
        "last_relevant_at": max(old.last_relevant_at, claim.last_relevant_at),
        "dismissed": claim.dismissed,
    }
    names = {name for part in changed for name in ENTRY_FIELDS[part]}
    entry = replace(old, **{name: value for name, value in values.items() if name in names})  # type: ignore[arg-type]
    # One that came as a node is the whole team's from now on, whichever branch is checked out.
    origin = "server" if old.origin == "node" else old.origin
    return replace(entry, origin=origin, claim_class="note" if entry.dismissed else "claim")


def _without_forgotten(tx: Tx, claims: Sequence[SharedClaim]) -> list[SharedClaim]:
    barred = forgotten(tx)
    texts = ("\n".join((claim.title, claim.content, *(fact.text for fact in claim.facts))) for claim in claims)
    return [claim for claim, text in zip(claims, texts, strict=True) if barred.scrub(text) == text]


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


def _link(tx: Tx, claims: Sequence[SharedClaim], stored: Mapping[str, Entry], detail: str) -> None:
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
            _break_cycle(tx, lifecycle.change(tx, current, action, detail, in_node=False, **link))


def make_deliberate(tx: Tx, wanted: Mapping[str, Collection[str]], detail: str) -> None:
    """Have these parts of these claims count as deliberate with the values that they have, though a node gave them."""
    stored = entries.by_uid(tx, (uid for uid, some in wanted.items() if some))
    changes = []
    for uid, states in states_of(tx, stored.values()).items():
        entry = stored[uid]
        names = [name for part in wanted[uid] for name in ENTRY_FIELDS[part]]
        if before := receive.replaced_values(states[-1], entry, names):
            changes.append(entry_history.made(tx, entry.id, "shared", detail, **before))
    entry_history.record(tx, *changes)
    # Saving gives them a new revision, by which the exchange finds what is to be sent.
    entries.save(tx, *entries.get_many(tx, (change.entry_id for change in changes)).values())


def keep(tx: Tx, claims: Sequence[SharedClaim], detail: str = FROM_THE_TEAM) -> None:
    """Make each claim its entry's deliberate state. No file changes."""
    claims = _without_forgotten(tx, claims)
    old = entries.by_uid(tx, (claim.uid for claim in claims))
    before = as_shared(tx, old.values())
    changed = {
        claim.uid: parts.differing(parts.digests(claim), parts.digests(before[claim.uid]) if claim.uid in old else {})
        for claim in claims
    }
    taken = set(entries.by_node_id(tx, (claim.node_id for claim in claims if claim.node_id)))
    arrivals = []
    for claim in claims:
        entry = _with_parts(tx, old.get(claim.uid) or _blank(tx, claim), claim, changed[claim.uid])
        if claim.node_id and not entry.node_id and claim.node_id not in taken and is_node_id(claim.node_id):
            entry = replace(entry, node_id=claim.node_id)
            taken.add(claim.node_id)
        arrivals.append(entry)
    stored = receive.receive(tx, arrivals, detail)
    _link(tx, [claim for claim in claims if SUPERSESSION in changed[claim.uid]], stored, detail)
    make_deliberate(tx, {uid: changed[uid] for uid in old}, detail)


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
