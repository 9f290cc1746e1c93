"""A repository's files as they are in the working tree, or as they were in one commit."""

import os
import re
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hardwon.checkout.anchors import symbols
from hardwon.checkout.git.commands import git_paths, try_git
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.repository import Checkout
from hardwon.files import encoding_of

# Of a larger file, which is data or generated, we only note that it is there.
MAX_SOURCE_BYTES = 1024 * 1024
_MOST_WITHOUT_GIT = 5000
_NOT_THE_PROJECT = ("node_modules", "venv", "__pycache__", "target", "dist", "build")


@dataclass(frozen=True)
class Tree:
    """The files of one commit, or of the working tree if there is no `commit`."""

    checkout: Checkout
    commit: str | None = None

    def version(self, path: str) -> str:
        """A value that differs for each content of a file or folder, or an empty string if there is none."""
        if self.commit:
            return _listing(self.checkout, self.commit).get(path, "")
        return stamp_of(f"{self.checkout.root}/{path}")

    def files(self) -> list[str]:
        """The paths of all files, without those that git ignores, which are in no other checkout."""
        if self.commit:
            return [path for path, kind in _listing(self.checkout, self.commit).items() if kind.startswith("blob")]
        if self.checkout.git_dir is None:
            return _walked(self.checkout.root)
        return git_paths(self.checkout, "ls-files", "--cached", "--others", "--exclude-standard")

    def text(self, path: str) -> str | None:
        """A file's text, or None for whatever is not a text file of ordinary size."""
        if not self.commit:
            return _read(self.checkout.root, path)
        kind, _, rest = self.version(path).partition(" ")
        blob, _, size = rest.partition(" ")
        # Git gives no size for an object that it lacks.
        is_too_large = size.isdigit() and int(size) > MAX_SOURCE_BYTES
        return _blob(self.checkout, blob) if kind == "blob" and not is_too_large else None

    def digest(self, path: str, symbol: str | None = None) -> str | None:
        """The digest of a file's code, or of one symbol's. None if it is no text, or does not define the symbol."""
        version = self.version(path)
        return _digest(self, path, symbol, version) if version else None

    def naming(self, names: Iterable[str]) -> list[str]:
        """The source files in which any of these words stands."""
        words = sorted(set(names))
        if self.checkout.git_dir is None:
            any_word = re.compile("|".join(map(re.escape, words)))
            return [path for path in self.files() if symbols.is_source(path) and any_word.search(self.text(path) or "")]
        where = self.commit or "--untracked"
        found = try_git(self.checkout, "grep", "-zlwIF", "-f", "-", where, "--", stdin="\n".join(words), timeout=20)
        paths = (path.removeprefix(f"{where}:") for path in (found or "").split("\0"))
        return [path for path in paths if symbols.is_source(path)]


@lru_cache(maxsize=20_000)
def _digest(tree: Tree, path: str, symbol: str | None, version: str) -> str | None:
    if (text := tree.text(path)) is None:
        return None
    return symbols.symbol_digest(text, path, symbol) if symbol else symbols.file_digest(text, path)


@lru_cache(maxsize=4)
def _listing(checkout: Checkout, commit: str) -> dict[str, str]:
    """The kind, id and size of everything in a commit, by path. In a partial clone git refuses to give the sizes."""
    listed = git_paths(checkout, "ls-tree", "-r", "-t", "--long", commit)
    rows = (row.partition("\t") for row in listed or git_paths(checkout, "ls-tree", "-r", "-t", commit))
    return {path: " ".join(about.split()[1:]) for about, _, path in rows}


@lru_cache(maxsize=16)
def _blob(checkout: Checkout, blob: str) -> str | None:
    text = try_git(checkout, "cat-file", "blob", blob)
    if text is None or "\0" in text or len(text) > MAX_SOURCE_BYTES:
        return None
    return text.removeprefix("\ufeff")


def _read(root: Path, path: str) -> str | None:
    file = Path(os.path.realpath(root / path))
    try:
        found = file.stat()
        if not file.is_relative_to(root) or not stat.S_ISREG(found.st_mode) or found.st_size > MAX_SOURCE_BYTES:
            return None
        data = file.read_bytes()
    except OSError:
        return None
    text = data.decode(encoding_of(data[:4]), errors="replace")
    return None if "\0" in text else text


def _walked(root: Path) -> list[str]:
    found: list[str] = []
    for visited, (folder, subfolders, names) in enumerate(os.walk(root)):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in _NOT_THE_PROJECT)
        found += (Path(folder, name).relative_to(root).as_posix() for name in names)
        if len(found) + visited > _MOST_WITHOUT_GIT:
            break
    return found
