"""Markdown files that open with YAML: reading them, and changing some keys while every other byte stays."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hardwon.checkout.problems import bad_file
from hardwon.checkout.yaml_text import dump_key, load_mapping, refuse_merge_markers, round_trip
from hardwon.errors import BadInput

_OPENING = re.compile(r"\ufeff?(?:[ \t]*\n)*+[ \t]*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    """A file's front matter and what follows it. Without front matter, `values` is empty and `body` is everything."""

    values: dict[str, Any]
    body: str


def _parts(text: str, name: str) -> tuple[str, str, str, str]:
    """The opening line, the YAML, the closing line and the body."""
    if not (opening := _OPENING.match(text)):
        return "", "", "", text
    if not (closing := _CLOSING.search(text, opening.end())):
        raise bad_file(name, opening[0].count("\n"), "the front matter is never closed.", "End it with a `---` line.")
    return opening[0], text[opening.end() : closing.start()], closing[0], text[closing.end() :]


def parse(text: str, name: str, *, as_text: bool = False) -> Document:
    """Split text from `files.read_text`. Errors call it `name` and give the line.

    With `as_text` every value is a string as it was typed, so that a title of `1.10` or `no` stays one.
    """
    refuse_merge_markers(text, name)
    opening, yaml, _, body = _parts(text, name)
    return Document(load_mapping(yaml, name, first_line=opening.count("\n") + 1, as_text=as_text), body)


def parse_loosely(text: str, name: str) -> tuple[dict[str, Any], str]:
    """The values by their plain keys, as text, and the body, of a note that an agent or another tool wrote."""
    try:
        document = parse(text, name, as_text=True)
        values, body = dict(document.values), document.body
    except BadInput:
        # Agents write `description: a: b` unquoted, which is not YAML, and which their own client reads.
        refuse_merge_markers(text, name)
        head, found, body = text.removeprefix("---").partition("\n---")
        if not found or not text.startswith("---"):
            raise
        values = {key: value.strip() for key, _, value in (line.partition(":") for line in head.splitlines())}
    nested = values.get("metadata")
    if isinstance(nested, dict):
        values |= nested
    return {plain_key(key): value for key, value in values.items()}, body


def render(values: Mapping[str, Any], body: str) -> str:
    return f"---\n{''.join(dump_key(key, value) for key, value in values.items())}---\n\n{body.strip()}\n"


def plain_key(key: object) -> str:
    """A key in lower case with underscores: `Entry-Type` and `entry type` become `entry_type`."""
    return re.sub(r"[\s-]+", "_", str(key).strip().lower())


def updated(text: str, name: str, changes: Mapping[str, Any], body: str | None = None) -> str:
    """The file with these keys set, or taken out where the value is None, and with a new body if one is given."""
    before = parse(text, name, as_text=True).values
    opening, yaml, closing, old_body = _parts(text, name)
    spelling = {plain_key(key): key for key in before}
    changes = {spelling.get(key, key): value for key, value in changes.items()}
    spliced = yaml
    for key, value in changes.items():
        spliced = _spliced(spliced, key, value)
    if not _holds(spliced, name, before, changes):
        spliced = round_trip(yaml, changes)
    new_body = old_body if body is None else f"\n{body.strip()}\n"
    return "".join([opening or "---\n", spliced, closing.rstrip("\n") or "---", "\n", new_body])


def _spliced(yaml: str, key: str, value: object) -> str:
    """The YAML with one key's lines replaced, or taken out if `value` is None. Comments on them stay."""
    lines = "" if value is None else dump_key(key, value)
    block = re.search(rf"^{re.escape(key)}[ \t]*:(.*)\n((?:\n*+(?:[ \t]|- ).*\n)*)", yaml, re.MULTILINE)
    if block is None:
        return yaml + lines
    comments = "".join(re.findall(r"^[ \t]*#.*\n", block[2], re.MULTILINE))
    if remark := re.fullmatch(r"""(?:[^"'#]|"(?:[^"\\]|\\.)*+"|'[^']*+')*+(?<=\s)(#.*)""", block[1]):
        lines = lines.replace("\n", f"  {remark[1]}\n", 1) or f"{remark[1]}\n"
    return yaml[: block.start()] + lines + comments + yaml[block.end() :]


def _holds(yaml: str, name: str, before: Mapping[str, Any], changes: Mapping[str, Any]) -> bool:
    """Whether editing by lines gave the right values. It does not where the YAML is, say, one `{...}`."""
    new = "".join(dump_key(key, value) for key, value in changes.items() if value is not None)
    wanted = {key: value for key, value in before.items() if key not in changes} | load_mapping(new, name, as_text=True)
    try:
        return load_mapping(yaml, name, as_text=True) == wanted
    except BadInput:
        return False
