"""The files under `nodes/`, and what git knows of them."""

import hashlib
import os
import stat
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from hardwon.checkout.git.commands import git, git_paths, is_ancestor, time_of, try_git
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.git.slow_lookups import Lookups
from hardwon.checkout.problems import Problem, bad_file, problem_of
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout, refuse_links
from hardwon.errors import BadInput
from hardwon.files import read_text
from hardwon.model import MAX_ENTRY_BYTES

NODES = f"{KNOWLEDGE_BASE}/nodes"
# Room for a whole entry and its front matter, in UTF-16.
MAX_NODE_BYTES = 4 * MAX_ENTRY_BYTES

_NOT_NODES = ("readme.md", "index.md")
_DEEPEST = 4
_FEW = 50

_histories: Lookups[frozenset[str]] = Lookups(16)
_latest_history: dict[str, tuple[str, frozenset[str]]] = {}


@dataclass(frozen=True)
class Listing:
    """The stamps of the node files and of their folders, by path in the repository."""

    files: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def stem_of(path: str) -> str:
    return path.rpartition("/")[2][:-3]


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def list_nodes(checkout: Checkout) -> Listing:
    listing = Listing()
    listing.folders[NODES] = stamp_of(f"{checkout.root}/{NODES}")
    if listing.folders[NODES]:
        try:
            refuse_links(checkout, checkout.root / NODES)
            _list(str(checkout.root), NODES, listing, 0)
        except BadInput as error:
            listing.problems.append(problem_of(error, NODES))
    return listing


def _list(root: str, folder: str, listing: Listing, depth: int) -> None:
    try:
        with os.scandir(f"{root}/{folder}") as found:
            items = [item for item in found if not item.name.startswith(".")]
    except OSError as error:
        listing.problems.append(Problem(folder, 1, f"cannot be listed ({error.strerror})."))
        return
    for item in items:
        path, name = f"{folder}/{item.name}", item.name.lower()
        if not item.name.isprintable():
            listing.problems.append(Problem(ascii(path)[1:-1], 1, "its name cannot be read. Rename it."))
        elif name.endswith(".md"):
            stamp = stamp_of(item.path)
            if stamp and name not in _NOT_NODES:
                listing.files[path] = stamp
        elif item.is_symlink():
            listing.problems.append(Problem(path, 1, "is a link, and links are not followed. Replace it."))
        elif item.is_dir() and depth < _DEEPEST:
            listing.folders[path] = stamp_of(item.path)
            _list(root, path, listing, depth + 1)


def read_node_text(checkout: Checkout, path: str) -> str:
    """The text of a node file.

    A link could make any file on this machine a claim, and a pipe would never end, so neither is read.
    """
    file = checkout.root / path
    try:
        plain = stat.S_ISREG(file.lstat().st_mode)
    except OSError as error:
        raise bad_file(path, 1, f"cannot be read ({error.strerror}).") from None
    if not plain:
        raise bad_file(path, 1, "is a link or a folder, not a file.", "Put the node itself there.")
    return read_text(file, MAX_NODE_BYTES, path)


def _among(paths: Collection[str]) -> list[str]:
    """The paths to give git: these if they are few, and else their whole folder."""
    return list(paths) if len(paths) <= _FEW else [NODES]


def commit_times(checkout: Checkout, paths: Collection[str], deletions: bool = False) -> dict[str, datetime]:
    """When each path was last committed, or its deletion was. One that differs from HEAD is left out."""
    if not paths or checkout.head is None:
        return {}
    among = _among(paths)
    options = ["--format=/%ct", "--name-only", "--no-renames"]
    if deletions:
        options += ["--full-history", "--diff-filter=D"]
    times: dict[str, datetime] = {}
    time = time_of("0")
    for word in git_paths(checkout, "log", *options, "HEAD", "--", *among):
        if word.startswith("/"):
            time = time_of(word[1:])
        else:
            times.setdefault(word, time)
    changed = git_paths(checkout, "status", "--porcelain", "--no-renames", "--untracked-files=all", "--", *among)
    for line in changed:
        times.pop(line[3:], None)
    return times


def _changed_in(checkout: Checkout, paths: Collection[str], *commits: str) -> set[str]:
    if not paths or checkout.git_dir is None:
        return set()
    options = ("--full-history", "--format=", "--name-only", "--no-renames")
    return set(paths).intersection(git_paths(checkout, "log", *commits, *options, "--", *_among(paths)))


def committed_anywhere(checkout: Checkout, paths: Collection[str]) -> set[str]:
    """The paths that a branch has or had, or a commit that was made here and since reset or left behind."""
    on_branches = _changed_in(checkout, paths, "--branches", "--remotes")
    return on_branches | _changed_in(checkout, set(paths) - on_branches, "--walk-reflogs", "HEAD")


def changed_on_other_branches(checkout: Checkout, paths: Collection[str]) -> set[str]:
    """The paths that were changed or deleted by a commit which is on some branch, but not on this one."""
    return _changed_in(checkout, paths, "--branches", "--remotes", "^HEAD")


def names_kept_by_git(checkout: Checkout) -> set[str]:
    """The names, without `.md`, of the node files that a branch, tag or stash has or had. Raises if git fails."""
    if checkout.git_dir is None:
        return set()
    tips = ["--branches", "--remotes", "--tags", *_stashes(checkout), *filter(None, [checkout.head])]
    listed = git(
        checkout, "log", "-z", "--full-history", "--format=", "--name-only", "--no-renames", *tips, "--", NODES
    )
    return {stem_of(path) for path in listed.split("\0") if path.strip()}


def _stashes(checkout: Checkout) -> list[str]:
    return (try_git(checkout, "stash", "list", "--format=%H") or "").split()[:_FEW]


def stashed(checkout: Checkout, paths: Collection[str]) -> set[str]:
    stashes = _stashes(checkout) if paths else []
    return _changed_in(checkout, paths, *stashes) if stashes else set()


def ever_committed(checkout: Checkout, patience: float | None = None) -> frozenset[str]:
    """The names, without `.md`, of the node files that HEAD has or that its history had."""
    if (head := checkout.head) is None:
        return frozenset()
    found = _histories.get((checkout.root, head), lambda: _read_history(checkout, head), patience)
    return _latest_history.get(str(checkout.root), ("", frozenset()))[1] if found is None else found


def _read_history(checkout: Checkout, head: str) -> frozenset[str]:
    earlier, names = _latest_history.get(str(checkout.root), ("", frozenset()))
    if not earlier or not is_ancestor(checkout, earlier, head):
        earlier, names = "", frozenset()
    options = ("-z", "--full-history", "--format=", "--name-only", "--no-renames")
    listed = git(checkout, "log", *options, f"{earlier}..{head}" if earlier else head, "--", NODES)
    names |= {stem_of(path) for path in listed.split("\0") if path.strip()}
    if len(_latest_history) > 100:
        _latest_history.clear()
    _latest_history[str(checkout.root)] = (head, names)
    return names
