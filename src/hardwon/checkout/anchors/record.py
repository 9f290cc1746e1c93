"""Tying what was learnt to the files and symbols that it was about."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache

from hardwon.checkout.anchors import mentions, symbols
from hardwon.checkout.anchors.check import check
from hardwon.checkout.git.commands import try_git
from hardwon.checkout.git.refs import modified_at
from hardwon.checkout.git.trees import Tree
from hardwon.checkout.local_paths import path_remover
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout
from hardwon.model import Anchor, Draft

_MOST_PER_TEXT = 8
_MOST_NAMES = 40
_MOST_FILES_SEARCHED = 100
_SEARCH_SECONDS = 3
_LONGEST_TEXT = 20_000


def with_anchors(checkout: Checkout | None, drafts: Iterable[Draft]) -> list[Draft]:
    """Each draft anchored, fact by fact, to what it mentions of this repository. May run git: hold no lock."""
    if checkout is None:
        return list(drafts)
    repository = _Repository(checkout)
    return [draft if draft.anchors else replace(draft, anchors=repository.anchors_for(draft)) for draft in drafts]


def renewed(checkout: Checkout | None, anchors: Iterable[Anchor]) -> tuple[Anchor, ...]:
    """Each anchor as the code is now, without those that are gone. This is for a claim that a person has confirmed."""
    if checkout is None:
        return tuple(anchors)
    current = []
    for anchor in anchors:
        found = check(checkout, anchor)
        if found.state == "gone":
            continue
        anchor = replace(anchor, path=found.path)
        if anchor.digest:
            anchor = replace(anchor, digest=Tree(checkout).digest(found.path, anchor.symbol))
        current.append(anchor)
    return tuple(current)


@lru_cache(maxsize=8)
def _timeline(checkout: Checkout, tip: str) -> list[tuple[int, str]]:
    """The time and id of each commit on the main line that leads to `tip`, oldest first."""
    lines = try_git(checkout, "rev-list", "--first-parent", "--timestamp", "--max-count=20000", tip, "--") or ""
    pairs = [(int(seconds), commit) for seconds, commit in map(str.split, reversed(lines.splitlines()))]
    return sorted(pairs, key=lambda pair: pair[0])


class _Files:
    """A tree's files, found by any ending of their path."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in dict.fromkeys(self.tree.files()):
            if not path.startswith(KNOWLEDGE_BASE):
                by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    @cached_property
    def has_source(self) -> bool:
        return any(map(symbols.is_source, self._by_name))

    def find(self, mention: str) -> str | None:
        """The file whose path is `mention`, or ends in it. None if there is none, or if there are several."""
        named = self._by_name.get(mention.rpartition("/")[2], ())
        paths = [mention] if mention in named else [path for path in named if path.endswith(f"/{mention}")]
        return paths[0] if len(paths) == 1 and self.tree.version(paths[0]) else None


