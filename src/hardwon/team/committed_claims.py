"""What the nodes that have newly reached the default branch do to the team's claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

from hardwon.checkout.local_paths import path_remover
from hardwon.checkout.nodes import team_claims
from hardwon.checkout.nodes.fields import says_of
from hardwon.knowledge import deliberate, receive
from hardwon.model import Entry, Ref
from hardwon.store import entries, feedback, flags
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.team import parts, pull, shared_claims
from hardwon.team.committed import Tip, is_news
from hardwon.team.committed_nodes import CommittedNode, NodeState
from hardwon.team.parts import SUPERSESSION, TEXT
from hardwon.team.wire import SharedClaim

ON_DEFAULT_BRANCH = "reached the default branch"
_BOTH_EDITED = "Its node was edited on the default branch while a teammate edited it too."
_PLAIN_PARTS = ("entry_type", "tags", "paths", "anchors", "confidence", "pinned")


@dataclass(frozen=True)
class _Shared:
    """A claim that the team has: its deliberate states here, what was agreed, and whether its node is a revert."""

    states: Sequence[Entry]
    agreed: Agreement
    is_return: Callable[[], bool]


def _fate_of_text(
    tx: Tx, remove_paths: Callable[[str], str], node: CommittedNode, now: NodeState, shared: _Shared
) -> Literal["known", "new", "conflict"]:
    def digest(claim: Entry) -> str:
        there = shared_claims.claim_of(tx, claim)
        return deliberate.text_digest(remove_paths(there.content), (remove_paths(fact.text) for fact in there.facts))

    ours, after, earlier = shared.states[-1], digest(now.claim), [digest(state.claim) for state in node.earlier]
    line = [*reversed(shared.agreed.theirs.get("earlier", "").split()), shared.agreed.theirs[TEXT]]
    # Our copy can differ from the team's, by a personal term.
    current = (line[-1], digest(ours))
    base = next((text for text in earlier if text in (*line, *current)), None)
    # If the team still has what this commit said before it was amended, the new form takes its place.
    base = next((text for text in (digest(state.claim) for state in node.amended) if text in current), base)
    text_is_untouched = bool(earlier) and earlier[0] == after and earlier[-1] == after
    if after in current or text_is_untouched:
        return "known"
    if not is_news(base, after, line, shared.is_return):
        return "known"
    if base is not None:
        return "new" if base in current else "conflict"
    # The commit began from no text of the team's, as when a new node was reworded before it was first committed.
    if node.arrival.time < ours.last_relevant_at.replace(microsecond=0):
        return "known"
    return "new" if len(line) == 1 else "conflict"


def _other_new_parts(tx: Tx, node: CommittedNode, now: NodeState, shared: _Shared) -> set[str]:
    """The parts besides the text that the commits changed, and in which the team has not been the same way."""
    found = set()
    if node.earlier:
        base = node.earlier[-1].claim
        before, after, past = says_of(base), says_of(now.claim), [says_of(state) for state in shared.states]
        for name in (*_PLAIN_PARTS, "title") if base.content == now.claim.content else _PLAIN_PARTS:
            if is_news(before[name], after[name], [says[name] for says in past], shared.is_return):
                found.add(name)
        if now.claim.last_relevant_at > max(base.last_relevant_at, shared.states[-1].last_relevant_at):
            found.add("last_relevant_at")
    former_successor = node.earlier[-1].successor if node.earlier else None
    if former_successor != now.successor:
        successors = entries.get_many(tx, {state.superseded_by or 0 for state in shared.states})
        uids = {number: entry.uid for number, entry in successors.items()}
        line = [uids.get(state.superseded_by or 0) for state in shared.states]
        if is_news(former_successor, now.successor, line, shared.is_return):
            found.add(SUPERSESSION)
    if shared.states[-1].dismissed and node.arrival.earlier[0] is None and shared.is_return():
        found.add("dismissed")
    if not any(state.compiled_at for state in shared.states):
        found |= {"compiled", "node_id"}
    return found


def _is_new_dismissal(shared: _Shared) -> bool:
    line = [state.dismissed for state in shared.states]
    return shared.states[-1].superseded_by is None and is_news(False, True, line, shared.is_return)


def _as_committed(tx: Tx, uid: str, now: NodeState) -> SharedClaim:
    return shared_claims.claim_of(tx, replace(now.claim, uid=uid), now.successor)


def _new_to_the_team(tx: Tx, committed: SharedClaim, ours: SharedClaim, first: Entry) -> SharedClaim:
    """What was done to it here, while it was only on a branch, goes along."""
    done_here = parts.differing(parts.digests(ours), parts.digests(shared_claims.claim_of(tx, first)))
    return parts.with_parts(committed, ours, done_here - {"compiled"})


def take_nodes(tx: Tx, tip: Tip, nodes: Sequence[CommittedNode]) -> int:
    """Take in nodes that are new to the team. Returns how many conflict with what the team has."""
    stored = entries.by_uid(tx, (node.uid for node in nodes))
    states, agreed = shared_claims.states_of(tx, stored.values()), agreements.of(tx, "claim", stored)
    ours, remove_paths = shared_claims.from_states(tx, states), path_remover(tip.checkout)
    claims, forks = [], {}
    for node in nodes:
        uid, now = node.uid, node.now
        if uid not in agreed:
            if now:
                committed = _as_committed(tx, uid, now)
                claims.append(_new_to_the_team(tx, committed, ours[uid], states[uid][0]) if uid in ours else committed)
            continue
        shared = _Shared(states[uid], agreed[uid], cache(partial(tip.is_return, node.arrival)))
        if now is None:
            if _is_new_dismissal(shared):
                claims.append(ours[uid].model_copy(update={"dismissed": True}))
            continue
        changed, fate = _other_new_parts(tx, node, now, shared), _fate_of_text(tx, remove_paths, node, now, shared)
        if fate == "conflict":
            forks[uid] = pull.fork_of(_as_committed(tx, uid, now))
        elif fate == "new":
            changed |= {TEXT, "title", "last_relevant_at"}
            # New text answers the complaints about the old.
            feedback.settle(tx, Ref("entry", stored[uid].id))
            flags.settle(tx, stored[uid].id)
        if changed:
            claims.append(parts.with_parts(ours[uid], _as_committed(tx, uid, now), changed))
    shared_claims.keep(tx, claims, ON_DEFAULT_BRANCH)
    pull.keep_forks(tx, forks, _BOTH_EDITED)
    return len(forks)


def note_nodes(tx: Tx, nodes: Sequence[CommittedNode]) -> None:
    """The team has heard what these say. Where it has decided otherwise, their files no longer override it here."""
    stored = entries.by_uid(tx, (node.uid for node in nodes))
    states = shared_claims.states_of(tx, stored.values())
    heard = {node.uid: says_of(node.now.claim) for node in nodes if node.now and node.uid in stored}
    overruled = {uid: says for uid, says in heard.items() if says != says_of(states[uid][-1])}
    team_claims.note_heard(tx, overruled)
    on_team = team_claims.team_claims(tx, [stored[uid] for uid in overruled])
    mended = []
    for entry in (stored[uid] for uid in overruled if stored[uid].id in on_team):
        names = on_team[entry.id].newer_fields(says_of(entry))
        mended.append(replace(entry, **{name: getattr(states[entry.uid][-1], name) for name in names}))
    receive.receive(tx, mended, deliberate.FROM_NODE)
