"""Editing JSON, with or without comments, in place: every byte that an edit does not concern stays as it was."""

import json
import re
from dataclasses import dataclass
from typing import Any

Keys = tuple[str | int, ...]

_DEEPEST = 100
_SPACE = " \t\r\n"
_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Node:
    """A value at `start:end`. `lead` is where its key starts, if it has one, and `comma` where the next comma is."""

    value: Any
    lead: int
    start: int
    end: int
    comma: int | None
    children: dict[str | int, "_Node"]


def loads(text: str) -> Any:
    """Allows comments and trailing commas. Raises `json.JSONDecodeError`."""
    return _parse(text).value


def at(value: Any, keys: Keys) -> Any:
    """What a path of keys leads to, or None."""
    for key in keys:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value, making the objects on its way. The index after an array's last appends to it."""
    node = _parse(text)
    for depth, key in enumerate(keys):
        if key not in node.children:
            for inner in reversed(keys[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _insert(text, node, key, value)
        node = node.children[key]
    return text[: node.start] + _render(text, value, _indent_at(text, node.lead)) + text[node.end :]


def remove(text: str, keys: Keys) -> str:
    """Undo what `put` did when it added this value."""
    parent = _parse(text)
    for key in keys[:-1]:
        parent = parent.children[key]
    node = parent.children[keys[-1]]
    before, after = text[: node.lead], text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif commas := [other.comma for other in parent.children.values() if other.comma is not None]:
        before = before[: max(commas)] + before[max(commas) + 1 :]
    trimmed = before.rstrip(_SPACE)
    if len(trimmed) == parent.start + 1 and after.lstrip(_SPACE)[0] in "]}":
        return trimmed + after.lstrip(_SPACE)
    # Without its line break, a comment before the value would swallow what follows it.
    if "//" in trimmed.rpartition("\n")[2] and "\n" in before[len(trimmed) :] and after.lstrip(" \t")[0] not in "\r\n":
        return before + after
    return trimmed + after


def _insert(text: str, parent: _Node, key: str | int, value: Any) -> str:
    last = max(parent.children.values(), key=lambda child: child.end, default=None)
    spot = len(text[: parent.end - 1].rstrip(_SPACE))
    head, tail = text[:spot], text[spot:]
    name = "" if isinstance(key, int) else json.dumps(key, ensure_ascii=False) + ": "
    outer = _indent_at(text, parent.lead)
    if last and "\n" not in text[parent.start : parent.end]:
        member = " " + name + json.dumps(value, ensure_ascii=False)
    else:
        own_line = last and "\n" in text[parent.start : last.lead]
        indent = _indent_at(text, last.lead) if last and own_line else outer + _indent_unit(text)
        member = _newline(text) + indent + name + _render(text, value, indent)
        if not last and "\n" not in text[spot : parent.end]:
            tail = _newline(text) + outer + tail.lstrip(_SPACE)
    if last and last.comma is None:
        head = head[: last.end] + "," + head[last.end :]
    elif last:
        member += ","
    return head + member + tail


def _render(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=_indent_unit(text)).replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _parse(text: str) -> _Node:
    start = _skip(text, 0)
    root = _value(text, start, start, 0)
    if (rest := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    return root


def _value(text: str, lead: int, start: int, depth: int) -> _Node:
    children: dict[str | int, _Node] = {}
    value: Any
    if text.startswith(("{", "["), start):
        children, end = _children(text, start, depth + 1)
        value = {key: child.value for key, child in children.items()}
        value = value if text[start] == "{" else list(value.values())
    else:
        value, end = _scalar(text, start)
    following = _skip(text, end)
    return _Node(value, lead, start, end, following if text.startswith(",", following) else None, children)


def _scalar(text: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise json.JSONDecodeError("Number too long", text, start) from None


def _children(text: str, start: int, depth: int) -> tuple[dict[str | int, _Node], int]:
    if depth > _DEEPEST:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    closer = "}" if text[start] == "{" else "]"
    children: dict[str | int, _Node] = {}
    position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        key, value_start = _key(text, position) if closer == "}" else (len(children), position)
        child = children[key] = _value(text, position, value_start, depth)
        position = _skip(text, child.end if child.comma is None else child.comma + 1)
        if child.comma is None and not text.startswith(closer, position):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
    return children, position + 1


def _key(text: str, position: int) -> tuple[str, int]:
    if not text.startswith('"', position):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, position)
    key, end = _scalar(text, position)
    colon = _skip(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(text, colon + 1)
