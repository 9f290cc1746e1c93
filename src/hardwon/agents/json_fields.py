"""Looking into JSON whose shape drifts. What is missing, or of another type, reads as empty."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

Record = Mapping[str, Any]

decode_record = msgspec.json.Decoder(dict[str, Any]).decode

_WHOLE = re.compile(r"(-?[0-9]{1,9})(?:\.0)?")
_DRIVE = re.compile(r"/[A-Za-z]:/")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


def value_at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict | Mapping) else None
    return value


def text_at(value: object, *keys: str) -> str:
    found = value_at(value, *keys)
    if not isinstance(found, str):
        return ""
    # JSON can spell half a surrogate pair, which no encoder takes.
    return found if found.isascii() else _HALF_A_PAIR.sub("\ufffd", found)


def number_at(value: object, *keys: str) -> int | None:
    found = value_at(value, *keys)
    whole = _WHOLE.fullmatch(str(found)) if isinstance(found, int | float | str) else None
    return int(whole[1]) if whole else None


def record_at(value: object, *keys: str) -> Record:
    """The object at these keys. One that is kept as a string of JSON, as agents often do, is read too."""
    found = value_at(value, *keys)
    if isinstance(found, str) and found.lstrip().startswith("{"):
        try:
            found = json.loads(found)
        except (ValueError, RecursionError):
            return {}
    return found if isinstance(found, dict) else {}


def list_at(value: object, *keys: str) -> list[Any]:
    found = value_at(value, *keys)
    return found if isinstance(found, list) else []


def texts_at(value: object, *keys: str) -> list[str]:
    """The texts of content that is a string, a block with `text`, or a list of those. Thoughts are left out."""
    found = value_at(value, *keys)
    blocks = found if isinstance(found, list) else [found]
    texts = (text_at(block) or text_at(block, "text") for block in blocks if not value_at(block, "thought"))
    return [text for text in texts if text]


def string_in(head: str, key: str) -> str:
    """The first string under this key in the start of a file, which need not be whole JSON."""
    found = re.search(rf'"{key}"\s*:\s*("(?:[^"\\]|\\.){{0,4096}}")', head)
    return text_at(record_at(f'{{"it": {found[1]}}}'), "it") if found else ""


def first_sentence(task: str) -> str:
    """What stands for a task's description where an agent records only the whole brief."""
    return re.split(r"(?<=[.:])\s|\n", task.strip()[:400], maxsplit=1)[0].rstrip(".:")


def as_path(text: str) -> Path | None:
    """The text as a path, or None if it cannot name a file."""
    return Path(text) if text and "\0" not in text else None


def path_of_uri(uri: str) -> Path | None:
    """The path in a `file:` URI. None for any other, and for one on another machine."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        return None
    path = unquote(parts.path)
    return as_path(path[1:] if _DRIVE.match(path) else path)
