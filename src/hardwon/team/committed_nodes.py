"""Reading the nodes that have reached the default branch, and finding whose they are."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.checkout.default_branch import Arrival
from hardwon.checkout.nodes.fields import claim_in
from hardwon.checkout.nodes.folder import NODES, stem_of
from hardwon.checkout.nodes.format import Node, parse
from hardwon.checkout.nodes.ids import uid_for
from hardwon.errors import BadInput
from hardwon.files import decode
from hardwon.knowledge import clean_text
from hardwon.model import Entry
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.team.committed import Tip


@dataclass(frozen=True)
class NodeState:
    """What a node said in one commit, as a redacted claim. `successor` is a uid."""

    claim: Entry
    successor: str | None


@dataclass(frozen=True)
class CommittedNode:
    """`now` is None if the node was deleted. `earlier` is what it said on the way, newest first.

    `amended` is what it said in earlier forms of these commits.
    """

    uid: str
    arrival: Arrival
    now: NodeState | None
    earlier: tuple[NodeState, ...]
    amended: tuple[NodeState, ...]


def is_node(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return path.startswith(f"{NODES}/") and name.endswith(".md") and name not in ("readme.md", "index.md")


def _parsed(tip: Tip, arrivals: Sequence[Arrival]) -> dict[str, tuple[Arrival, Node]]:
    """By blob, those that can be read."""
    found = {}
    for arrival in arrivals:
        for blob in (arrival.blob, *arrival.earlier, *arrival.amended):
            if blob is not None and blob in tip.blobs:
                try:
                    found[blob] = (arrival, parse(decode(tip.blobs[blob], arrival.path), arrival.path))
                except BadInput:
                    continue
    return found


def _uids(tx: Tx, tip: Tip, nodes: Sequence[Node], successors: set[str]) -> dict[str, str]:
    """The uid of the claim that each node id stands for."""
    at_tip = {stem_of(path) for path in tip.files if is_node(path)}
    named = entries.by_node_id(tx, {node.id for node in nodes} | successors)
    owners = {uid: entry.node_id for uid, entry in entries.by_uid(tx, {node.uid or "" for node in nodes}).items()}
    found = {node_id: entry.uid for node_id, entry in named.items()}
    for node in sorted(nodes, key=lambda node: len(node.id)):
        if node.uid is None or found.get(node.id) in (node.uid, uid_for(node.id)):
            found.setdefault(node.id, uid_for(node.id))
            continue
        # People start a node by copying another, uid and all.
        owner = owners.setdefault(node.uid, node.id)
        is_copy = owner != node.id and owner in at_tip and node.id in at_tip
        found[node.id] = uid_for(node.id) if is_copy else node.uid
    return found


def read_nodes(tx: Tx, tip: Tip, arrivals: Sequence[Arrival]) -> list[CommittedNode]:
    """Those that name no successor come first. A node that was only renamed does not count as deleted."""
    parsed = _parsed(tip, arrivals)
    last_said = {}
    for arrival in arrivals:
        last_blob = arrival.blob or arrival.earlier[0]
        if last_blob is not None and last_blob in parsed:
            last_said[arrival] = parsed[last_blob][1]
    uids = _uids(tx, tip, list(last_said.values()), {node.superseded_by or "" for _, node in parsed.values()})
    claims = [claim_in(node, one.path, tx.project_id, one.time, tx.now) for one, node in parsed.values()]
    states = {
        blob: NodeState(claim, uids.get(parsed[blob][1].superseded_by or ""))
        for blob, (claim, _) in zip(parsed, clean_text.redacted(tx.redactor, claims) if claims else [], strict=True)
    }
    staying = {uids[node.id] for arrival, node in last_said.items() if arrival.blob}
    found = []
    for arrival, node in last_said.items():
        if arrival.blob or uids[node.id] not in staying:
            earlier = tuple(states[blob] for blob in arrival.earlier if blob is not None and blob in states)
            amended = tuple(states[blob] for blob in arrival.amended if blob in states)
            found.append(CommittedNode(uids[node.id], arrival, states.get(arrival.blob or ""), earlier, amended))
    return sorted(found, key=lambda one: bool(one.now and one.now.successor))
