"""The lines of an export. Each is a JSON object with one key, which names its kind; the first gives the version."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from typing import Any

import msgspec

from hardwon.errors import BadInput
from hardwon.model import Entry, Excerpt
from hardwon.store import conflicts, entry_history, entry_lists, feedback, flags, tombstones, transfer
from hardwon.store.conflicts import Conflict
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.entry_history import Change
from hardwon.store.feedback import Feedback
from hardwon.store.flags import Flag
from hardwon.store.sessions import sightings
from hardwon.store.tombstones import Tombstone
from hardwon.store.wiki import compilations, text_history
from hardwon.store.wiki.compilations import Compilation
from hardwon.store.wiki.text_history import Record as PageVersion
from hardwon.store.wiki.texts import Text
from hardwon.text.plain import inert_json

VERSION = 1
_LARGEST_NUMBER = 999_999_999


@dataclass(frozen=True)
class Header:
    schema_version: int
    personal: bool = False


@dataclass(frozen=True, kw_only=True)
class WholeEntry(Entry):
    """An entry with its history, and the digests by which its sources are recognised if they are read again."""

    history: tuple[Change, ...] = ()
    sightings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class KeyedExcerpt(Excerpt):
    key: str


@dataclass(frozen=True)
class WholeCompilation(Compilation):
    recent: tuple[int, ...] = ()
    cited: tuple[int, ...] = ()


@dataclass(frozen=True)
class End:
    """The last line. Without it, the file was cut short."""

    records: int


# In the order in which they are written and must be read: what refers to an entry comes after it.
KINDS: dict[str, type] = {
    "hardwon_export": Header,
    "forgotten": Tombstone,
    "entry": WholeEntry,
    "excerpt": KeyedExcerpt,
    "conflict": Conflict,
    "feedback": Feedback,
    "flag": Flag,
    "page_version": PageVersion,
    "page": Text,
    "compilation": WholeCompilation,
    "end": End,
}
_NAMES = {kind: name for name, kind in KINDS.items()}
# What belongs to one store, or to one day.
_LEFT_OUT = ("project_id", "freshness_class", "state")


def name_of(record: object) -> str:
    return _NAMES[type(record)]


def every(tx: Tx, pages: Iterable[Text]) -> Iterator[object]:
    """`pages` are the hand-written texts as they stand, which in a checkout the store alone cannot tell."""
    yield from tombstones.every(tx)
    seen = sightings.of_entries(tx)
    for batch in in_batches(entry_lists.every_entry(tx), 500):
        past = entry_history.of_entries(tx, (entry.id for entry in batch))
        for e in batch:
            yield WholeEntry(**vars(e), history=tuple(past.get(e.id, ())), sightings=tuple(seen.get(e.id, ())))
    yield from (KeyedExcerpt(**vars(excerpt), key=key) for key, excerpt in entry_lists.every_excerpt(tx))
    yield from conflicts.every(tx)
    yield from feedback.since(tx)
    yield from flags.every(tx)
    yield from text_history.every(tx)
    yield from sorted(pages, key=lambda text: text.slug)
    for outline in transfer.outlines(tx):
        if whole := compilations.get(tx, outline.id):
            yield WholeCompilation(**vars(whole), recent=tuple(outline.recent), cited=tuple(outline.cited))


def line_of(record: object) -> bytes:
    values = {name: value for name, value in msgspec.to_builtins(record).items() if name not in _LEFT_OUT}
    return inert_json(msgspec.json.encode({name_of(record): values}).decode()).encode() + b"\n"


def is_record(line: dict[str, Any]) -> bool:
    return len(line) == 1 and all(name in KINDS and isinstance(values, dict) for name, values in line.items())


def _check(name: str, value: object) -> None:
    """Raise if a field of a record, or anything inside it, has a value that no export could hold."""
    if isinstance(value, datetime) and (value.tzinfo is None or not 1970 <= value.year <= 9000):
        raise BadInput(f"{name} must be a time since 1970, with its zone.")
    smallest = 1 if name == "id" else 0
    if isinstance(value, int) and not smallest <= value <= _LARGEST_NUMBER:
        raise BadInput(f"{name} is out of range.")
    if isinstance(value, float) and not 0 <= value <= 1:
        raise BadInput(f"{name} must be from 0 to 1.")
    if name in ("uid", "key", "digest", "node_id", "author", "agent", "reason") and len(str(value)) > 2000:
        raise BadInput(f"{name} is too long.")
    if is_dataclass(value):
        for field in fields(value):
            _check(field.name, getattr(value, field.name))
    if isinstance(value, tuple):
        for item in value:
            _check(name, item)


def record_of(line: dict[str, Any]) -> object:
    [(name, values)] = line.items()
    try:
        record: object = msgspec.convert(values | {"project_id": ""}, KINDS[name])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadInput(f"not a valid {name}: {error}.") from None
    _check(name, record)
    if isinstance(record, Header) and record.schema_version > VERSION:
        raise BadInput("exported by a newer hardwon.", "Upgrade hardwon.")
    return record
