"""What a new or changed node does to the claims in the store."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from hardwon.checkout.git.refs import modified_at
from hardwon.checkout.nodes.fields import TEXT_FIELDS, Says, changes_text, differences, saying, says_of
from hardwon.checkout.nodes.folder import commit_times
from hardwon.checkout.nodes.format import Node
from hardwon.checkout.nodes.ids import uid_for, unused_id
from hardwon.checkout.nodes.team_claims import TeamClaim, team_claims, undone_successors
from hardwon.checkout.repository import Checkout
from hardwon.knowledge import conflicts, receive
from hardwon.knowledge.deliberate import FROM_NODE
from hardwon.model import Entry, Ref
from hardwon.store import entries, entry_history, feedback, flags, nodes
from hardwon.store.engine.database import Tx
from hardwon.store.nodes import Base, NodeFile

_VERSIONS_KEPT = 50


@dataclass(frozen=True)
class Arrival:
    """A file that was read, and the redacted claim that it would be if it were new."""

    path: str
    stamp: str
    digest: str
    node: Node
    claim: Entry


_Pair = tuple[Arrival, Entry | None]


@dataclass(frozen=True)
class _Past:
    """What the store has for an arrival: the entry, its base, and its file in each checkout."""

    entry: Entry
    base: Base
    here: NodeFile | None
    elsewhere: Sequence[NodeFile]
    on_team: TeamClaim | None


def with_version(base: Base, digest: str, edited: bool) -> Base:
    """The base with one more known version of its file. Only the latest versions are kept."""
    versions = [*((known, flag) for known, flag in base.versions.items() if known != digest), (digest, edited)]
    return replace(base, versions=dict(versions[-_VERSIONS_KEPT:]))


def take_in(
    tx: Tx,
    checkout: Checkout,
    arrivals: Sequence[Arrival],
    current: Mapping[str, NodeFile],
    committed: Callable[[str], datetime | None],
) -> None:
    root = str(checkout.root)
    paired = _with_reverted_dismissals(checkout, _paired(tx, root, arrivals))
    ids = [entry.id for _, entry in paired if entry]
    bases, files = nodes.bases(tx, ids), nodes.files_by_checkout(tx, ids)
    on_team = team_claims(tx, [entry for _, entry in paired if entry])
    outcomes: list[tuple[Arrival, Entry, Base]] = []
    for arrival, entry in paired:
        if entry is None:
            outcomes.append((arrival, arrival.claim, Base(0, says_of(arrival.claim), {arrival.digest: False})))
            continue
        places = files.get(entry.id, {})
        others = [file for place, file in places.items() if place != root and file.state == "held"]
        base = bases.get(entry.id) or Base(entry.id, says_of(entry), {})
        past = _Past(entry, base, places.get(root), others, on_team.get(entry.id))
        outcomes.append((arrival, *_updated(tx, arrival, past, committed)))
    stored = receive.receive(tx, [entry for _, entry, _ in outcomes], FROM_NODE)
    kept = [(arrival, stored[entry.uid].id, base) for arrival, entry, base in outcomes if entry.uid in stored]
    nodes.drop_former_files(tx, root, ids)
    nodes.save_bases(tx, [replace(base, entry_id=entry_id) for _, entry_id, base in kept])
    nodes.save_files(tx, root, [_held(one, entry_id, current.get(one.path)) for one, entry_id, _ in kept])


def _with_reverted_dismissals(checkout: Checkout, paired: Sequence[_Pair]) -> list[_Pair]:
    """The pairs, with each dismissal undone whose node was deleted in one commit and brought back in a later one."""
    deleted = commit_times(checkout, [one.path for one, entry in paired if entry and entry.dismissed], deletions=True)

    def is_reverted(path: str, entry: Entry) -> bool:
        return entry.dismissed and path in deleted and deleted[path] >= entry.updated_at.replace(microsecond=0)

    return [
        (one, replace(entry, dismissed=False) if entry and is_reverted(one.path, entry) else entry)
        for one, entry in paired
    ]


def _held(arrival: Arrival, entry_id: int, earlier: NodeFile | None) -> NodeFile:
    node, written_on = arrival.node, earlier.written_on if earlier else None
    says = says_of(arrival.claim)
    return NodeFile(
        arrival.path, "held", arrival.stamp, arrival.digest, entry_id, node.id, node.superseded_by, says, written_on
    )


def _paired(tx: Tx, root: str, arrivals: Sequence[Arrival]) -> list[_Pair]:
    """Each arrival with its entry, found by uid, or by id if it names none."""
    by_uid = entries.by_uid(tx, [uid for one in arrivals for uid in (one.claim.uid, uid_for(one.node.id))])
    by_id = entries.by_node_id(tx, (one.node.id for one in arrivals))
    paths = {one.path for one in arrivals}
    files = nodes.files_of(tx, root, (entry.id for entry in (*by_uid.values(), *by_id.values())))
    busy = {entry_id for entry_id, file in files.items() if file.state == "held" and file.path not in paths}
    used = {entry.uid for entry in (*by_uid.values(), *by_id.values()) if entry.id in busy}

    def is_new_or_renamed(arrival: Arrival) -> bool:
        known = by_uid.get(arrival.claim.uid)
        return known is None or known.node_id != arrival.node.id

    paired: list[_Pair] = []
    for one in sorted(arrivals, key=is_new_or_renamed):
        uid, owner = one.claim.uid, by_id.get(one.node.id)
        if one.node.uid is None and uid not in by_uid and owner:
            uid = owner.uid
        # People start a node by copying another, uid and all.
        if uid in used:
            uid = uid_for(one.node.id)
        if uid in used:
            continue
        used.add(uid)
        node_id, entry = one.node.id, by_uid.get(uid)
        if owner and owner.uid == uid:
            entry = owner
        elif owner:
            # Two branches can give one id to different claims.
            node_id = unused_id(one.node.id, uid, by_id)
        paired.append((replace(one, claim=replace(one.claim, uid=uid, node_id=node_id)), entry))
    return paired


def _updated(tx: Tx, arrival: Arrival, past: _Past, committed: Callable[[str], datetime | None]) -> tuple[Entry, Base]:
    """A known entry and its base, as they are once the changes in its node file have been taken in."""
    entry, base, claim = past.entry, past.base, arrival.claim
    changed = differences(says_of(claim), base.says)
    is_new = arrival.digest not in base.versions
    if past.on_team:
        # The exchange keeps the team's text, and settles any conflict once the node reaches the default branch.
        changed = _beside_the_team(past.on_team, claim, changed, by_hand=is_new and not committed(arrival.path))
    elif _both_reworded(entry, claim, base):
        if not is_new:
            return _with_succession(tx, arrival, past, entry, is_new), base
        if _once_said(tx, entry, claim.content):
            changed = {name: value for name, value in changed.items() if name not in TEXT_FIELDS}
        elif entry.live:
            _keep_as_conflict(tx, entry)
            changed |= {name: says_of(claim)[name] for name in TEXT_FIELDS}
    earlier = past.here or next(iter(past.elsewhere), None)
    edited = bool(base.versions) and (changes_text(changed) or bool(earlier and base.versions.get(earlier.digest)))
    base = with_version(base, arrival.digest, base.versions.get(arrival.digest, edited))
    if is_new and changes_text(changed) and (past.here or entry.dismissed) and not past.on_team:
        said = min(committed(arrival.path) or tx.now, tx.now)
        # Reading a source again does not undo a dismissal, but writing the node anew does.
        written_since = said >= entry.updated_at.replace(microsecond=0)
        if entry.dismissed and written_since and not _dismissal_waits_for(tx, arrival, past):
            entry = replace(entry, dismissed=False)
        entry = replace(entry, last_relevant_at=max(entry.last_relevant_at, said))
        # New text answers the complaints about the old.
        for number in (None, *(fact.number for fact in claim.facts if fact not in entry.facts)):
            feedback.settle(tx, Ref("entry", entry.id, number))
        flags.settle(tx, entry.id)
    if arrival.node.last_relevant_at:
        entry = replace(entry, last_relevant_at=max(entry.last_relevant_at, claim.last_relevant_at))
    # The store has one text to search. An old one, in a worktree that was just added, does not take its place.
    if (is_new and past.here) or not any(file.says == base.says for file in past.elsewhere):
        entry, base = saying(entry, changed), replace(base, says=says_of(claim))
    if not entry.dismissed:
        entry = replace(entry, claim_class="claim", held=None, compiled_at=entry.compiled_at or tx.now)
    return _with_succession(tx, arrival, past, replace(entry, node_id=entry.node_id or claim.node_id), is_new), base


def _beside_the_team(team: TeamClaim, claim: Entry, changed: Says, by_hand: bool) -> dict[str, Any]:
    """A node's changes, without those that only bring back what the team has replaced. A person may unpin by hand."""
    says = says_of(claim)
    text = {name: says[name] for name in TEXT_FIELDS} if changes_text(changed) else {}
    newer = {name: value for name, value in team.newer_fields(says).items() if name in TEXT_FIELDS or not by_hand}
    return {**changed, **text, **newer}


