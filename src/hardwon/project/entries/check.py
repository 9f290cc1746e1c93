"""Checking knowledge against the code: for CI, and for the review queue."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from hardwon.checkout.anchors import moves, symbols
from hardwon.checkout.anchors.check import Checked, check_in, moves_by_file
from hardwon.checkout.git.commands import is_ancestor
from hardwon.checkout.git.trees import Tree
from hardwon.checkout.lint import Inspection, inspect
from hardwon.checkout.repository import Checkout, find_checkout
from hardwon.knowledge import review_queue
from hardwon.model import Anchor, Entry
from hardwon.project.workspace import Workspace
from hardwon.store import entries, flags, nodes, project_state

BROKEN_ANCHOR = "broken_anchor"
_LAST_LOOK = "anchors.looked_at"


def check(directory: Path, base: str | None = None, env: Mapping[str, str] = os.environ) -> Inspection:
    """Check the knowledge base's files against the code. It needs no store, and makes none."""
    return inspect(find_checkout(directory, env), base)


def warm_anchors(ws: Workspace) -> None:
    """Check every anchor now, so that no prompt has to read a source file for the first time."""
    if ws.checkout:
        with ws.db.read() as tx:
            moves_by_file(tx, ws.checkout)


def queue_gone_anchors(ws: Workspace) -> None:
    """Queue for review the claims whose anchors have gone from the default branch, and take back any that returned."""
    tree = _default_tree(ws.checkout) if ws.checkout else None
    if tree is None:
        return
    with ws.db.read() as tx:
        claims = [e for e in entries.get_many(tx, nodes.anchored_entries(tx)).values() if _is_worth_a_review(e)]
        flagged = {flag.entry_id: flag.detail for flag in flags.every(tx) if flag.reason == BROKEN_ANCHOR}
        look = hashlib.sha256(repr((tree.commit, [(e.id, e.anchors) for e in claims])).encode()).hexdigest()
        if (not claims and not flagged) or (tree.commit and project_state.get(tx, _LAST_LOOK) == look):
            return
    gone = cache(lambda place: _gone_from(tree, place))
    broken = {}
    for claim in claims:
        names = dict.fromkeys(found.name for anchor in claim.anchors if (found := gone(replace(anchor, fact=None))))
        if names:
            broken[claim.id] = f"gone from the default branch: {', '.join(names)}"
    with ws.db.write() as tx:
        for entry_id in flagged.keys() - broken.keys():
            review_queue.unflag(tx, entry_id, BROKEN_ANCHOR)
        for entry_id, detail in broken.items():
            if flagged.get(entry_id) != detail:
                review_queue.flag(tx, entry_id, BROKEN_ANCHOR, detail)
        project_state.put(tx, _LAST_LOOK, look)


def _is_worth_a_review(entry: Entry) -> bool:
    """Whether a person should look when its code goes. A finding that nobody vouched for is only withheld."""
    return entry.live and (entry.claim_class == "claim" or entry.origin != "finding")


def _default_tree(checkout: Checkout) -> Tree | None:
    """The default branch's files: the remote's if it is ahead of the local one. Without git, the folder's own."""
    if checkout.git_dir is None:
        return Tree(checkout)
    branch = checkout.default_branch
    tips = checkout.tips_of(branch) if branch else ()
    if not tips:
        return None
    if len(tips) > 1 and is_ancestor(checkout, tips[0], tips[-1]):
        return Tree(checkout, tips[-1])
    return Tree(checkout, tips[0])


def _gone_from(tree: Tree, place: Anchor) -> Checked | None:
    """The anchor's check, if it has gone from the tree. What has yet to reach the default branch has not gone."""
    found = check_in(tree, place)
    if found.state != "gone":
        return None
    name = place.symbol and symbols.own_name(place.symbol)
    return found if tree.commit is None or moves.last_change(tree, place.path, name) else None
