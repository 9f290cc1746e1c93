"""How well each item matches a prompt, on raw signals: closeness in meaning, and telling terms in common."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING

from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.items import Item, load, ref_of, said_at
from hardwon.recall.match.query import Query
from hardwon.recall.passages import Passage, passages_of
from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import neighbours
from hardwon.text.english.sentence_kinds import EVERYDAY, STEERING
from hardwon.text.tokens import terms

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

# What each signal adds to a cosine. docs/recall.md has the measurements.
PASSAGE_TERMS = 0.3
TOPIC_TERMS = 0.33
MANY_TERMS = 0.17
NAMED = 0.1
NAMED_IN_BRIEF = 0.09
FOREIGN = 0.15
VOUCHED = 0.06
ONLY_ASKED = 0.07
SCATTERED = 0.25
BEST_SENTENCE = 0.5

_PLENTY = 5
_FOCUSED = 200
# From where each begins to count to where it counts in full: a weight of terms, a number of them, and a share.
_LONG_PROMPT = 8, 16
_LONG_ITEM = 100, 250
_IN_ONE_PLACE = 0.12, 0.3
_EACH_LIST = 8
_POSTINGS = 1200
_WITH_NEIGHBOURS = 4
_NEIGHBOURS = 2
_SAME_WORDS = 0.7
_MOST_REPEATS = 2
_MOST_LOOK_UPS = 4


@dataclass(frozen=True)
class Match:
    """An item against one question. `scores` has a number for each passage, and `context` is for the whole."""

    item: Item
    asked: Query
    passages: tuple[Passage, ...]
    vectors: "Vector | None"
    scores: Sequence[float]
    context: float
    meaning: float | None
    terms: frozenset[str]

    @property
    def ref(self) -> Ref:
        return ref_of(self.item)

    @property
    def score(self) -> float:
        return max(self.scores, default=0) + self.context

    @property
    def is_research(self) -> bool:
        return isinstance(self.item, Entry) and bool(self.item.facts)

    @property
    def repeats_prompt(self) -> bool:
        """Whether the person said the same thing then, nearly word for word."""
        if not isinstance(self.item, Excerpt) or self.item.kind != "exchange":
            return False
        said, asked = _distinct_terms(self.item.said), self.asked.weights.keys()
        return len(said & asked) > _SAME_WORDS * len(said | asked)

    @property
    def best(self) -> int:
        return max(range(len(self.scores)), key=self.scores.__getitem__, default=0)


@lru_cache(maxsize=1024)
def _distinct_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def terms_of(item: Item) -> frozenset[str]:
    return _distinct_terms(index.text_of(item))


def overlap(asked: Query, weight: float) -> float:
    """From 0 to 1. A long question is not expected to be covered whole, nor does one word cover a short one."""
    return weight / (weight + 1 + 0.25 * (asked.total - weight))


def _beyond_chance(asked: Query, held: frozenset[str]) -> float:
    """A long enough text holds any prompt's words, scattered about."""
    return asked.weight_in(held) * min(1, math.sqrt(_FOCUSED / max(len(held), 1)))


def _context(asked: Query, held: frozenset[str]) -> float:
    """Words that the project has never used count against a match: the prompt is about something else."""
    foreign = sum(weight for term, weight in asked.weights.items() if not asked.counts[term]) / (asked.total or 1)
    named = max((rarity for name, rarity in asked.names.items() if name in held), default=0)
    shared = _beyond_chance(asked, held)
    in_common = TOPIC_TERMS * overlap(asked, shared) + MANY_TERMS * min(1, shared / _PLENTY)
    # A long text mentions many identifiers in passing. A brief one is about the one that it names.
    about = named**2 * (1 - _ramp(len(held), *_LONG_ITEM))
    return in_common + NAMED * named + NAMED_IN_BRIEF * about - FOREIGN * foreign


def _by_chance(asked: Query, held: frozenset[str], best: Passage) -> float:
    """A long prompt and a long text of one project have many words in common. A real match has them in one place."""
    lengths = _ramp(asked.total, *_LONG_PROMPT) * _ramp(len(held), *_LONG_ITEM)
    return SCATTERED * lengths * (1 - _ramp(asked.share_in(best.terms), *_IN_ONE_PLACE))


def _ramp(value: float, low: float, high: float) -> float:
    return min(1, max(0, (value - low) / (high - low)))


def _prior(item: Item, best: Passage | None) -> float:
    """Requests resemble each other in form alone, while a claim was put there in order to be recalled."""
    if isinstance(item, Excerpt):
        return -ONLY_ASKED * (
            item.kind == "exchange" and best is not None and best.part == "said" and item.said[0] != ">"
        )
    return VOUCHED * (item.claim_class == "claim")


def _cosines(vectors: "Vector", whole: "Vector", sentences: "Vector | None") -> list[float]:
    cosines = vectors @ whole
    if sentences is not None:
        cosines += BEST_SENTENCE * ((vectors @ sentences.T).max(axis=1) - cosines)
    return list(cosines.tolist())


