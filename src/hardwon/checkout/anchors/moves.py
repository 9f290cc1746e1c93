"""Following a file or a symbol that is no longer where its anchor says."""

from hardwon.checkout.anchors import symbols
from hardwon.checkout.git.commands import git_paths, try_git
from hardwon.checkout.git.trees import Tree
from hardwon.model import Anchor

_MOST_MOVES = 8
_MOST_CANDIDATES = 300


def moved_to(tree: Tree, anchor: Anchor) -> str | None:
    """The file that now holds what the anchor points at."""
    path = anchor.path if tree.version(anchor.path) else _renamed(tree, anchor)
    if anchor.symbol is None or (path and tree.digest(path, anchor.symbol)):
        return path
    name = symbols.own_name(anchor.symbol)
    digests = {file: tree.digest(file, anchor.symbol) for file in tree.naming([name])[:_MOST_CANDIDATES]}
    if not (defining := [file for file, digest in digests.items() if digest]):
        return None
    if same := [file for file in defining if digests[file] == anchor.digest]:
        return same[0]
    # Edited on its way, it is told from a namesake by having come in the very change that took it away.
    arrived = _changed_with(tree, path or anchor.path, anchor.symbol)
    return next((file for file in defining if file in arrived), None)


def _tip(tree: Tree) -> str | None:
    return tree.commit or tree.checkout.head


def last_change(tree: Tree, path: str, name: str | None = None) -> str | None:
    """The commit that last touched the file, or that last added or removed this name in it."""
    if (tip := _tip(tree)) is None:
        return None
    narrowed = ["-S", name] if name else []
    return try_git(tree.checkout, "log", "-1", "--format=%H", *narrowed, tip, "--", path, timeout=20) or None


def _untracked(tree: Tree) -> list[str]:
    return git_paths(tree.checkout, "ls-files", "--others", "--exclude-standard")


def _changed_with(tree: Tree, path: str, symbol: str) -> list[str]:
    """The files that gained or lost a symbol's name in the change that took the symbol out of `path`."""
    name, tip = symbols.own_name(symbol), _tip(tree)
    if tip and not tree.commit and Tree(tree.checkout, tip).digest(path, symbol):
        return git_paths(tree.checkout, "diff", "--name-only", "--no-renames", "-S", name, tip, "--") + _untracked(tree)
    commit = last_change(tree, path, name)
    return git_paths(tree.checkout, "diff-tree", "-r", "--name-only", "-S", name, commit) if commit else []


def _renamed(tree: Tree, anchor: Anchor) -> str | None:
    """Follow an anchored file through its renames. None if it was deleted."""
    path: str | None = anchor.path
    for _ in range(_MOST_MOVES):
        if path is None or tree.version(path):
            break
        path = _next_name(tree, path, anchor)
    return path if path and tree.version(path) else None


def _next_name(tree: Tree, path: str, anchor: Anchor) -> str | None:
    """What a file became in the change that took its path away."""
    renames, added = _removal(tree, path)
    if path in renames:
        return renames[path]
    # Git sees no rename where a small file was also reformatted, nor where the new one is yet to be added.
    name, suffix = path.rpartition("/")[2], symbols.suffix_of(path)
    if anchor.digest:
        candidates = tree.files() if added is None else added
        same_type = [file for file in candidates if symbols.suffix_of(file) == suffix]
        same_type.sort(key=lambda file: file.rpartition("/")[2] != name)
        for file in same_type[:_MOST_CANDIDATES]:
            if tree.digest(file, anchor.symbol) == anchor.digest:
                return file
    namesakes = [file for file in added or () if file.rpartition("/")[2] == name]
    return namesakes[0] if len(namesakes) == 1 else None


def _removal(tree: Tree, path: str) -> tuple[dict[str, str], list[str] | None]:
    """The renames and the new files of the change that took a path away. None where history does not tell."""
    checkout, tip = tree.checkout, _tip(tree)
    options = ("--name-status", "--find-renames", "--diff-filter=AR")
    added: list[str] = []
    if tip and not tree.commit and try_git(checkout, "cat-file", "-e", f"{tip}:{path}") is not None:
        words, added = git_paths(checkout, "diff", *options, tip, "--"), _untracked(tree)
    elif commit := last_change(tree, path):
        words = git_paths(checkout, "diff-tree", "-r", "--no-commit-id", *options, commit)
    else:
        return {}, None
    renames, fields = {}, iter(words)
    for status in fields:
        if status.startswith("R"):
            old = next(fields)
            renames[old] = next(fields)
        else:
            added.append(next(fields))
    return renames, added
