"""YAML that other people wrote, read within limits, and YAML written the same way every time."""

import io
import json
import re
import warnings
from collections.abc import Mapping
from datetime import date
from typing import Any

from hardwon.checkout.problems import bad_file
from hardwon.errors import BadInput

MAX_YAML_CHARACTERS = 64 * 1024
_MAX_DEPTH = 20
_MAX_VALUES = 20_000

_MERGE = re.compile(r"^<{7}(?: .*)?$", re.MULTILINE)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")
_WORD = r"[A-Za-z0-9_][\w./+-]*"
_QUOTED = r""""(?:[^"\\]|\\["\\nt])*+"|'(?:[^']|'')*+'"""
_ITEM = rf"(?:{_QUOTED}|{_WORD})"
_SENTENCE = r"\w(?:[^\s:#]|:(?=\S)| (?=[^\s#]))*+"
_VALUE = rf"{_QUOTED}|{_SENTENCE}|\[(?:{_ITEM}(?:, {_ITEM})*+)?\]"
_SIMPLE_LINE = re.compile(rf"(  - |    |)(?:([a-z_]{{1,40}}):(?: |$))?({_VALUE})?")
_FOLDED = re.compile(r"^([a-z_]+: )>-\n((?:  \S(?:.*\S)?\n)++)(?![ \n])", re.MULTILINE)
_NEXT_LINE = "\n  "
# Words that some YAML reader would take for a number, a date, a truth value or nothing.
_NOT_TEXT = re.compile(r"[0-9_].*|true|false|null|yes|no|on|off|y|n", re.IGNORECASE)


def merge_in(text: str) -> re.Match[str] | None:
    """The first marker of an unresolved merge. Those in a code fence count too: git leaves them wherever it must."""
    start = _MERGE.search(text)
    if start and re.search(r"^>{7}(?: .*)?$", text[start.end() :], re.MULTILINE):
        return start
    return None


def refuse_merge_markers(text: str, name: str) -> None:
    if start := merge_in(text):
        line = text.count("\n", 0, start.start()) + 1
        raise bad_file(name, line, "holds an unresolved merge.", "Keep one side and delete the markers.")


def load_mapping(text: str, name: str, *, first_line: int = 1, as_text: bool = False) -> dict[str, Any]:
    """Read YAML that holds keys and their values. With `as_text` every scalar is a string."""
    if len(text) > MAX_YAML_CHARACTERS:
        raise bad_file(name, first_line, f"its YAML is larger than {MAX_YAML_CHARACTERS // 1024} KB.", "Shorten it.")
    if not text.strip():
        return {}
    simple = load_simple(text) if as_text else None
    if simple is not None:
        return simple
    try:
        return load_fully(text, name, first_line, as_text)
    except BadInput:
        if (mended := _mended(text)) == text:
            raise
        return load_fully(mended, name, first_line, as_text)


def _mended(text: str) -> str:
    """The YAML without the slips that can only mean one thing: odd spaces, none after a key, and missing quotes."""
    text = text.replace("\xa0", " ")
    text = re.sub(r"(?m)^[ \t]+|(?<![ \t])[ \t]++$", lambda space: space[0].replace("\t", "  "), text)
    text = re.sub(r"(?m)^([A-Za-z_][\w.-]*):\t*(?=\S)", r"\1: ", text)
    sentence = r"(?mi)^((?:title|summary|supersession_reason): +)((?:[`@]|[^\s\"'|>\[{].*: ).*)$(?!\n[ \t])"
    return re.sub(sentence, lambda found: found[1] + _inline(found[2].strip()), text)