def match(item: Item, asked: Query, vectors: "Vector | None") -> Match:
    passages, held = passages_of(item), terms_of(item)
    whole = _beyond_chance(asked, held)
    shared = [overlap(asked, 0.7 * asked.weight_in(passage.terms) + 0.3 * whole) for passage in passages]
    if vectors is None or asked.vector is None or len(vectors) != len(passages) or not passages:
        # With no vector, the terms must also stand for the meaning, and it takes more of them to be as sure.
        vectors, meaning = None, None
        cosines = [each * min(1, 0.35 + asked.share_in(p.terms)) for each, p in zip(shared, passages, strict=True)]
    else:
        meaning = max(cosines := _cosines(vectors, asked.vector, asked.sentences))
    scores = [cosine + PASSAGE_TERMS * each for cosine, each in zip(cosines, shared, strict=True)]
    best = passages[scores.index(max(scores))] if scores else None
    prior = _prior(item, best) - (_by_chance(asked, held, best) if best else 0)
    return Match(item, asked, passages, vectors, scores, _context(asked, held) + prior, meaning, held)


def vectors_of(tx: Tx, asked: Query, refs: Iterable[Ref]) -> Mapping[Ref, "Vector"]:
    if asked.model is None:
        return {}
    from hardwon.store.index import vectors

    return vectors.of_items(tx, asked.model, refs)


def matches(tx: Tx, asked: Query, items: Iterable[Item]) -> list[Match]:
    by_ref = {ref_of(item): item for item in items}
    stored = vectors_of(tx, asked, by_ref)
    return [match(item, asked, stored.get(ref)) for ref, item in by_ref.items()]


def _with_neighbours(tx: Tx, found: Match) -> Match:
    """A subject is spread over several exchanges, and the prompt's words with it."""
    if not isinstance(found.item, Excerpt):
        return found
    held = found.terms.union(*map(terms_of, neighbours.around(tx, found.item, _NEIGHBOURS, _NEIGHBOURS)))
    return replace(
        found, context=found.context + max(0, _context(found.asked, held) - _context(found.asked, found.terms))
    )


def nearest(
    tx: Tx, asked: Query, vector: "Vector | None", only: index.Filter, limit: int, least: float = 0.1
) -> list[index.Hit]:
    if asked.model is None or vector is None:
        return []
    from hardwon.store.index import vectors

    return vectors.nearest(tx, asked.model, vector, only, limit, least)


def _looked_up(tx: Tx, asked: Query, only: index.Filter, passed_over: Set[Ref] = frozenset()) -> list[Match]:
    def first(most: int, look_up: Callable[[int], list[index.Hit]]) -> list[index.Hit]:
        return [hit for hit in look_up(most + len(passed_over)) if hit.ref not in passed_over][:most]

    by_words = first(_EACH_LIST, lambda most: index.matching(tx, asked.counts, only, most, _POSTINGS))
    by_meaning = first(_EACH_LIST, partial(nearest, tx, asked, asked.vector, only))
    if asked.sentences is not None and len(asked.sentences) > 1:
        for row in asked.sentences[:2]:
            by_meaning += first(_EACH_LIST // 2, partial(nearest, tx, asked, row, only))
    # Beside a clear leader, the tail of a list is not worth reading from the store.
    hits = [hit for at, hit in enumerate(by_words) if at < 4 or hit.score > 0.5 * by_words[0].score]
    hits += (hit for at, hit in enumerate(by_meaning) if at < 4 or hit.score > min(0.5, by_meaning[0].score - 0.25))
    return matches(tx, asked, load(tx, {hit.ref for hit in hits}).values())


def _is_answered(tx: Tx, found: Match) -> bool:
    said = neighbours.around(tx, found.item, 0, _NEIGHBOURS) if isinstance(found.item, Excerpt) else []
    return len(frozenset[str]().union(*map(terms_of, said)) - found.asked.weights.keys() - EVERYDAY - STEERING) > 1


def candidates(tx: Tx, asked: Query, only: index.Filter) -> list[Match]:
    """The items likeliest to matter, best first.

    Each time that a prompt was asked before is a perfect match for it, so the lists are read on past those. Only
    the latest few that got an answer are kept.
    """
    repeats: dict[Ref, Match] = {}
    for _ in range(_MOST_LOOK_UPS):
        found = _looked_up(tx, asked, only, repeats.keys())
        again = {each.ref: each for each in found if each.repeats_prompt}
        repeats |= again
        if len(again) < 2:
            break
    latest = sorted(repeats.values(), key=lambda each: said_at(each.item), reverse=True)
    found = [each for each in found if each.ref not in repeats]
    found += islice((each for each in latest if _is_answered(tx, each)), _MOST_REPEATS)
    found.sort(key=lambda each: -each.score)
    found[:_WITH_NEIGHBOURS] = [_with_neighbours(tx, each) for each in found[:_WITH_NEIGHBOURS]]
    return sorted(found, key=lambda each: -each.score)
