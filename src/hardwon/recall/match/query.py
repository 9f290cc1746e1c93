"""A prompt or a query, made ready for matching: cut down if it is long, its terms weighed, its meaning a vector."""

import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.text import fences
from hardwon.text.embeddings import Embedder
from hardwon.text.english.sentence_kinds import EVERYDAY, STEERING
from hardwon.text.error_lines import complains
from hardwon.text.languages import says_nothing
from hardwon.text.pasted import is_prose
from hardwon.text.sentences import sentences
from hardwon.text.tokens import terms

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

_WHOLE = 600
_VIEW = 420
_READ = 60_000
_MAX_TERMS = 120
_NUMBERS = re.compile(r"[0-9a-f]*[0-9][0-9a-f]*")
_NAME = re.compile(r"\w[_./]\w\w|[a-z][A-Z]")
_WORD = re.compile(r"[^\W\d_]+")
_EMBEDDED = 320
_ROUTINE = 0.3
_ONE_WORD = 1.6


@dataclass(frozen=True)
class Query:
    """`counts` says in how many of the project's items each term occurs, and `weights` how much it tells.

    `names` holds its identifiers and paths. `language` is set for a prompt that is not in English.
    `askings` is how many earlier prompts said the same, nearly word for word.
    """

    text: str
    counts: Mapping[str, int]
    weights: Mapping[str, float]
    total: float
    names: frozenset[str]
    language: str | None = None
    askings: int = 0
    model: str | None = None
    vector: "Vector | None" = None

    def weight_in(self, terms: Set[str]) -> float:
        return sum(map(self.weights.__getitem__, self.weights.keys() & terms))

    def share_in(self, terms: Set[str]) -> float:
        return self.weight_in(terms) / (self.total or 1)

    def overlap(self, weight: float) -> float:
        """From 0 to 1. A long query is not expected to be covered whole, nor does one word cover a short one."""
        return weight / (weight + 1 + (self.total - weight) / 4)

    def rarest_in(self, terms: Set[str], most: int = 6) -> tuple[str, ...]:
        """As the question spells them, because a stem is not always a word."""
        shared = sorted(self.weights.keys() & terms, key=lambda term: (-self.weights[term], term))[:most]
        return tuple(self._spellings.get(term, term) for term in shared)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {found[0]: word for word in _WORD.findall(self.text) if len(found := terms(word)) == 1}


def rarity(term: str, count: int, size: int) -> float:
    """From 1, for a term in at most one item, toward 0. A small project cannot yet tell what is common."""
    known = size + 20
    rarity = math.log(1 + known / max(count, 1)) / math.log(1 + known) * (1 - max(0, count - 3) / (size + 5))
    return rarity * (_ROUTINE if term in EVERYDAY or term in STEERING or (len(term) < 3 and term.isdigit()) else 1)


def by_words(tx: Tx, text: str, language: str | None = None, askings: int = 0) -> Query:
    """The query without a vector. Its own earlier `askings` do not make its terms common."""
    wanted = list(dict.fromkeys(terms(text)))
    if language:
        wanted = [term for term in wanted if not says_nothing(term, language)]
    counts, size = index.frequencies(tx, wanted[:_MAX_TERMS]), index.size(tx)
    rarities = {term: rarity(term, count - askings, size - askings) for term, count in counts.items()}
    weights = dict.fromkeys(counts, 0.0)
    names: set[str] = set()
    for word in text.split():
        parts = [term for term in dict.fromkeys(terms(word)) if term in counts]
        # A path is one thing, however many terms it breaks into. A run of unspaced script is many.
        share = min(1, _ONE_WORD / (sum(map(rarities.__getitem__, parts)) or 1)) if word.isascii() else 1
        weights.update({term: max(weights[term], rarities[term] * share) for term in parts})
        if _NAME.search(word):
            names.update(parts[:1])
    return Query(text, counts, weights, sum(weights.values()), frozenset(names), language, askings)


def vector_of(asked: Query, embedder: Embedder) -> "Vector":
    """One vector, of the sentences that tell most. Embedding takes time by the word, so it is bounded."""
    text = asked.text
    if len(text) > _EMBEDDED:
        every = sentences(text) or [text]
        kept: set[str] = set()
        room = _EMBEDDED
        for sentence in sorted(every, key=lambda each: -asked.weight_in(set(terms(each)))):
            if len(sentence) <= room or not kept:
                kept.add(sentence)
                room -= len(sentence)
        text = " ".join(sentence for sentence in dict.fromkeys(every) if sentence in kept)[:_EMBEDDED]
    vector: Vector = embedder.embed([text])[0]
    return vector


def query(tx: Tx, text: str, embedder: Embedder | None) -> Query:
    """What someone searches for, by its terms and, with a model, by its meaning."""
    asked = by_words(tx, text)
    return replace(asked, model=embedder.name, vector=vector_of(asked, embedder)) if embedder else asked


def _sorted_lines(prompt: str) -> tuple[list[str], list[str]]:
    """What a person wrote, and the distinct lines of what they pasted."""
    read = prompt if len(prompt) <= 2 * _READ else f"{prompt[:_READ]}\n{prompt[-_READ:]}"
    written: list[str] = []
    pasted: dict[str, str] = {}
    fenced = False
    for line in filter(None, map(str.strip, read.splitlines())):
        if fences.is_fence(line):
            fenced = not fenced
        elif not fenced and is_prose(line):
            written.append(line)
        else:
            pasted.setdefault(_NUMBERS.sub("0", line[:200]), line[:200])
    return list(dict.fromkeys(written)), list(pasted.values())


def _start(text: str) -> str:
    return text if len(text) <= _VIEW else text[:_VIEW].rsplit(" ", 1)[0]


def views(prompt: str) -> list[str]:
    """At most three short texts that stand for a prompt: how it opens, how it ends, and the errors pasted in it.

    One vector of a long prompt would mean nothing in particular, and mostly its pasted log.
    """
    if len(prompt) <= _WHOLE:
        return [prompt]
    written, pasted = _sorted_lines(prompt)
    prose, errors = " ".join(written), [line for line in pasted if complains(line)]
    found = [prose] if len(prose) <= _WHOLE else [_start(prose), prose[-_VIEW:].split(" ", 1)[-1]]
    if errors:
        found.append(_start(" ".join(dict.fromkeys(errors[-1:] + errors[:3]))))
    return [view for view in found if view] or [_start(" ".join(pasted))]