def _dismissal_waits_for(tx: Tx, arrival: Arrival, past: _Past) -> bool:
    """Whether the dismissal could not reach the file, which was then unreadable or had changed without our knowing."""
    since = nodes.pending_since(tx, past.entry.id)
    if since is None or past.here is None:
        return False
    return past.here.state == "skipped" or modified_at(arrival.stamp) < since.timestamp()


def _both_reworded(entry: Entry, claim: Entry, base: Base) -> bool:
    """Whether the store and the file have each changed the text since they last agreed, and differently.

    That can happen because a team server changes the store's text and no file.
    """
    return len({" ".join(text.split()) for text in (entry.content, claim.content, base.says["content"])}) == 3


def _once_said(tx: Tx, entry: Entry, content: str) -> bool:
    history = entry_history.of_entries(tx, [entry.id]).get(entry.id, [])
    return any(str(change.before.get("content", "")).split() == content.split() for change in history)


def _keep_as_conflict(tx: Tx, entry: Entry) -> None:
    """Keep the entry's present text as evidence that is in conflict with the entry.

    The file's text is about to replace it, and its writer may never have seen it, so a person has to choose.
    """
    uid = uid_for(f"{entry.uid} {entry.content}")
    origin = "server" if entry.origin == "node" else entry.origin
    other_text = replace(entry, uid=uid, origin=origin, claim_class="evidence", node_id=None, compiled_at=None)
    if kept := receive.receive(tx, [other_text], f"the other text of {entry.label}").get(uid):
        conflicts.open_conflict(tx, kept, entry, "its node was edited while it was also changed elsewhere")


