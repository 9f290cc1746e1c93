"""What the agent already loads from CLAUDE.md, AGENTS.md and their like."""

import re
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

from hardwon.agents.table import AGENTS
from hardwon.checkout.repository import Checkout
from hardwon.errors import BadInput
from hardwon.files import read_text
from hardwon.recall.inject.already_said import Statements

_EVERY_AGENT = ("CLAUDE.md", "AGENTS.md")
_IMPORT = re.compile(r"(?:^|\s)@([\w./-]{1,200}\.md)\b")
_MAX_BYTES = 512 * 1024
_MAX_FILES = 24


@lru_cache(maxsize=64)
def _read(path: Path, name: str, version: tuple[int, int]) -> tuple[Statements, tuple[str, ...]]:
    """A file's statements and its imports. One that cannot be read suppresses nothing, which is the safe side."""
    try:
        text = read_text(path, _MAX_BYTES)
    except BadInput:
        return Statements(), ()
    return Statements.of(text, name), tuple(_IMPORT.findall(text))


def _version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if S_ISREG(status.st_mode) else None


def instructions(checkout: Checkout | None, agent: str, directory: Path | None) -> Statements:
    """From the root down to the folder that the agent stands in, with the files that those import."""
    found = Statements()
    if checkout is None:
        return found
    root = checkout.root
    inner = [folder for folder in (directory, *directory.parents) if root in folder.parents] if directory else []
    own = AGENTS[agent].instruction_files if agent in AGENTS else ()
    paths = [folder / name for folder in (root, *inner) for name in _EVERY_AGENT + own]
    read = 0
    for path in paths:
        if read < _MAX_FILES and (version := _version(path)):
            statements, imports = _read(path, path.relative_to(root).as_posix(), version)
            found, read = found + statements, read + 1
            targets = ((path.parent / name).resolve() for name in imports[:_MAX_FILES])
            paths += [target for target in targets if root in target.parents and target not in paths]
    return found