class _Repository:
    """What one batch of drafts needs to know, each thing asked of git once."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._without_local_paths = path_remover(checkout)
        self._now = _Files(Tree(checkout))
        self._past: _Files | None = None
        self._homes: dict[str, str | None] = {}
        self._searched_for = 0.0

    def anchors_for(self, draft: Draft) -> tuple[Anchor, ...]:
        texts = [
            self._without_local_paths(text[:_LONGEST_TEXT])
            for text in draft.facts or [f"{draft.title or ''}\n{draft.content}"]
        ]
        written = [(mentions.paths_in(text), mentions.names_in(text)) for text in texts]
        if not any(paths or any(names.values()) for paths, names in written):
            return ()
        then = self._then(draft)
        files = [self._resolved(paths, then, draft.source.time if draft.source else None) for paths, _ in written]
        anywhere = {path: tree for found in files for path, tree in found.items()}
        anchors: list[Anchor] = []
        for number, (own, (_, names)) in enumerate(zip(files, written, strict=True), 1):
            code = {name: marked for name, marked in list(names.items())[:_MOST_NAMES] if not _is_file(name, own)}
            found = self._anchors(own, anywhere, code)[:_MOST_PER_TEXT]
            anchors += (replace(anchor, fact=number) if draft.facts else anchor for anchor in found)
        return tuple(anchors)

    def _then(self, draft: Draft) -> _Files | None:
        """The files of the last commit before the draft was said, on its branch if that is still there."""
        source = draft.source
        if source is None:
            return None
        branch_tips = self._checkout.tips_of(source.branch) if source.branch else ()
        tip = branch_tips[0] if branch_tips else self._checkout.head
        if not tip:
            return None
        timeline = _timeline(self._checkout, tip)
        earlier_commits = bisect_right(timeline, source.time.timestamp(), key=lambda pair: pair[0])
        if not earlier_commits:
            return None
        _, commit = timeline[earlier_commits - 1]
        if self._past is None or self._past.tree.commit != commit:
            self._past = _Files(Tree(self._checkout, commit))
        return self._past

    def _resolved(self, written: Sequence[str], then: _Files | None, said: datetime | None) -> dict[str, list[Tree]]:
        """Each file that is meant, with the trees that have it, the one nearest to what the speaker saw first."""
        found: dict[str, list[Tree]] = {}
        for word in written:
            is_absolute = word.startswith("/") or word[1:3] == ":/"
            mention = self._checkout.relative(word) if is_absolute else word
            if not mention:
                continue
            if path := self._now.find(mention):
                found[path] = [self._now.tree]
                was_edited_since = said is not None and modified_at(self._now.tree.version(path)) > said.timestamp() + 1
                if then and was_edited_since and then.tree.version(path):
                    found[path].insert(0, then.tree)
            elif then:
                former_path = then.find(mention)
                if former_path:
                    found[former_path] = [then.tree]
        return found

    def _anchors(
        self, own: dict[str, list[Tree]], anywhere: dict[str, list[Tree]], names: dict[str, bool]
    ) -> list[Anchor]:
        """The anchors for the names and files of one text. `own` are its files, and `anywhere` the whole draft's.

        A file with an anchored symbol needs no anchor of its own, which any edit to the file would set off.
        """
        found = []
        for name, is_written_as_code in names.items():
            may_be_elsewhere = not own and mentions.is_distinctive(name)
            files = anywhere if may_be_elsewhere else own
            attempts = (_anchor(path, trees, name) for path, trees in files.items())
            if anchor := next((anchor for anchor in attempts if anchor.digest), None):
                found.append(anchor)
            elif may_be_elsewhere and is_written_as_code:
                home = self._home_of(name)
                if home:
                    found.append(_anchor(home, [self._now.tree], name))
        covered = {anchor.path for anchor in found}
        return found + [_anchor(path, trees, None) for path, trees in own.items() if path not in covered]

    def _home_of(self, name: str) -> str | None:
        """The one file that defines a name which was mentioned without any."""
        if name not in self._homes and self._searched_for < _SEARCH_SECONDS:
            tree, started = self._now.tree, time.monotonic()
            files = tree.naming([symbols.own_name(name)]) if self._now.has_source else []
            homes = [path for path in files if tree.digest(path, name)] if len(files) <= _MOST_FILES_SEARCHED else []
            self._homes[name] = homes[0] if len(homes) == 1 else None
            self._searched_for += time.monotonic() - started
        return self._homes.get(name)


def _is_file(name: str, files: Iterable[str]) -> bool:
    return any(path == name or path.endswith(f"/{name}") for path in files)


def _anchor(path: str, trees: Sequence[Tree], symbol: str | None) -> Anchor:
    """An anchor with the digest from the first tree that has the code, or with none."""
    for tree in trees:
        if digest := tree.digest(path, symbol):
            return Anchor(path, symbol, digest)
    return Anchor(path, symbol, None)