def _with_succession(tx: Tx, arrival: Arrival, past: _Past, entry: Entry, is_new: bool) -> Entry:
    """The entry, superseded or not as its file now says.

    A supersession that came by git goes with its file. One made here holds until a person edits it out.
    """
    if arrival.node.superseded_by:
        return replace(entry, supersession_reason=arrival.claim.supersession_reason)
    if entry.superseded_by is None or not (past.here and past.here.successor):
        return entry
    successor = entries.get(tx, entry.superseded_by)
    if is_new or successor is None or successor.origin == "node":
        return replace(entry, superseded_by=None, supersession_reason=None)
    return entry


def newly_superseded(tx: Tx, checkout: Checkout) -> list[Entry]:
    """The entries whose node names a successor that they are not linked to, with that link. Cycles are left open."""
    files = nodes.superseded_files(tx, str(checkout.root))
    successors = entries.by_node_id(tx, (file.successor or "" for file in files))
    wanted = {file.entry_id or 0: successors[file.successor].id for file in files if file.successor in successors}
    known = entries.get_many(tx, wanted) | {entry.id: entry for entry in successors.values()}
    links = {entry.id: entry.superseded_by for entry in known.values()}
    pending = nodes.pending_among(tx, wanted)
    unlinked = {entry_id: successor for entry_id, successor in wanted.items() if links[entry_id] != successor}
    undone = undone_successors(tx, [known[entry_id] for entry_id in unlinked])
    linked = []
    for entry_id, successor in unlinked.items():
        if entry_id in pending or successor in undone.get(entry_id, ()):
            continue
        if not _leads_to(links, successor, entry_id):
            links[entry_id] = successor
            linked.append(replace(known[entry_id], superseded_by=successor))
    return linked


def _leads_to(links: Mapping[int, int | None], start: int | None, goal: int) -> bool:
    for _ in range(len(links) + 1):
        if start is None or start == goal:
            break
        start = links.get(start)
    return start == goal
