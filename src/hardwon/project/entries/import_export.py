"""Carrying a project out to JSON Lines, and in again."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

from hardwon.checkout.anchors.record import with_anchors
from hardwon.checkout.page_files import checked_slug
from hardwon.errors import BadInput, HardwonError, Unavailable
from hardwon.knowledge import add
from hardwon.knowledge.transfer import export_format, import_records
from hardwon.knowledge.transfer.export_format import End, Header, WholeEntry
from hardwon.knowledge.transfer.import_lines import read_lines
from hardwon.knowledge.transfer.import_records import Numbers
from hardwon.model import PERSONAL, Draft, Progress, no_progress
from hardwon.project.entries import import_notes, old_history
from hardwon.project.wiki.handwritten import Record, Text, hand_written, import_history, import_text
from hardwon.project.workspace import Workspace
from hardwon.store import tombstones
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.text.redaction.redactor import warm
from hardwon.text.signatures import signatures

# Few enough that no other writer waits long.
_BATCH = 500
_MOST_NAMED = 5

_RESTORERS: dict[str, Callable[[Tx, Any, Numbers], int]] = {
    "entry": import_records.restore_entries,
    "excerpt": import_records.restore_excerpts,
    "conflict": import_records.restore_conflicts,
    "feedback": import_records.restore_feedback,
    "flag": import_records.restore_flags,
    "page_version": lambda tx, records, _: import_history(tx, records),
    "compilation": import_records.restore_compilations,
}


def export_to(ws: Workspace, out: BinaryIO) -> dict[str, int]:
    """Write the project as it is at one moment, and return the number of records of each kind."""
    counts: Counter[str] = Counter()
    out.write(export_format.line_of(Header(export_format.VERSION, personal=ws.db.project_id == PERSONAL)))
    with ws.db.read() as tx:
        for record in export_format.every(tx, hand_written(tx, ws.checkout)):
            out.write(export_format.line_of(record))
            counts[export_format.name_of(record)] += 1
    out.write(export_format.line_of(End(counts.total())))
    return dict(counts)


def export_file(ws: Workspace, path: Path) -> dict[str, int]:
    """Export to a file that only its owner may read. An older file is replaced only once the new one is whole."""
    target = path.resolve()
    partial = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                return export_to(ws, device)
        try:
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                counts = export_to(ws, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise Unavailable(f"{path}: cannot be written ({error.strerror}).", file=str(path)) from None
    return counts


@dataclass(frozen=True)
class Imported:
    """`added` counts new records by kind. `known` were there already, or had been forgotten."""

    added: dict[str, int]
    known: int
    evidence: int
    conflicts: int
    redacted: int
    notices: tuple[str, ...]


@dataclass
class _Tally:
    added: Counter[str] = field(default_factory=Counter)
    other: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Survey:
    lines: int
    uids: set[str]
    ignored: set[str]
    personal: bool


def _survey(path: Path, name: str) -> _Survey:
    """Read the whole file before anything is written, so that a bad line leaves the project as it was."""
    errors: list[tuple[int, HardwonError]] = []
    kinds: Counter[type] = Counter()
    uids: set[str] = set()
    ignored: set[str] = set()
    personal = False
    for line in read_lines(path, name):
        value = line.value
        kinds[type(value)] += 1
        ignored.update(line.ignored)
        if isinstance(value, Header):
            personal = value.personal
        elif isinstance(value, WholeEntry):
            uids.add(value.uid)
        elif isinstance(value, Text | Record) and value.slug:
            checked_slug(value.slug)
        elif isinstance(value, HardwonError):
            errors.append((line.number, value))
            if len(errors) > _MOST_NAMED:
                break
    if errors:
        named = [f"{name}:{number}: {error.message}" for number, error in errors[:_MOST_NAMED]]
        if len(errors) > _MOST_NAMED:
            named.append("There are more such lines.")
        hint = f"{errors[0][1].hint} Nothing was imported.".strip()
        raise BadInput("\n".join(named), hint, file=name, line=errors[0][0])
    if kinds[Header] > 1:
        raise BadInput(f"{name}: holds several exports.", "Import them one at a time.", file=name)
    if kinds[Header] != kinds[End]:
        raise BadInput(f"{name}: the export is cut short.", "Export it again. Nothing was imported.", file=name)
    return _Survey(kinds.total(), uids, ignored, personal)


def _add_drafts(ws: Workspace, drafts: Sequence[Draft], tally: _Tally) -> None:
    drafts = with_anchors(ws.checkout, drafts)
    for draft in drafts:
        signatures(draft.content.strip())  # Remembered, so the lock is held for less time.
    with ws.db.write() as tx:
        results = add.add_many(tx, drafts, add.AddOptions(repeats=False))
    for result in results:
        if result.outcome != "added":
            tally.other["known"] += 1
        else:
            tally.added["entry"] += 1
            if result.entry and result.entry.claim_class != "claim":
                tally.other["evidence"] += 1
        tally.other["conflicts"] += len(result.conflicts)
        if result.redactions:
            tally.other["redacted"] += 1


def _add_pages(ws: Workspace, texts: Iterable[Text], tally: _Tally) -> int:
    new = 0
    for text in texts:
        applied = import_text(ws, text)
        new += applied.is_new
        if applied.kept_as:
            tally.notices.append(
                f"{text.slug or 'The context'} differs here; the imported text is page {applied.kept_as}."
            )
    return new


def _restore(ws: Workspace, kind: str, batch: list[Any], numbers: Numbers, tally: _Tally) -> None:
    if kind == "page":
        new = _add_pages(ws, batch, tally)
    elif kind in _RESTORERS:
        with ws.db.write() as tx:
            new = _RESTORERS[kind](tx, batch, numbers)
    else:
        return
    tally.added[kind] += new
    tally.other["known"] += len(batch) - new


def _imported(ws: Workspace, tally: _Tally) -> Imported:
    counts = {name: tally.other[name] for name in ("known", "evidence", "conflicts", "redacted")}
    notices = (*tally.notices, *filter(None, [old_history.announcement(ws)]))
    return Imported(added=dict(+tally.added), notices=notices, **counts)


def _import_notes(ws: Workspace, path: Path, progress: Progress) -> Imported:
    """Import Markdown notes as evidence, since nobody has vouched for each of their lines."""
    notes = import_notes.read_notes(ws, path)
    tally, done = _Tally(notices=notes.notices), 0
    for batch in in_batches(notes.drafts, _BATCH):
        _add_drafts(ws, batch, tally)
        done += len(batch)
        progress("Importing", done, len(notes.drafts))
    return _imported(ws, tally)


def import_file(ws: Workspace, path: Path, progress: Progress = no_progress, *, name: str | None = None) -> Imported:
    """Import an export, entries in JSON, or Markdown notes. It is safe to run again, also if it was cut short."""
    if import_notes.holds_notes(path):
        return _import_notes(ws, path, progress)
    name = name or str(path)
    progress("Checking", 0, None)
    survey = _survey(path, name)
    if survey.personal and ws.db.project_id != PERSONAL:
        message = f"{name}: holds personal rules, which a project would publish."
        raise BadInput(message, "Import it with --personal. Nothing was imported.", file=name)
    progress("Checking", 1, 1)
    numbers, tally, done = Numbers(survey.uids), _Tally(), 0
    stones: list[tombstones.Tombstone] = []
    if survey.ignored:
        tally.notices.append(f"These fields were ignored: {', '.join(sorted(survey.ignored)[:20])}.")
    warm()
    read: Iterable[Any] = (line.value for line in read_lines(path, name))
    for kind, values in groupby(read, key=type):
        for batch in in_batches(values, _BATCH):
            if kind is Draft:
                _add_drafts(ws, batch, tally)
            elif kind is tombstones.Tombstone:
                stones += batch
            elif isinstance(batch[0], HardwonError):
                raise BadInput(f"{name} changed while it was being imported.", "Import it again.", file=name)
            else:
                _restore(ws, export_format.name_of(batch[0]), batch, numbers, tally)
            done += len(batch)
            progress("Importing", done, survey.lines)
    with ws.db.write() as tx:
        import_records.restore_successions(tx, numbers)
        # After the entries, some of which may have been added anew since their words were forgotten.
        tombstones.save(tx, [*stones, *tombstones.every(tx)])
    return _imported(ws, tally)
