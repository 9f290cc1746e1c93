"""The values in a node's front matter, as people type them. Each reader raises `ValueError` with what it takes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from hardwon.checkout.frontmatter import plain_key
from hardwon.model import ENTRY_TYPES, Anchor, EntryType, NodeKind

LEVELS = {"low": 0.4, "medium": 0.7, "high": 0.9}

_NOTHING = ("", "~", "null", "Null", "NULL")
_WRITTEN_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y")


def level_of(confidence: float) -> str:
    """The word for a confidence. `low` is under 0.5, so that what is unverified here is so in every clone."""
    if confidence < 0.5:
        return "low"
    if confidence < 0.8:
        return "medium"
    return "high"


def line(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text; put it in quotes")
    if re.search("[\0\ud800-\udfff]", value):
        value = value.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "" if value in _NOTHING else " ".join(value.split())


def words(value: object) -> tuple[str, ...]:
    """The items of a list, or of one string with commas. Commas inside a glob's braces do not count."""
    if not isinstance(value, list):
        value = re.findall(r"(?:\{[^{}]*\}|[^,;])+", line(value))
    found: list[str] = []
    for item in value:
        if isinstance(item, list):  # YAML reads an unquoted [[link]] as lists.
            found += words(item)
        elif word := line(item):
            found.append(word)
    return tuple(dict.fromkeys(found))


def tags(value: object) -> tuple[str, ...]:
    """As `words`, but a string without commas is split at its spaces, and a leading `#` is dropped."""
    is_spaced = isinstance(value, str) and not re.search("[,;]", value)
    typed = line(value).split() if is_spaced else words(value)
    return tuple(dict.fromkeys(tag.lstrip("#") or tag for tag in typed))


def uid(value: object) -> str | None:
    text = line(value)
    if text and not re.fullmatch(r"[\w.:-]{1,100}", text):
        raise ValueError("must be letters and digits; it is safe to delete the line")
    return text or None


def kind(value: object) -> NodeKind | None:
    kinds: dict[str, NodeKind | None] = {"": None, "practice": "practice", "map": "map"}
    if (word := line(value).lower().removesuffix("s")) not in kinds:
        raise ValueError("must be practice or map")
    return kinds[word]


def entry_type(value: object) -> EntryType | None:
    if not (word := line(value).lower()):
        return None
    if word not in ENTRY_TYPES:
        raise ValueError(f"must be one of {', '.join(ENTRY_TYPES)}")
    return word


def confidence(value: object) -> float:
    if (word := line(value).lower() or "medium") in LEVELS:
        return LEVELS[word]
    with suppress(ValueError):
        number = float(word.rstrip("% ").replace(",", ".")) / (100 if word.endswith("%") else 1)
        if 0 <= number <= 1:
            return number
    raise ValueError("must be low, medium or high")


def switch(value: object) -> bool:
    if (word := line(value).lower()) not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0", ""):
        raise ValueError("must be true or false")
    return word in ("true", "yes", "y", "on", "1")


def time(value: object) -> datetime | None:
    """A date or time in a common spelling. 01/02/2026 is refused, because it is two different days in two countries."""
    if not (text := line(value)):
        return None
    year_first = re.sub(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)", lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", text)
    with suppress(ValueError, OverflowError):
        found = datetime.fromisoformat(re.sub(r" ?(?:UTC|GMT|Z)$", "Z", year_first.upper()))
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    for shape in _WRITTEN_DATES:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), shape).replace(tzinfo=UTC)
    raise ValueError("must be a date like 2026-03-31")


def anchors(value: object) -> tuple[Anchor, ...]:
    items: Sequence[object]
    if isinstance(value, list):
        items = value
    elif isinstance(value, dict):
        items = [value]
    else:
        items = words(value)
    return tuple(dict.fromkeys(_anchor(item) for item in items))


def _anchor(item: object) -> Anchor:
    """A record with a `path`, or as people would type it, `src/tax.py` or `src/tax.py#round_half_up`."""
    fields: dict[str, Any]
    if isinstance(item, dict):
        fields = {plain_key(key): value for key, value in item.items()}
    else:
        fields = dict(zip(("path", "symbol"), re.split(r"#|::", line(item), maxsplit=1), strict=False))
    path, symbol, digest, fact = (line(fields.get(key, "")) for key in ("path", "symbol", "digest", "fact"))
    path = path.replace("\\", "/").removeprefix("./").rstrip("/")
    if not path or re.match(r"[/~]|[A-Za-z]:", path) or ".." in path.split("/"):
        raise ValueError("must each have a path inside the repository")
    if not re.fullmatch(r"[0-9]{0,6}", fact):
        raise ValueError("must give `fact` as a number")
    return Anchor(path, symbol.removesuffix("()") or None, digest or None, int(fact) if fact else None)
