"""Reading HEAD and branches from git's own files, which is far cheaper than running git."""

import os
import re
from functools import lru_cache
from pathlib import Path

_COMMIT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_MOST_LINKS = 5


def stamp_of(path: str | Path) -> str:
    """A value that changes whenever the file does, or an empty string if there is no such file."""
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_mtime_ns}:{found.st_ctime_ns}:{found.st_size}:{found.st_ino}"


def modified_at(stamp: str) -> float:
    """When the file with this stamp was last written, in seconds since 1970."""
    return int(stamp.partition(":")[0] or 0) / 1e9


def first_line(path: str | Path) -> str:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - making a Path costs more than this read
            return file.read(4096).partition(b"\n")[0].strip().decode(errors="replace")
    except (OSError, ValueError):
        return ""


@lru_cache(maxsize=16)
def _packed(path: str, stamp: str) -> dict[str, str]:
    try:
        lines = Path(path).read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return {}
    return {name: commit for commit, _, name in (line.partition(" ") for line in lines) if _COMMIT.fullmatch(commit)}


def resolve(common_dir: Path, value: str) -> str | None:
    """The commit that the content of a ref's file, such as `ref: refs/heads/main`, stands for."""
    for _ in range(_MOST_LINKS):
        if _COMMIT.fullmatch(value):
            return value
        name = value.removeprefix("ref:").strip()
        if not name.startswith("refs/") or ".." in name:
            return None
        packed = f"{common_dir}/packed-refs"
        value = first_line(f"{common_dir}/{name}") or _packed(packed, stamp_of(packed)).get(name, "")
    return None
