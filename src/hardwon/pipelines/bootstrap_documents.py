"""Finding the Markdown that bootstrap reads, and remembering which of it has been read."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.checkout import globs
from hardwon.checkout.git.commands import git_paths
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout
from hardwon.errors import BadInput, NotFound
from hardwon.files import read_text, write_atomically
from hardwon.model import MAX_LINE_BYTES, MAX_PAGE_BYTES
from hardwon.pipelines import skills
from hardwon.pipelines.chunks import cut
from hardwon.pipelines.site import Site
from hardwon.text.plain import digest
from hardwon.wiki.share.folder import is_exported

# With its instructions, a prompt stays under the 30,000 characters at which Claude Code cuts what a command prints.
CHUNK_CHARACTERS = 24_000

_STATE = "bootstrap-state.json"
_SUFFIXES = (".md", ".markdown", ".mdx")
_OTHERS_FOLDERS = {".git", "node_modules", "vendor", "third_party", ".venv", "venv", "site-packages"}
_NOT_KNOWLEDGE = re.compile(r"licen[cs]e([-_].*)?|copying|notice|change_?log|code[-_]of[-_]conduct", re.IGNORECASE)
_OUR_MARKS = re.compile(r"^(?==== (?:FILE:|END FILE))|(?<=<)(?=/documents>)", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    """A file, or part `number` of the `count` that a long one is cut into. `version` is of the whole file."""

    path: str
    version: str
    number: int
    count: int
    text: str
    first_reading: bool

    @property
    def key(self) -> str:
        return digest(self.path, self.text)[:16]

    @property
    def framed(self) -> str:
        return f"=== FILE: {self.path} ===\n{_OUR_MARKS.sub(' ', self.text).strip()}\n=== END FILE ==="


@dataclass(frozen=True)
class Documents:
    parts: tuple[Part, ...]
    unchanged: tuple[str, ...]
    unreadable: tuple[str, ...]


def _under(checkout: Checkout, folder: Path) -> Iterator[Path]:
    if checkout.git_dir and folder.is_relative_to(checkout.root):
        listed = git_paths(checkout, "ls-files", "--cached", "--others", "--exclude-standard")
        files = [checkout.root / path for path in listed if folder in (checkout.root / path).parents]
        # Git lists nothing in an ignored folder or a submodule. Someone who names one means it to be read.
        if files or folder == checkout.root:
            yield from files
            return
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _OTHERS_FOLDERS]
        yield from (Path(parent, name) for name in names)


def _is_worth_reading(file: Path, folder: Path) -> bool:
    ours = f"/{KNOWLEDGE_BASE}/" in file.as_posix() or (file.name == "SKILL.md" and file.parent.name in skills.NAMES)
    return (
        file.suffix.lower() in _SUFFIXES
        and not ours
        and not _NOT_KNOWLEDGE.fullmatch(file.stem)
        and not _OTHERS_FOLDERS.intersection(file.relative_to(folder).parts)
        and not file.is_symlink()
        and file.is_file()
    )


def _files(checkout: Checkout, start: Path) -> dict[str, Path]:
    """The Markdown files at `start`, by the names that nodes will cite, which must not give a home folder away."""
    if not start.exists():
        raise NotFound(f"{start} does not exist.", "Give --from a Markdown file or a folder.")
    start = start.resolve()
    if start.is_file() and start.suffix.lower() not in _SUFFIXES:
        raise BadInput(f"{start} is not a Markdown file.", f"Its name must end in one of {', '.join(_SUFFIXES)}.")
    found = [start] if start.is_file() else [f for f in _under(checkout, start) if _is_worth_reading(f, start)]
    base = checkout.root if start.is_relative_to(checkout.root) else start.parent
    return {file.relative_to(base).as_posix(): file for file in sorted(found)}


def _state(site: Site) -> dict[str, Any]:
    path = site.checkout.private_base / ".state" / _STATE
    if not path.exists():
        return {}
    try:
        state = json.loads(read_text(path, MAX_LINE_BYTES))
        if state["schema_version"] == 1 and all(isinstance(doc["parts"], list) for doc in state["docs"].values()):
            return dict(state["docs"])
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        pass
    raise BadInput(f"{path}: is damaged, or from a newer hardwon.", "Delete it to read every document again.")


def _chosen(checkout: Checkout, starts: Sequence[Path], excluded: Sequence[str]) -> dict[str, Path]:
    """Each file once, however many of the starts lead to it. An exclusion is a path, or a glob as in .gitignore."""
    patterns = [(checkout.relative(glob) or glob) if Path(glob).is_absolute() else glob for glob in excluded]
    chosen: dict[str, Path] = {}
    for start in starts:
        for name, file in _files(checkout, start).items():
            if patterns and globs.matches(patterns, name):
                continue
            if chosen.setdefault(name, file) != file:
                raise BadInput(f"Two of the files would both be called {name}.", "Read them in separate runs.")
    return chosen


def unread(site: Site, starts: Sequence[Path], excluded: Sequence[str] = ()) -> Documents:
    """The parts of the documents that are new or have changed since they were last read."""
    state = _state(site)
    parts: list[Part] = []
    unchanged, unreadable = [], []
    for name, file in _chosen(site.checkout, starts, excluded).items():
        try:
            text = read_text(file, MAX_PAGE_BYTES, name).strip()
        except BadInput as error:
            unreadable.append(str(error))
            continue
        if is_exported(text):
            continue
        known, version = state.get(name, {}), digest(text)
        if known.get("version") == version and known.get("complete"):
            unchanged.append(name)
            continue
        # Redacted before it is cut, or half a secret would pass.
        pieces = [piece for piece in cut(site.db.redactor(text), CHUNK_CHARACTERS) if piece.strip()]
        already_read = known["parts"] if known.get("version") == version else []
        for number, piece in enumerate(pieces):
            if number not in already_read:
                parts.append(Part(name, version, number, len(pieces), piece, first_reading=not known))
    return Documents(tuple(parts), tuple(unchanged), tuple(unreadable))


def mark_read(site: Site, parts: tuple[Part, ...]) -> None:
    state = _state(site)
    for part in parts:
        known = state.get(part.path, {})
        read = [*(known["parts"] if known.get("version") == part.version else ()), part.number]
        state[part.path] = {"version": part.version, "parts": read, "complete": len(read) >= part.count}
    text = json.dumps({"schema_version": 1, "docs": state}, indent=2)
    write_atomically(site.private(".state") / _STATE, text + "\n")
