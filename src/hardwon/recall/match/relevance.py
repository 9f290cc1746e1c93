"""Finding the items that resemble a prompt, in meaning or in telling terms."""

import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from hardwon.model import Excerpt, Ref
from hardwon.recall.items import Item, distinct_terms, load, ref_of, terms_of
from hardwon.recall.match.query import Query, by_words
from hardwon.recall.passages import Passage, passages_of, said_passages
from hardwon.store import index
from hardwon.store.engine.database import Tx

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

_EACH_LIST = 8
_MOST_ASKINGS = 32
_POSTINGS = 1200
# A text of more distinct terms than this holds some of any prompt's, scattered about.
_FOCUSED = 200
_SAME_WORDS = 0.7


@dataclass(frozen=True, eq=False)
class Match:
    """An item against one query. `vectors` has a row for each of its passages, once they have been embedded."""

    item: Item
    asked: Query
    terms: frozenset[str]
    vectors: "Vector | None" = None

    @cached_property
    def ref(self) -> Ref:
        return ref_of(self.item)

    @cached_property
    def passages(self) -> tuple[Passage, ...]:
        return passages_of(self.item)

    @cached_property
    def repeats_prompt(self) -> bool:
        """Whether the person said the same thing then, nearly word for word. Only the reply can add anything."""
        if not isinstance(self.item, Excerpt) or self.item.kind != "exchange":
            return False
        asked = distinct_terms(self.asked.text)
        # Most items lack too many of the prompt's terms, and what was said in them need not be read.
        if len(self.terms & asked) <= _SAME_WORDS * len(asked):
            return False
        said = distinct_terms(self.item.said)
        return len(said & asked) > _SAME_WORDS * len(said | asked)

    @property
    def is_routine(self) -> bool:
        """Whether it is one of several askings of this prompt. That they resemble it says nothing."""
        return self.asked.askings > 1 and self.repeats_prompt

    @cached_property
    def cosines(self) -> list[float]:
        """One for each passage; none without vectors."""
        if self.vectors is None or self.asked.vector is None:
            return []
        cosines = self.vectors @ self.asked.vector
        if self.is_routine:
            cosines[: len(said_passages(self.item))] = 0
        return list(cosines.tolist())

    @cached_property
    def meaning(self) -> float | None:
        return max(self.cosines, default=None)

    @cached_property
    def shared(self) -> float:
        """From 0 to 1: how much of the query's telling terms the item holds."""
        return self._shared_of(self.asked.weights.keys())

    def shared_beyond(self, known: frozenset[str]) -> float:
        """The same, but a term that is `known` counts as one that the item lacks."""
        return self._shared_of(self.asked.weights.keys() - known) if known else self.shared

    def _shared_of(self, new: Set[str]) -> float:
        asked, item = self.asked, self.item
        weight = asked.weight_in(new & self.terms)
        if isinstance(item, Excerpt) and item.kind == "exchange" and (self.is_routine or asked.language):
            answered = asked.weight_in(new & distinct_terms(item.reply))
            # We cannot list the stock phrases of requests in every language, but replies do not repeat them.
            weight = answered if self.is_routine else (weight + answered) / 2
        return asked.overlap(weight * min(1, math.sqrt(_FOCUSED / max(len(self.terms), 1))))

    @property
    def likeness(self) -> float:
        """Meaning and terms, added up. Without a vector, the terms stand for both."""
        return self.shared + (self.shared if self.meaning is None else self.meaning)

    @cached_property
    def passage_vectors(self) -> "Vector | None":
        """The vectors, unless they were made from other text: a checkout may word an entry in its own way."""
        if self.vectors is None or len(self.vectors) != len(self.passages):
            return None
        return self.vectors

    @cached_property
    def passage_likenesses(self) -> list[float]:
        shared = [self.asked.overlap(self.asked.weight_in(passage.terms)) for passage in self.passages]
        if self.passage_vectors is None or not self.cosines:
            return shared
        return [cosine + each / 2 for cosine, each in zip(self.cosines, shared, strict=True)]

    @property
    def best_passage(self) -> int:
        return max(range(len(self.passages)), key=self.passage_likenesses.__getitem__, default=0)


def _vectors_of(tx: Tx, asked: Query, refs: Iterable[Ref]) -> Mapping[Ref, "Vector"]:
    if asked.model is None:
        return {}
    from hardwon.store.index import vectors

    return vectors.of_items(tx, asked.model, refs)


def matches(tx: Tx, asked: Query, items: Iterable[Item]) -> list[Match]:
    by_ref = {ref_of(item): item for item in items}
    terms, vectors = terms_of(tx, by_ref.values()), _vectors_of(tx, asked, by_ref)
    return [Match(item, asked, terms[ref], vectors.get(ref)) for ref, item in by_ref.items()]


def nearest(
    tx: Tx, asked: Query, vector: "Vector | None", only: index.Filter, limit: int, least: float = 0.1
) -> list[index.Hit]:
    if asked.model is None or vector is None:
        return []
    from hardwon.store.index import vectors

    return vectors.nearest(tx, asked.model, vector, only, limit, least)


def _sharing_terms(tx: Tx, asked: Query, only: index.Filter, limit: int) -> list[Match]:
    hits = index.matching(tx, asked.counts, only, limit, _POSTINGS)
    items = load(tx, (hit.ref for hit in hits))
    return matches(tx, asked, (items[hit.ref] for hit in hits if hit.ref in items))


def by_terms(tx: Tx, asked: Query, only: index.Filter) -> tuple[Query, list[Match]]:
    """The query, and the items that share most terms with it. This needs no vector.

    Earlier askings of the same prompt would fill the list, so it is lengthened by their number.
    """
    found = _sharing_terms(tx, asked, only, _EACH_LIST)
    if sum(each.repeats_prompt for each in found) < 2:
        return asked, found
    found = _sharing_terms(tx, asked, only, _EACH_LIST + _MOST_ASKINGS)
    asked = by_words(tx, asked.text, asked.language, askings=sum(each.repeats_prompt for each in found))
    return asked, [Match(each.item, asked, each.terms) for each in found[: _EACH_LIST + asked.askings]]


def with_meaning(tx: Tx, asked: Query, only: index.Filter, found: Iterable[Match]) -> list[Match]:
    """What was found by its terms, and the items that are closest in meaning, all with their vectors."""
    known = {each.ref: each for each in found}
    close = nearest(tx, asked, asked.vector, only, _EACH_LIST + asked.askings)
    others = load(tx, (hit.ref for hit in close if hit.ref not in known))
    terms, vectors = terms_of(tx, others.values()), _vectors_of(tx, asked, [*known, *others])
    return [
        *(Match(each.item, asked, each.terms, vectors.get(ref)) for ref, each in known.items()),
        *(Match(item, asked, terms[ref], vectors.get(ref)) for ref, item in others.items()),
    ]
