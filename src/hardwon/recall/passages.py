"""An item's text as passages: the units that are embedded, matched against a prompt, and quoted from."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from hardwon.model import Excerpt
from hardwon.recall.items import Item
from hardwon.text.sentences import Piece, passages, pieces
from hardwon.text.tokens import terms

Part = Literal["said", "reply", "content", "fact"]

_MAX_PASSAGES = 64
_MAX_CODE_LINES = 6
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)")


@dataclass(frozen=True, slots=True)
class Passage:
    """`fact` is the fact's number, when the passage is one."""

    part: Part
    pieces: tuple[Piece, ...]
    piece_terms: tuple[frozenset[str], ...]
    terms: frozenset[str]
    fact: int | None = None

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


def _passage(part: Part, run: list[Piece], fact: int | None = None) -> Passage:
    each = tuple(frozenset(terms(piece.text)) for piece in run)
    together = each[0] if len(each) == 1 else frozenset().union(*each)
    return Passage(part, tuple(run), each, together, fact)


def _without_listings(found: list[Piece]) -> list[Piece]:
    """A short code block is often the answer itself. A long one is a listing, of which the start says enough."""
    kept, lines = [], 0
    for piece in found:
        lines = lines + 1 if piece.kind == "code" else 0
        if lines <= _MAX_CODE_LINES:
            kept.append(piece)
    return kept


# Sets of terms are large, so the caches hold only what the last few prompts looked at.
@lru_cache(maxsize=128)
def _cut(part: Part, text: str) -> tuple[Passage, ...]:
    runs = passages(_without_listings(pieces(_LINK.sub(r"\1", text))))
    if len(runs) > _MAX_PASSAGES:
        runs = runs[: _MAX_PASSAGES // 2] + runs[-_MAX_PASSAGES // 2 :]
    return tuple(_passage(part, run) for run in runs)


@lru_cache(maxsize=512)
def _fact(number: int, text: str) -> Passage:
    return _passage("fact", [Piece(text, "item", number)], number)


def said_passages(item: Item) -> tuple[Passage, ...]:
    """Those that an excerpt begins with: what the person said, or a commit's subject."""
    return _cut("said", item.said) if isinstance(item, Excerpt) else ()


def passages_of(item: Item) -> tuple[Passage, ...]:
    """In the order of the item's stored vectors. Raise `store.index.FORMAT` when this changes."""
    if isinstance(item, Excerpt):
        return said_passages(item) + _cut("reply", item.reply)
    if item.facts:
        return _cut("content", item.title) + tuple(_fact(fact.number, fact.text) for fact in item.facts)
    return _cut("content", item.content)
