"""A message as plain paragraphs and list items, each with the heading that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from hardwon.text.fences import is_fence
from hardwon.text.sentences import sentences

_HEADING = re.compile(r"#{1,6} +(.*)|(?:\d+\. )?\*\*([^*]{1,100})\*\*:?")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +(?:\[[ x]\] )?")
_NUMBERING = re.compile(r"^(?:(?:step|phase|part|task|change|file) )?#?\d{1,2}[a-z]?(?:[.):]| [—-]) *", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_DECORATION = re.compile(r"\*\*|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f]")
_EMPHASIS = re.compile(r"(?<![\w*`])\*(\w[^*`]{0,80})\*(?![\w*`])")
_RULER = re.compile(r"[\W_]*$|.{0,40}───")
# A short snippet is often the answer itself; a long one is a copy of what the repository holds.
_LONGEST_SNIPPET = 160

Kind = Literal["prose", "item", "row", "quote", "heading", "code"]


@dataclass(frozen=True)
class Paragraph:
    """`text` is on one line, without Markdown's marks other than backticks."""

    text: str
    kind: Kind
    heading: str = ""

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(self.text)


def tidy(text: str) -> str:
    """One line of Markdown without its links, emphasis and emoji."""
    text = _EMPHASIS.sub(r"\1", _DECORATION.sub("", _LINK.sub(r"\1", text)))
    return " ".join(text.replace("’", "'").split())


def paragraphs(message: str) -> list[Paragraph]:
    found = []
    heading = ""
    for kind, raw in _blocks(message):
        text = tidy(raw)
        if kind == "heading":
            text = heading = _NUMBERING.sub("", text).rstrip(":")
        if text:
            found.append(Paragraph(text, kind, heading))
    return found


def _blocks(message: str) -> Iterator[tuple[Kind, str]]:
    """Lines with their kinds. Lines that were wrapped by hand are joined, and so are those of a short snippet."""
    kind: Kind = "prose"
    lines: list[str] = []
    for line in map(str.strip, [*message.splitlines(), ""]):
        if kind == "code":
            if not is_fence(line):
                lines.append(line)
                continue
            snippet = " ".join(" ".join(lines).split())
            if 0 < len(snippet) <= _LONGEST_SNIPPET:
                yield kind, f"`{snippet}`"
            kind, lines = "prose", []
            continue
        new_kind, words = _read(line)
        if lines and words and new_kind == "prose" and kind in ("prose", "item") and _runs_on(lines[-1]):
            lines.append(words)
            continue
        if lines:
            yield kind, " ".join(lines)
        kind, lines = new_kind, [words] if words else []


def _runs_on(line: str) -> bool:
    return 45 <= len(line) <= 100 and not line.endswith((":", "*"))


def _read(line: str) -> tuple[Kind, str]:
    if is_fence(line):
        return "code", ""
    if _RULER.match(line):
        return "prose", ""
    if heading := _HEADING.fullmatch(line):
        return "heading", heading[1] or heading[2] or ""
    if bullet := _BULLET.match(line):
        return "item", line[bullet.end() :]
    if line.startswith("|"):
        return "row", line.strip("| ")
    if line.startswith(">"):
        return "quote", line.lstrip("> ")
    return "prose", line
