"""Whether what an entry was about is still in the checkout that asks."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from hardwon.checkout.anchors import moves, symbols
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.git.slow_lookups import Lookups
from hardwon.checkout.git.trees import Tree
from hardwon.checkout.repository import Checkout
from hardwon.model import Anchor, Entry
from hardwon.store import nodes
from hardwon.store.engine.database import Tx

State = Literal["intact", "changed", "gone"]

# A file can appear anywhere without a trace in git's own files, so "not found" is only believed for a while.
_BELIEVED_SECONDS = 30

_searches: Lookups[str] = Lookups(4096)
_moved_files: Lookups[dict[str, list[Anchor]]] = Lookups(16)
_last_found: dict[tuple[Checkout, Anchor], tuple[str, str | None]] = {}
_last_moves: dict[Checkout, dict[str, list[Anchor]]] = {}


@dataclass(frozen=True)
class Checked:
    """An anchor, the state of its code, and the `path` at which that code is now."""

    anchor: Anchor
    state: State
    path: str

    @property
    def name(self) -> str:
        return f"{self.anchor.symbol} in {self.path}" if self.anchor.symbol else self.path


@dataclass(frozen=True)
class Anchoring:
    """What the checks of an entry's anchors add up to.

    The entry is `gone` if an anchor of its own is, or if all its facts are. `changed` names files to warn of.
    """

    gone: bool = False
    changed: tuple[str, ...] = ()
    gone_facts: frozenset[int] = frozenset()
    changed_facts: frozenset[int] = frozenset()
    checked: tuple[Checked, ...] = ()


def _state_at(tree: Tree, anchor: Anchor, path: str) -> State:
    """Compare an anchor with the code at `path`. A file that cannot be read as text counts as intact."""
    if not tree.version(path):
        return "gone"
    if anchor.digest is None and anchor.symbol is None:
        return "intact"
    if digest := tree.digest(path, anchor.symbol):
        return "intact" if anchor.digest in (None, digest) else "changed"
    if anchor.symbol is None:
        return "intact"
    text = tree.text(path)
    if text is None:
        return "intact"
    # A person may anchor to what we would not take for a definition, such as a key in a settings file.
    if anchor.digest is None and symbols.mentions(text, path, anchor.symbol):
        return "intact"
    return "gone"


def check_in(tree: Tree, anchor: Anchor) -> Checked:
    """Check an anchor in any tree, following code that has moved. Unlike `check`, it caches nothing."""
    state = _state_at(tree, anchor, anchor.path)
    if state == "gone":
        new_path = moves.moved_to(tree, anchor)
        if new_path:
            return Checked(anchor, _state_at(tree, anchor, new_path), new_path)
    return Checked(anchor, state, anchor.path)


def _moment(checkout: Checkout) -> tuple[object, ...]:
    """A cache key that changes when git's state does, and in any case after `_BELIEVED_SECONDS`."""
    stamps = (stamp_of(f"{checkout.git_dir}/index"), stamp_of(checkout.root))
    return (checkout, checkout.head, *stamps, time.monotonic() // _BELIEVED_SECONDS)


def check(checkout: Checkout, anchor: Anchor, patience: float | None = None) -> Checked:
    """Check an anchor in the working tree, following code that has moved.

    What git has not found within `patience` seconds counts as gone, this once.
    """
    tree = Tree(checkout)
    state = _state_at(tree, anchor, anchor.path)
    if state != "gone":
        return Checked(anchor, state, anchor.path)
    place = Anchor(anchor.path, anchor.symbol, anchor.digest)
    version_where_last_found = None
    if last_found := _last_found.get((checkout, place)):
        last_path, head_then = last_found
        state = _state_at(tree, anchor, last_path)
        if state == "intact" or (state == "changed" and head_then == checkout.head):
            return Checked(anchor, state, last_path)
        version_where_last_found = tree.version(last_path)
    folder = stamp_of((checkout.root / anchor.path).parent)
    key = (*_moment(checkout), place, tree.version(anchor.path), folder, version_where_last_found)
    path = _searches.get(key, lambda: _search(tree, place), patience)
    if not path:
        return Checked(anchor, "gone", anchor.path)
    return Checked(anchor, _state_at(tree, anchor, path), path)


def _search(tree: Tree, place: Anchor) -> str:
    if path := moves.moved_to(tree, place):
        if len(_last_found) > 10_000:
            _last_found.clear()
        _last_found[tree.checkout, place] = (path, tree.checkout.head)
    return path or ""


def verdict_on(entry: Entry, checks: Iterable[Checked]) -> Anchoring:
    checked = tuple(checks)
    gone = {one.anchor.fact for one in checked if one.state == "gone"}
    changed = [one for one in checked if one.state == "changed" and one.anchor.fact not in gone]
    return Anchoring(
        gone=None in gone or (bool(entry.facts) and all(fact.number in gone for fact in entry.facts)),
        changed=tuple(dict.fromkeys(one.path for one in changed)),
        gone_facts=frozenset(fact for fact in gone if fact is not None),
        changed_facts=frozenset(one.anchor.fact for one in changed if one.anchor.fact is not None),
        checked=checked,
    )


def anchoring(checkout: Checkout | None, entry: Entry, patience: float | None = None) -> Anchoring:
    """Check all of an entry's anchors in the working tree.

    `patience` is how many seconds to wait for git in all. It is only asked about what is not in its place.
    """
    if checkout is None or not entry.anchors:
        return Anchoring()
    deadline = time.monotonic() + (patience or 0)
    checks = []
    for anchor in entry.anchors:
        time_left = None if patience is None else max(0, deadline - time.monotonic())
        checks.append(check(checkout, anchor, time_left))
    return verdict_on(entry, checks)


def still_there(checkout: Checkout | None, claims: Iterable[Entry]) -> list[Entry]:
    """The claims, without the entries and facts whose code is gone."""
    kept = []
    for claim in claims:
        found = anchoring(checkout, claim)
        if found.gone:
            continue
        if found.gone_facts:
            claim = replace(claim, facts=tuple(fact for fact in claim.facts if fact.number not in found.gone_facts))
        kept.append(claim)
    return kept


def anchored_to(tx: Tx, checkout: Checkout | None, path: str, patience: float | None = None) -> list[int]:
    """The ids of the entries anchored to a file, or to what has since moved there. `path` may be absolute."""
    if checkout is None:
        return nodes.anchored_entries(tx, [path])
    if (name := checkout.relative(path)) is None:
        return []
    arrived = moves_by_file(tx, checkout, patience).get(name, [])
    return nodes.anchored_entries(tx, [name], arrived)


def moves_by_file(tx: Tx, checkout: Checkout, patience: float | None = None) -> dict[str, list[Anchor]]:
    """The anchors that have moved, by their new file. Finding out checks all anchors, so later checks are quick."""
    # Looking for every anchor that is out of place is slow, so it waits for a commit or for `git add` or `git mv`.
    key = (checkout, checkout.head, stamp_of(f"{checkout.git_dir}/index"), tx.project_id, nodes.last_anchored(tx))
    if _moved_files.has(key):
        # Another caller is finding out. One that is in a hurry does not wait for it at all.
        moved = _moved_files.get(key, dict, None if patience is None else 0)
    else:
        places = nodes.anchored_places(tx)
        moved = _moved_files.get(key, lambda: _all_moves(checkout, places), patience)
    return _last_moves.get(checkout, {}) if moved is None else moved


def _all_moves(checkout: Checkout, places: Iterable[Anchor]) -> dict[str, list[Anchor]]:
    moved: dict[str, list[Anchor]] = {}
    for place in places:
        found = check(checkout, place)
        if found.path != place.path:
            moved.setdefault(found.path, []).append(place)
    if len(_last_moves) > 16:
        _last_moves.clear()
    _last_moves[checkout] = moved
    return moved
