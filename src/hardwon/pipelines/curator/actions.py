"""Carrying out the curator's four actions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from hardwon.checkout.nodes import ids, view
from hardwon.checkout.nodes.format import Node
from hardwon.knowledge import lifecycle
from hardwon.knowledge.conflicts import open_conflict
from hardwon.model import ENTRY_TYPES, Anchor, Entry
from hardwon.pipelines.curator.batches import SAME_SUBJECT, nodes_here, origin_name, overlaps
from hardwon.pipelines.make_node import live_conflict, publish, set_aside
from hardwon.pipelines.outcomes import Dropped, Failed, InConflict, Outcome, Written
from hardwon.pipelines.schemas import CONFIDENCE, CuratorAction, ProposedNode
from hardwon.pipelines.site import Site
from hardwon.store import conflicts, entries, nodes
from hardwon.store.engine.database import Tx
from hardwon.store.models import proposals
from hardwon.store.models.proposals import Proposal


@dataclass(frozen=True)
class Ruling:
    """An action, with the candidate that it is for and the anchors of the text that it proposes."""

    proposal: Proposal
    action: CuratorAction
    anchors: tuple[Anchor, ...] = ()


def flaw(ruling: Ruling) -> Failed | None:
    """What is wrong with an action whatever the nodes are."""
    action, origin, kind = ruling.action, ruling.proposal.origin, ruling.proposal.kind
    if action.action == "drop":
        return None
    if (node := action.proposed_node) is None:
        return Failed(origin, "missing_proposed_node", f"{action.action} came with no proposed_node")
    for node_id in filter(None, (node.id, action.target_node_id)):
        if not ids.is_node_id(node_id):
            return Failed(origin, "invalid_node_id", f"{node_id[:80]!r} cannot be a node's id")
    if node.kind != kind:
        return Failed(origin, "kind_mismatch", f"a {kind} candidate cannot become a {node.kind} node")
    return None


def new_id(node: ProposedNode) -> str:
    """The model's id if it has the usual form, else one from the title."""
    usual = node.id == ids.node_id_for(node.kind, node.id.removeprefix(f"{node.kind}-"))
    return node.id if usual else ids.node_id_for(node.kind, node.title)


def _reworded(tx: Tx, entry: Entry, ruling: Ruling, node: ProposedNode) -> Entry:
    return lifecycle.change(
        tx,
        entry,
        "edited",
        f"by the curator: {ruling.action.rationale}",
        title=" ".join(node.title.split()),
        content=node.body,
        facts=(),
        tags=tuple(dict.fromkeys(tag.lower() for tag in node.tags)),
        entry_type=node.type_or(entry.entry_type),
        confidence=CONFIDENCE[node.confidence],
        anchors=ruling.anchors,
    )


def _front_matter(site: Site, ruling: Ruling, node: ProposedNode, old: Node | None = None) -> dict[str, object]:
    origin = origin_name(site, ruling.proposal)
    related = filter(ids.is_node_id, node.relates_to)
    return {
        "summary": " ".join(node.summary.split()),
        "derived_from": list(dict.fromkeys([*(old.derived_from if old else ()), origin])),
        "relates_to": list(dict.fromkeys([*(old.relates_to if old else ()), *related])),
    }


def _replace_captured(tx: Tx, lesson: Entry) -> None:
    """Supersede the evidence that capture's rules made of the same lesson, or the wiki would tell it twice."""
    sessions = {source.session for source in lesson.sources if source.session}
    for entry in proposals.captured_in(tx, sessions):
        if not conflicts.open_of(tx, [entry.id]) and overlaps(lesson, entry, SAME_SUBJECT):
            lifecycle.supersede(tx, entry, lesson, "A model wrote the same lesson in full.")


def _add(site: Site, tx: Tx, entry: Entry, ruling: Ruling, node: ProposedNode) -> Outcome:
    origin, node_id = ruling.proposal.origin, new_id(node)
    taken = ids.taken_ids(tx, site.checkout)
    existing = next((name for name in (node.id, node_id) if name.lower() in taken), entry.node_id)
    if existing:
        return Failed(origin, "add_collision", f"{existing} exists already")
    if entry.claim_class == "claim":
        return Dropped(origin, entry.title, f"It repeats {entry.label}, which the next compile will publish.")
    front_matter = _front_matter(site, ruling, node)
    published = publish(tx, _reworded(tx, entry, ruling, node), node_id, front_matter, "by the curator")
    _replace_captured(tx, published)
    return Written(origin, "add", node_id, entry.id)


