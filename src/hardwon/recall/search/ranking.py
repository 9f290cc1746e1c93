"""Search within one project: keywords and vectors, fused by rank, then weighted."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache

from hardwon.checkout.repository import Checkout
from hardwon.model import Entry, Ref
from hardwon.recall.eligibility import Vetted, vet
from hardwon.recall.items import Item, load, ref_of, said_at
from hardwon.recall.match.query import Query
from hardwon.recall.match.relevance import nearest
from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import timeline

FUSION_K = 20
EXACT = 2.0
# Neighbouring ranks differ by about 5%, so these settle near ties and never bury a clearly better match.
STANDING = {"claim": 1.0, "evidence": 0.95, "excerpt": 0.9}
RECENCY = 0.08
_EARLIER_RUN = 0.5
_HALF_LIFE_DAYS = 60
# Unrelated texts lie around 0.05. This only keeps a query for nothing from returning something.
_LEAST_COSINE = 0.15
# Text that holds a query word for word may still lack a few of its terms, where a longer name runs on past its ends.
_TERMS_AT_THE_ENDS = 4


@dataclass(frozen=True)
class Ranked:
    """`strength` is how well it matches on raw signals, which, unlike `score`, compares across searches."""

    vetted: Vetted
    score: float
    strength: float
    explanation: str

    @property
    def ref(self) -> Ref:
        return ref_of(self.vetted.item)


@dataclass(frozen=True)
class Ranking:
    served: list[Ranked]
    withheld: list[Vetted]


def _is_in_a_word(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _words_of(query: str) -> list[str]:
    return query.strip().strip("\"'`").casefold().split()


@lru_cache(maxsize=8)
def _exact_text(query: str) -> re.Pattern[str] | None:
    words = _words_of(query)
    if not words:
        return None
    # "cat" is not in "category"; but a script without spaces has no word boundaries to ask for.
    before = r"(?<![a-z0-9])" if _is_in_a_word(words[0][0]) else ""
    after = r"(?![a-z0-9])" if _is_in_a_word(words[-1][-1]) else ""
    return re.compile(before + r"\s+".join(map(re.escape, words)) + after)


def _standing(item: Item) -> float:
    return STANDING.get(item.claim_class, STANDING["excerpt"]) if isinstance(item, Entry) else STANDING["excerpt"]


def _recency(item: Item, now: datetime) -> float:
    then = item.last_relevant_at if isinstance(item, Entry) else item.time
    days = 0 if isinstance(item, Entry) and item.pinned else max((now - then).days, 0)
    return 1 - RECENCY * (1 - math.pow(0.5, days / _HALF_LIFE_DAYS))


def _places(hits: list[index.Hit]) -> dict[Ref, int]:
    """Equal scores share a place, or an accident of order would outweigh recency and feedback."""
    first: dict[float, int] = {}
    return {hit.ref: first.setdefault(round(hit.score, 6), place) for place, hit in enumerate(hits, 1)}


def _is_exact(item: Item, its_terms: frozenset[str], asked: Query) -> bool:
    exact = _exact_text(asked.text)
    # Nearly every item lacks most of a sentence's terms, which is quicker to see.
    if exact is None or len(asked.weights.keys() - its_terms) > _TERMS_AT_THE_ENDS:
        return False
    text = index.text_of(item).casefold()
    return all(word in text for word in _words_of(asked.text)) and bool(exact.search(text))


def _ranked(
    vetted: Vetted,
    its_terms: frozenset[str],
    asked: Query,
    places: Mapping[str, int],
    cosine: float | None,
    now: datetime,
) -> Ranked:
    is_exact = _is_exact(vetted.item, its_terms, asked)
    weights = {"exact text": EXACT if is_exact else 1.0, "standing": _standing(vetted.item)}
    weights |= {"recency": _recency(vetted.item, now), "feedback": vetted.feedback} | vetted.weights
    fused = sum((FUSION_K + 1) / (FUSION_K + place) for place in places.values()) / 2
    details = {"keywords": ", ".join(asked.rarest_in(its_terms)), "meaning": f"cosine {cosine or 0:.2f}"}
    reasons = [f"#{place} by {name} ({details[name]})" for name, place in places.items()]
    reasons += [f"{name} x{weight:.2f}" for name, weight in weights.items() if abs(weight - 1) >= 0.005]
    strength = (cosine or 0) + 0.5 * asked.share_in(its_terms) + 0.25 * is_exact
    return Ranked(vetted, fused * math.prod(weights.values()), strength, "; ".join(reasons))


def _newer_side_first(served: list[Ranked]) -> list[Ranked]:
    """Entries in conflict stand together, in the better one's place."""
    by_ref = {each.ref: each for each in served}
    ordered: dict[Ref, Ranked] = {}
    for each in served:
        others = [by_ref[ref] for other in each.vetted.conflicting if (ref := Ref("entry", other)) in by_ref]
        for member in sorted([each, *others], key=lambda member: said_at(member.vetted.item), reverse=True):
            ordered.setdefault(member.ref, replace(member, score=each.score))
    return list(ordered.values())


def _rank(tx: Tx, checkout: Checkout | None, asked: Query, only: index.Filter, wanted: int) -> Ranking:
    # In steps, so that the first pages of one search are all cut from the same ranking.
    depth = 50 * math.ceil(wanted / 50)
    while True:
        by_words = index.matching(tx, asked.counts, only, depth)
        by_meaning = nearest(tx, asked, asked.vector, only, depth, _LEAST_COSINE)
        lists, cosines = {"keywords": _places(by_words), "meaning": _places(by_meaning)}, dict(by_meaning)
        vetted = vet(tx, checkout, load(tx, lists["keywords"] | lists["meaning"]).values())
        kept = {ref: each for ref, each in vetted.items() if not each.withheld or "retired" in only.standings}
        if len(kept) >= wanted or max(len(by_words), len(by_meaning)) < depth or depth > 20 * max(wanted, 50):
            break
        depth *= 4
    terms, served = index.which_terms(tx, kept, asked.weights), []
    for ref, each in kept.items():
        places = {name: by[ref] for name, by in lists.items() if ref in by}
        served.append(_ranked(each, terms.get(ref, frozenset()), asked, places, cosines.get(ref), tx.now))
    return Ranking(served, [each for ref, each in vetted.items() if ref not in kept])


def _as_earlier_run(each: Ranked) -> Ranked:
    explanation = f"{each.explanation}; an earlier run of a job x{_EARLIER_RUN:.2f}"
    return replace(each, score=each.score * _EARLIER_RUN, explanation=explanation)


def rank(tx: Tx, checkout: Checkout | None, asked: Query, only: index.Filter, wanted: int) -> Ranking:
    """At least `wanted` items, if there are that many, best first.

    A job's earlier runs are ranked apart and count for less, so that they do not bury what a person said.
    """
    runs = timeline.of(tx).earlier_runs
    ranking = _rank(tx, checkout, asked, replace(only, outside_sessions=(*only.outside_sessions, *runs)), wanted)
    served = {each.ref: each for each in ranking.served}
    if runs:
        for each in _rank(tx, checkout, asked, only, wanted).served:
            served.setdefault(each.ref, _as_earlier_run(each))
    ordered = sorted(served.values(), key=lambda each: (each.score, said_at(each.vetted.item)), reverse=True)
    return Ranking(_newer_side_first(ordered), ranking.withheld)