def load_simple(text: str) -> dict[str, Any] | None:
    """Read the plain YAML that programs write; None for any other. The library takes many times as long over a node."""
    if _CONTROL.search(text):
        return None
    text = _FOLDED.sub(lambda found: f"{found[1]}{_inline(found[2].strip().replace(_NEXT_LINE, ' '))}\n", text)
    values: dict[str, Any] = {}
    items: list[Any] | None = None
    for line in text.removesuffix("\n").split("\n"):
        if not (match := _SIMPLE_LINE.fullmatch(line)):
            return None
        indent, key, typed = match.groups()
        if not indent and key and key not in values and items != []:
            items = None if typed else []
            values[key] = _simple_value(typed) if typed else items
        elif indent == "  - " and typed and items is not None:
            items.append({key: _simple_value(typed)} if key else _simple_value(typed))
        elif indent == "    " and key and typed and items and isinstance(items[-1], dict) and key not in items[-1]:
            items[-1][key] = _simple_value(typed)
        else:
            return None
    return None if items == [] else values


def _simple_value(typed: str) -> Any:
    if typed.startswith("["):
        return [_simple_value(item) for item in re.findall(_ITEM, typed)]
    if typed.startswith("'"):
        return typed[1:-1].replace("''", "'")
    return json.loads(typed) if typed.startswith('"') else typed


def load_fully(text: str, name: str, first_line: int = 1, as_text: bool = False) -> dict[str, Any]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        _refuse_bombs(text)
        with warnings.catch_warnings(action="ignore"):
            values = YAML(typ="base" if as_text else "safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError, OverflowError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        # The library's own message quotes the file, which may hold a secret.
        cause = re.split(r" with value|\n", str(getattr(error, "problem", None) or error))[0][:100]
        line = first_line + min(mark.line if mark else 0, text.rstrip("\n").count("\n"))
        raise bad_file(name, line, f"not valid YAML ({cause}).", "Mend that line.") from None
    if values is not None and not isinstance(values, dict):
        raise bad_file(name, first_line, "its YAML is not a set of `key: value` lines.")
    return {str(key): value for key, value in (values or {}).items()}


def _refuse_bombs(text: str) -> None:
    """Count what aliases would unfold to, and how deep the values nest, before anything is built."""
    from ruamel.yaml import YAML, events

    if re.search(rf"(?:[\[{{][^\[\]{{}}]*+){{{_MAX_DEPTH}}}", text):
        raise ValueError("nested too deeply")
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes.pop(event.anchor, None)
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor or ""] = total - start
        elif isinstance(event, events.ScalarEvent):
            sizes[event.anchor or ""] = len(event.value) // 10
        elif isinstance(event, events.AliasEvent):
            total += sizes.get(event.anchor, _MAX_VALUES)
        total += 1
        if total > _MAX_VALUES:
            raise ValueError("too many values, or a bad `*alias`")
        if len(opened) > _MAX_DEPTH:
            raise ValueError("nested too deeply")


def _inline(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str) and re.fullmatch(_WORD, value) and not _NOT_TEXT.fullmatch(value):
        return value
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def dump_key(key: str, value: object) -> str:
    """One key's lines. A list of records takes a line per field, so that changes to it merge."""
    if isinstance(value, list | tuple) and value and all(isinstance(item, Mapping) and item for item in value):
        records = ("\n    ".join(f"{field}: {_inline(part)}" for field, part in item.items()) for item in value)
        return f"{key}:\n" + "".join(f"  - {record}\n" for record in records)
    return f"{key}: {_inline(value)}\n"


def round_trip(text: str, changes: Mapping[str, Any]) -> str:
    """Set keys, or take out those whose value is None, keeping comments. `a.b` is `b` under `a` unless it is a key."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        loaded = yaml.load(text)
    except YAMLError:
        loaded = yaml.load(_mended(text))
    values = {} if loaded is None else loaded
    for key, value in changes.items():
        holder = values
        if key not in values and "." in key:
            group, key = key.split(".", 1)
            if not isinstance(values.get(group), dict):
                values[group] = {}
            holder = values[group]
        if value is None:
            holder.pop(key, None)
        else:
            holder[key] = list(value) if isinstance(value, tuple) else value
    written = io.StringIO()
    yaml.dump(values, written)
    # The library has nowhere to keep the comments of a file that holds nothing else.
    comments = "".join(re.findall(r"^[ \t]*#.*\n", text + "\n", re.MULTILINE)) if loaded is None else ""
    return comments + written.getvalue()