def _open_conflict(tx: Tx, entry: Entry, target: Entry, ruling: Ruling, node: ProposedNode, rationale: str) -> Outcome:
    origin = ruling.proposal.origin
    if entry.id == target.id:
        return Dropped(origin, entry.title, f"It repeats {target.node_id}.")
    if entry.claim_class != "claim":
        # The proposed text becomes the candidate's, so that it is what a person weighs and `replace` keeps.
        entry = lifecycle.change(tx, _reworded(tx, entry, ruling, node), "released", claim_class="evidence", held=None)
    conflict = open_conflict(tx, entry, target, rationale)
    if conflict.resolution:
        return Dropped(origin, entry.title, f"A person has settled this already, in {conflict.label}.")
    return InConflict(origin, conflict.label, target.node_id, rationale)


def _modify(site: Site, tx: Tx, entry: Entry, target: Entry, ruling: Ruling, node: ProposedNode) -> Outcome:
    if view.edited_by_person(tx, site.checkout, target):
        why = f"A person has edited {target.node_id}, so it was not rewritten. {ruling.action.rationale}"
        return _open_conflict(tx, entry, target, ruling, node, why)
    front_matter = _front_matter(site, ruling, node, view.node_of(tx, site.checkout, target))
    # The new text is the candidate's, so where the curator names no type, it is of the candidate's type.
    node = node.model_copy(update={"entry_type": node.type_or(entry.entry_type)})
    target = lifecycle.change(
        tx,
        _reworded(tx, target, ruling, node),
        "repeated",
        sources=tuple(dict.fromkeys([*target.sources, *entry.sources])),
        last_relevant_at=max(target.last_relevant_at, entry.last_relevant_at),
    )
    nodes.queue_writes(tx, [target.id], front_matter)
    if entry.claim_class != "claim":
        lifecycle.supersede(tx, entry, target, f"Merged into {target.node_id} by the curator.")
    return Written(ruling.proposal.origin, "modify", str(target.node_id), target.id)


def carry_out(site: Site, tx: Tx, entry: Entry, ruling: Ruling) -> Outcome:
    """Do what a ruling says to a candidate's evidence. The ruling has been checked for a `flaw`."""
    action, node, origin = ruling.action, ruling.action.proposed_node, ruling.proposal.origin
    # A merge may not pick the winner of a conflict, nor a later run undo one that an earlier run left to a person.
    would_settle = action.action == "modify" or (ruling.proposal.conflict_id and action.action != "contradict")
    conflict = live_conflict(tx, origin, entry)
    if would_settle and conflict:
        return conflict
    if action.action == "drop" or node is None:
        set_aside(tx, entry, action.rationale)
        return Dropped(origin, entry.title, action.rationale)
    if action.action == "add":
        return _add(site, tx, entry, ruling, node)
    name = action.target_node_id or ""
    stored = entries.by_node_id(tx, [name])
    if name not in nodes_here(site, tx, stored.values()):
        return Failed(origin, f"{action.action}_missing_target", f"there is no node {name or 'named as the target'}")
    target = stored[name]
    if ENTRY_TYPES[target.entry_type].kind != node.kind:
        return Failed(origin, "kind_mismatch", f"a {node.kind} candidate cannot change {name}")
    if action.action == "contradict":
        return _open_conflict(tx, entry, target, ruling, node, action.rationale)
    return _modify(site, tx, entry, target, ruling, node)


def _strength(ruling: Ruling) -> float:
    node = ruling.action.proposed_node
    return CONFIDENCE[node.confidence] if node else 0


def _with_action(ruling: Ruling, **fields: str) -> Ruling:
    return replace(ruling, action=ruling.action.model_copy(update=fields))


def one_for_each_node(rulings: Sequence[Ruling], written: Mapping[str, float]) -> list[Ruling]:
    """The most confident action for a node wins; of equals, the later. Drops go last, as two may share evidence.

    `written` has the confidence of the nodes that this run has written already, as it does with `--apply`.
    """
    winners: dict[str, Ruling] = {}
    drops = []
    for ruling in sorted(rulings, key=_strength)[::-1]:
        action = ruling.action
        if action.action == "drop" or action.proposed_node is None:
            drops.append(ruling)
            continue
        named = action.target_node_id if action.action == "modify" else new_id(action.proposed_node)
        node_id = named or ruling.proposal.origin
        rewrites = node_id in written and action.action != "contradict"
        if node_id in winners or (rewrites and _strength(ruling) < written[node_id]):
            winner = winners[node_id].proposal.origin if node_id in winners else "An earlier batch"
            why = f"{winner} proposes the same node, with at least as much confidence."
            drops.append(_with_action(ruling, action="drop", rationale=why))
        elif rewrites:
            winners[node_id] = _with_action(ruling, action="modify", target_node_id=node_id)
        else:
            winners[node_id] = ruling
    return [*reversed(winners.values()), *drops]
