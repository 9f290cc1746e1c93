"""What commits did to the files under a path, read from git's objects and never from a working tree."""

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
    """One commit. Its `author` and `time` stay the same when it is amended or rebased."""

    commit: str
    author: str
    time: datetime
    changes: tuple[FileChange, ...]


def _change(raw: str, path: str) -> FileChange:
    """Read a line such as `:100644 100644 <old> <new> M`, which for a merge has a colon more for each parent."""
    *words, _status = raw.lstrip(":").split()
    modes, ids = words[: len(words) // 2], words[len(words) // 2 :]
    blobs = [blob if mode in _PLAIN_FILE else None for mode, blob in zip(modes, ids, strict=True)]
    return FileChange(path, tuple(blobs[:-1]), blobs[-1])


def steps(place: Place, path: str, tips: Iterable[str], known: Iterable[str] = (), limit: int = -1) -> list[Step]:
    """The commits that `tips` reach and `known` do not, and that changed something under `path`; newest first."""
    wanted = "".join([*(f"{commit}\n" for commit in tips), *(f"^{commit}\n" for commit in known)])
    options = ("--ignore-missing", "--stdin", "--topo-order", "--raw", "-c", "--no-abbrev", "--no-renames", "-z")
    shape = "--format=%x00/%H %at %ae%x00"
    listed = git(place, "log", *options, "--no-follow", f"--max-count={limit}", shape, "--", path, stdin=wanted)
    found: list[tuple[str, list[FileChange]]] = []
    words = iter(listed.split("\0"))
    for word in words:
        if word.startswith("/"):
            found.append((word[1:], []))
        elif word.lstrip("\n").startswith(":"):
            found[-1][1].append(_change(word.lstrip("\n"), next(words)))
    return [_step(about, changes) for about, changes in found]


def _step(about: str, changes: list[FileChange]) -> Step:
    commit, seconds, author = about.split(" ", 2)
    return Step(commit, author, time_of(seconds), tuple(changes))


def blobs(place: Place, ids: Iterable[str]) -> dict[str, bytes]:
    """The content of those of these blobs that the clone has. A partial clone may lack any of them."""
    wanted = "".join(f"{blob}\n" for blob in set(ids))
    if not wanted:
        return {}
    # In a partial clone, cat-file fails at the first blob that is missing.
    present = git(place, "rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin", stdin=wanted)
    output = git_bytes(place, "cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in present.split()).encode())
    found, start = {}, 0
    while start < len(output):
        end = output.index(b"\n", start)
        blob, kind, *size = output[start:end].decode().split()
        start = end + 1
        if kind == "blob":
            found[blob] = output[start : start + int(size[0])]
            start += int(size[0]) + 1
    return found
