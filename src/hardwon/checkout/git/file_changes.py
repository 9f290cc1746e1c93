"""What commits did to the files under a path, read from git's objects and never from a working tree."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from hardwon.checkout.git.commands import Place, git, git_bytes, time_of

_PLAIN_FILE = ("100644", "100755")


@dataclass(frozen=True)
class FileChange:
    """What one commit did to a file, as the ids of its blobs.

    `before` has one for each parent commit. None stands for no file, or for a link.
    """

    path: str
    before: tuple[str | None, ...]
    after: str | None


@dataclass(frozen=True)
class Step:
    """One commit. Its `key` is a digest that stays the same when the commit is rebased."""

    key: str
    time: datetime
    changes: tuple[FileChange, ...]


def _change(raw: str, path: str) -> FileChange:
    """Read a line such as `:100644 100644 <old> <new> M`, which for a merge has a colon more for each parent."""
    *words, _status = raw.lstrip(":").split()
    modes, ids = words[: len(words) // 2], words[len(words) // 2 :]
    blobs = [blob if mode in _PLAIN_FILE else None for mode, blob in zip(modes, ids, strict=True)]
    return FileChange(path, tuple(blobs[:-1]), blobs[-1])


def steps(place: Place, path: str, tip: str, known: Iterable[str] = (), limit: int = -1) -> list[Step]:
    """The commits that `tip` reaches and `known` do not, and that changed something under `path`; newest first."""
    wanted = "".join([f"{tip}\n", *(f"^{commit}\n" for commit in known)])
    options = ("--ignore-missing", "--stdin", "--topo-order", "--raw", "-c", "--no-abbrev", "--no-renames", "-z")
    shape = "--format=%x00/%at %ae %s%x00"
    listed = git(place, "log", *options, "--no-follow", f"--max-count={limit}", shape, "--", path, stdin=wanted)
    found: list[tuple[str, list[FileChange]]] = []
    words = iter(listed.split("\0"))
    for word in words:
        if word.startswith("/"):
            found.append((word[1:], []))
        elif word.lstrip("\n").startswith(":"):
            found[-1][1].append(_change(word.lstrip("\n"), next(words)))
    return [Step(_key(about, changes), time_of(about.split(" ")[0]), tuple(changes)) for about, changes in found]


def _key(about: str, changes: list[FileChange]) -> str:
    results = (f"{change.path} {change.after}" for change in changes)
    return hashlib.sha256("\n".join((about, *results)).encode()).hexdigest()[:24]


def blobs(place: Place, ids: Iterable[str]) -> dict[str, bytes]:
    """The content of those of these blobs that the clone has. A partial clone may lack any of them."""
    wanted = "".join(f"{blob}\n" for blob in set(ids))
    output = git_bytes(place, "cat-file", "--batch", stdin=wanted.encode()) if wanted else b""
    found, start = {}, 0
    while start < len(output):
        end = output.index(b"\n", start)
        blob, kind, *size = output[start:end].decode().split()
        start = end + 1
        if kind == "blob":
            found[blob] = output[start : start + int(size[0])]
            start += int(size[0]) + 1
    return found
