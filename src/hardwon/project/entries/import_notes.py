"""Finding and reading the Markdown notes that `import` is given."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hardwon.agents.records import modified_at
from hardwon.capture.extract.markdown_notes import drafts_in
from hardwon.checkout.repository import KNOWLEDGE_BASE
from hardwon.errors import BadInput, HardwonError, NotFound
from hardwon.files import read_text
from hardwon.knowledge import clean_text
from hardwon.knowledge.transfer.import_lines import read_lines
from hardwon.model import MAX_PAGE_BYTES, Draft
from hardwon.project.workspace import Workspace
from hardwon.text.plain import storable, without_terminal_codes
from hardwon.wiki.share.folder import is_exported

_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
_NOT_NOTES = (".git", ".obsidian", ".trash", ".venv", "node_modules")


@dataclass
class Notes:
    """`notices` name the files that were passed over, or that lost something to redaction."""

    drafts: list[Draft] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def holds_notes(path: Path) -> bool:
    """Whether it is a folder or a Markdown file. JSON Lines that were saved in a .md file are still JSON Lines."""
    if path.is_dir():
        return True
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return False
    first = next(read_lines(path, str(path)), None)
    return first is None or isinstance(first.value, HardwonError)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if name not in _NOT_NOTES and not Path(parent, name).as_posix().endswith(f"/{KNOWLEDGE_BASE}")
        )
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("._"))
        yield from (file for file in files if file.suffix.lower() in _SUFFIXES and file.is_file())


def _read(ws: Workspace, file: Path, name: str, notes: Notes) -> None:
    text = without_terminal_codes(read_text(file, MAX_PAGE_BYTES, name))
    if is_exported(text):
        raise BadInput(f"{name}: hardwon wrote it, from entries that it has.")
    # Redacted before it is cut, or half a secret would pass.
    redacted = ws.db.redactor.redact(text)
    drafts = drafts_in(redacted.text, name, modified_at(file))
    try:
        for draft in drafts:
            clean_text.check(draft)
    except BadInput as error:
        raise BadInput(f"{name}: {error.message}", error.hint) from None
    notes.drafts += drafts
    if redacted.rules:
        notes.notices.append(f"{name}: redacted before storing ({', '.join(redacted.rules)}).")


def read_notes(ws: Workspace, path: Path) -> Notes:
    """In a folder, a file that cannot be read is named and the others are read."""
    start, notes = path.resolve(), Notes()
    # A name from outside the repository must not give a home folder away.
    base = ws.checkout.root if ws.checkout and start.is_relative_to(ws.checkout.root) else start.parent
    if start.is_file():
        _read(ws, start, storable(start.relative_to(base).as_posix()), notes)
        return notes
    files = list(_files_in(start))
    if not files:
        raise NotFound(f"{path} holds no Markdown files.", "Give a folder of notes, or one file.")
    for file in files:
        name = storable(file.relative_to(base).as_posix())
        try:
            if file.is_symlink():
                raise BadInput(f"{name}: is a link.", "Import the file that it leads to, if you mean to.")
            _read(ws, file, name, notes)
        except BadInput as error:
            notes.notices.append(f"Passed over {error}")
    return notes
