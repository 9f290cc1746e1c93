"""Prose and Markdown to sentences, and sentences to passages of a size that embeds well."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hardwon.text import fences

MAX_SENTENCE = 500
PASSAGE = 400
# An agent writes several messages in one turn. Two empty lines part them, where one parts paragraphs.
BETWEEN_MESSAGES = "\n\n\n"

Kind = Literal["prose", "heading", "item", "code"]

_FENCE = "```"
_LONGEST_HEADING = 120
_HEADING = re.compile(r"#{1,6}\s+(.*)|\*\*([^*]+)\*\*:?")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_LAST_CHARACTERS = ".!?\"')*\u3002\uff01\uff1f"
# Each begins with one cheap test that nearly every character fails.
_END = re.compile(
    f"(?<=[{_LAST_CHARACTERS}])"
    r"(?:(?<=[.!?])\s+(?=[^\sa-z])|(?<=[.!?][\"')*])\s+(?=[A-Z])|(?<=[.!?]\*\*)\s+|(?<=[\u3002\uff01\uff1f]))"
)
_LOWER_END = re.compile(r"(?<=[.!?])(?<=[a-z]{3}.)\s+(?=[a-z])")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|Mr|Mrs|Dr)\.$")
_WORDY = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Piece:
    """A sentence, a heading, a list item's sentence or a line of code.

    `block` counts the paragraphs, and `message` the messages. Of the sentences of a list's item, the first
    `opens_line`. `is_indented` marks an item of an inner list, and further text of an item.
    A piece that `runs_on` is completed by the next: their sentence was too long for one.
    """

    text: str
    kind: Kind
    block: int
    opens_line: bool = False
    message: int = 0
    is_indented: bool = False
    runs_on: bool = False


def clip(text: str, most: int) -> str:
    """One line of at most `most` characters, cut between words where it can be."""
    flat = " ".join(text[: most * 4].split())
    if len(flat) <= most:
        return flat
    cut = flat.rfind(" ", most // 2, most)
    return flat[: cut if cut > 0 else most - 1] + "…"


def _bounded(sentence: str) -> list[str]:
    found, start = [], 0
    while len(sentence) - start > MAX_SENTENCE:
        cut = sentence.rfind(" ", start + MAX_SENTENCE // 2, start + MAX_SENTENCE)
        end = cut if cut > 0 else start + MAX_SENTENCE
        found.append(sentence[start:end].strip())
        start = end
    return [*found, sentence[start:].strip()]


def _split(line: str) -> list[str]:
    found: list[str] = []
    for part in (part for rough in _END.split(line) for part in _LOWER_END.split(rough)):
        joins = found and len(found[-1]) < MAX_SENTENCE
        if joins and (_ABBREVIATION.search(found[-1][-8:]) or found[-1].count("`") % 2):
            found[-1] += " " + part
        else:
            found.append(part)
    return [piece for sentence in found for piece in _bounded(sentence)]


class _Line(NamedTuple):
    text: str
    is_code: bool
    is_indented: bool


def _unwrapped(text: str) -> list[_Line]:
    """Prose that was wrapped by hand, as in a commit message, is joined again."""
    lines: list[tuple[list[str], bool, bool]] = []
    in_code, open_ended = False, False
    for raw in text.splitlines():
        line = raw.strip()
        if fences.is_fence(raw):
            in_code, line, open_ended = not in_code, _FENCE, False
        if open_ended and line and not _BULLET.match(line) and line[0] not in "#|>":
            lines[-1][0].append(line)
        else:
            lines.append(([line], in_code, raw.startswith(("  ", "\t"))))
        open_ended = not in_code and 45 <= len(line) <= 100 and line[-1] not in ".!?:|*" and line[0] != "#"
    return [_Line(" ".join(parts), is_code, is_indented) for parts, is_code, is_indented in lines]


def _read_line(line: str, is_code: bool) -> tuple[Kind, list[str]]:
    """What a line is, and its sentences without their markers."""
    if is_code:
        return "code", _bounded(line)
    if len(line) < _LONGEST_HEADING and (heading := _HEADING.fullmatch(line)):
        return "heading", [heading[1] or heading[2]]
    if bullet := _BULLET.match(line):
        return "item", _split(line[bullet.end() :])
    if line[0] == "|":
        return "item", _bounded(" ".join(line.strip("| ").split()))
    return "prose", _split(line)


def _was_cut(parts: list[str], at: int) -> bool:
    return at + 1 < len(parts) and parts[at][-1:] not in _LAST_CHARACTERS


def _runs_on(parts: list[str], at: int) -> bool:
    """Whether the next part ends this one's sentence. Text that goes on for longer has no sentence to keep whole."""
    return _was_cut(parts, at) and not _was_cut(parts, at + 1)


def pieces(text: str) -> list[Piece]:
    found: list[Piece] = []
    block, message, empty_lines = 0, 0, 0
    for line, code, is_indented in _unwrapped(text):
        if not line:
            if not code:
                block += 1
                empty_lines += 1
            continue
        if empty_lines > 1:
            message += 1
        empty_lines = 0
        if line == _FENCE:
            # A block of code belongs to the paragraph that it follows, and ends it.
            if not code:
                block += 1
            continue
        kind, parts = _read_line(line, code)
        if kind == "heading":
            block += 1
        is_listed = kind == "item" and line[0] != "|"
        for at, part in enumerate(parts):
            if _WORDY.search(part):
                found.append(Piece(part, kind, block, is_listed and at == 0, message, is_indented, _runs_on(parts, at)))
    return found


def sentences(text: str) -> list[str]:
    """The sentences, list items and headings of a text, without their markers and without fenced code."""
    return [piece.text for piece in pieces(text) if piece.kind != "code"]


def leading_sentences(text: str, most: int) -> str:
    """As many whole sentences from the start as fit in `most` characters, which may be none."""
    kept = ""
    for sentence in sentences(text):
        if len(kept) + len(sentence) >= most:
            break
        kept = f"{kept} {sentence}".strip()
    return kept


def passages(parts: list[Piece]) -> list[list[Piece]]:
    """Runs of about `PASSAGE` characters that end, where they can, with a paragraph."""
    found: list[list[Piece]] = []
    size = 0
    for piece in parts:
        last = found[-1][-1] if found else None
        leads_in = last is not None and (last.kind == "heading" or last.text.endswith(":")) and size < PASSAGE * 1.5
        full = size + len(piece.text) > PASSAGE * 1.25 and size > PASSAGE // 4
        turns = (
            last is not None and piece.block != last.block and size > PASSAGE // (4 if piece.kind == "heading" else 2)
        )
        if last is None or ((full or turns) and not leads_in):
            found.append([])
            size = 0
        found[-1].append(piece)
        size += len(piece.text) + 1
    return found
