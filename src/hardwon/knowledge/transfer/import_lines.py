"""Reading a JSON Lines file as people and their tools save it: an export, or one entry a line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hardwon.errors import BadInput, HardwonError, TooLarge
from hardwon.files import encoding_of
from hardwon.knowledge import clean_text
from hardwon.knowledge.transfer import export_format
from hardwon.model import MAX_LINE_BYTES, Draft, Source, entry_type_of
from hardwon.text.plain import storable

FIELDS = ("content", "entry_type", "title", "tags", "paths", "confidence", "created_at")

_ALIASES = {"type": "entry_type", "entrytype": "entry_type", "createdat": "created_at"}
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_UNDECODED = re.compile("[\udc80-\udcff]")
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|d[89a-f])", re.IGNORECASE)
_EXAMPLE = 'Each line is one object, like {"content": "...", "entry_type": "decision"}.'


@dataclass(frozen=True)
class Line:
    """One line of a file that is imported.

    `value` is a draft, an export's record, or why the line is neither. `ignored` names fields that mean nothing.
    """

    number: int
    value: object
    ignored: tuple[str, ...] = ()


def _text(values: dict[str, Any], name: str) -> str | None:
    value = values.get(name)
    if value is not None and not isinstance(value, str):
        raise BadInput(f"{name} must be text.")
    return value and _COLOUR.sub("", value).replace("\r\n", "\n")


def _words(values: dict[str, Any], name: str) -> tuple[str, ...]:
    words = values.get(name) or []
    if isinstance(words, str):
        words = words.split(",")
    if not isinstance(words, list) or not all(type(word) in (str, int) for word in words):
        raise BadInput(f"{name} must be a list of words.")
    return tuple(map(str, words))


def _confidence(value: object) -> float | None:
    if value is None or value == "":
        return None
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        raise BadInput(f"confidence must be a number from 0 to 1, not {str(value)[:40]!r}.") from None


def _source(values: dict[str, Any]) -> Source | None:
    if not (said := (_text(values, "created_at") or "").strip()):
        return None
    try:
        time = datetime.fromisoformat(said.upper())
        if time.year >= 1970:
            return Source((time if time.tzinfo else time.replace(tzinfo=UTC)).astimezone(UTC), "person")
    except (ValueError, OverflowError):
        pass
    raise BadInput(f"created_at must be a date like 2025-03-14, not {said[:40]!r}.")


def _draft(number: int, line: dict[str, Any]) -> Line:
    names = {key: re.sub(r"[\s-]+", "_", key.strip().lower()) for key in line}
    values = {_ALIASES.get(name, name): line[key] for key, name in names.items()}
    if missing := [name for name in ("content", "entry_type") if not _text(values, name)]:
        raise BadInput(f"it has no {' and no '.join(missing)}.", _EXAMPLE)
    draft = Draft(
        _text(values, "content") or "",
        entry_type_of(values["entry_type"][:60]),
        "person",
        title=_text(values, "title"),
        tags=_words(values, "tags"),
        paths=_words(values, "paths"),
        confidence=_confidence(values.get("confidence")),
        source=_source(values),
    )
    clean_text.check(draft)
    return Line(number, draft, tuple(name[:40] for name in values if name not in FIELDS))


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    return storable(value) if isinstance(value, str) else value


def _decoded(text: str) -> Any:
    if _UNDECODED.search(text):
        raise BadInput("not valid UTF-8 text.", "Save the file as UTF-8.")
    try:
        value = json.loads(text, strict=False)
        return _storable(value) if "\x00" in text or _UNSTORABLE_ESCAPE.search(text) else value
    except json.JSONDecodeError as error:
        place = f"column {error.colno}"
        if error.lineno > 1:
            place = f"line {error.lineno}, {place}"
        raise BadInput(f"not whole, valid JSON ({error.msg}, {place}).", _EXAMPLE) from None
    except (RecursionError, ValueError):
        raise BadInput("nested too deeply, or holds an absurd number.", _EXAMPLE) from None


def _understood(number: int, value: object) -> Line:
    if not isinstance(value, dict):
        raise BadInput("not a JSON object.", _EXAMPLE)
    if not export_format.is_record(value):
        return _draft(number, value)
    record = export_format.record_of(value)
    if isinstance(record, export_format.WholeEntry):
        clean_text.check_size("An entry", record.content)
    return Line(number, record)


def _lines_in(number: int, text: str) -> Iterator[Line]:
    """What a line of JSON holds: one `Line` for an object, and one for each item of an array."""
    try:
        value = _decoded(text)
    except HardwonError as error:
        yield Line(number, error)
        return
    for place, item in enumerate(value if isinstance(value, list) else [value], 1):
        try:
            yield _understood(number, item)
        except HardwonError as error:
            yield Line(number, BadInput(f"item {place}: {error.message}", error.hint) if item is not value else error)


def read_lines(path: Path, name: str) -> Iterator[Line]:
    """Read a file's lines, passing over blank ones, comments and code fences.

    A line that cannot be used has an error as its value.
    """
    try:
        with path.open("rb") as head:
            encoding = encoding_of(head.read(4))
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), ""), 1):
                if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
                    text += file.read(MAX_LINE_BYTES + 1)
                if len(text) > MAX_LINE_BYTES:
                    raise TooLarge(f"{name}:{number}: longer than {MAX_LINE_BYTES >> 20} MB.", _EXAMPLE, file=name)
                # Files that were joined end to end have a byte order mark at each seam.
                text = text.strip().strip("\ufeff\x1a").removesuffix(",")
                if text and not text.startswith(("#", "//", "```")):
                    yield from _lines_in(number, text)
    except OSError as error:
        raise BadInput(f"{name}: cannot be read ({error.strerror}).", file=name) from None
    except UnicodeError:
        raise BadInput(f"{name}: not valid {encoding.upper()} text.", "Save the file as UTF-8.", file=name) from None
