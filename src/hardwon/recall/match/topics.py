"""Topics: a prompt resembles the start of a past conversation, and the answer is wherever that subject ended."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import TYPE_CHECKING

from hardwon.model import Excerpt, Ref
from hardwon.recall.items import ref_of, said_at
from hardwon.recall.match.relevance import Match, matches
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import neighbours
from hardwon.text.english.sentence_kinds import EVERYDAY, MOVES_ON, PROPOSES, RESPONDS

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

_BEFORE = 4
_AFTER = 14
# How close to the subject an exchange must be: after a digression, right after the topic, and as a response to it.
_ON_SUBJECT = 0.45
_GOES_ON = 0.34
_AS_RESPONSE = 0.2
# A reply this short that says what the agent would do has not done it yet: the next word is the verdict on it.
_OFFHAND = 500


@dataclass(frozen=True)
class Subject:
    """What a prompt and the passage that it matched are both about."""

    vector: "Vector | None"
    terms: frozenset[str]

    def closeness(self, vectors: "Vector | None", terms: frozenset[str]) -> float:
        if self.vector is not None and vectors is not None and len(vectors):
            return float((vectors @ self.vector).max())
        terms -= EVERYDAY
        return min(1, 2.5 * len(self.terms & terms) / math.sqrt(len(self.terms) * len(terms) or 1))


@dataclass(frozen=True)
class Topic:
    """The exchanges of one session that are about one subject, in order; or an entry or a commit by itself."""

    seed: Match
    members: tuple[Match, ...]
    subject: Subject

    @property
    def time(self) -> datetime:
        return said_at(self.members[-1].item)

    @property
    def verdicts(self) -> dict[Ref, Ref]:
        """For each exchange in which the agent asked or proposed something, the one in which the person answered."""
        return {
            ref_of(previous): ref_of(each)
            for previous, each in pairwise(member.item for member in self.members)
            if isinstance(previous, Excerpt) and isinstance(each, Excerpt) and _is_verdict(each, previous)
        }


def subject_of(seed: Match) -> Subject:
    best = seed.passages[seed.best_passage].terms if seed.passages else frozenset()
    terms = (best | (seed.terms & seed.asked.weights.keys())) - EVERYDAY
    vectors = seed.passage_vectors
    if vectors is None or seed.asked.vector is None:
        return Subject(None, terms)
    blend = seed.asked.vector + vectors[seed.best_passage] + vectors.mean(axis=0)
    return Subject(blend / math.sqrt(blend @ blend), terms)


def _responds(exchange: Excerpt, previous: Excerpt) -> bool:
    if not exchange.said or not previous.reply:
        return True
    return "?" in previous.reply[-200:] or bool(RESPONDS.match(exchange.said))


def _is_verdict(exchange: Excerpt, previous: Excerpt) -> bool:
    """Whether the person answers what the agent has just asked or proposed. Without it, a wrong turn would stand."""
    is_offhand = 0 < len(previous.reply) < _OFFHAND and len(exchange.said) < _OFFHAND
    if exchange.position != previous.position + 1 or not is_offhand or MOVES_ON.match(exchange.said):
        return False
    return bool(PROPOSES.search(previous.reply)) or _responds(exchange, previous)


def _span(window: Sequence[Excerpt], seed: int, closeness: Sequence[float]) -> range:
    """From the first exchange that leads up to the seed, to the last that returns to its subject.

    The end is drawn out through mere responses, because "no, six" settles a matter without naming it.
    """
    first, last = seed, max(at for at in range(seed, len(window)) if at == seed or closeness[at] >= _ON_SUBJECT)
    while first and closeness[first - 1] >= _ON_SUBJECT:
        first -= 1
    while last + 1 < len(window):
        least = _AS_RESPONSE if _responds(window[last + 1], window[last]) else _GOES_ON
        judged = closeness[last] >= _AS_RESPONSE and _is_verdict(window[last + 1], window[last])
        if closeness[last + 1] < least and not judged:
            break
        last += 1
    return range(first, last + 1)


def topic_of(tx: Tx, seed: Match, others: Iterable[Match] = ()) -> Topic:
    """`others` are further good matches; those of the seed's session join its topic wherever they are."""
    subject, item = subject_of(seed), seed.item
    if not isinstance(item, Excerpt) or len(window := neighbours.around(tx, item, _BEFORE, _AFTER)) < 2:
        return Topic(seed, (seed,), subject)
    around = matches(tx, seed.asked, window)
    closeness = [subject.closeness(each.vectors, each.terms) for each in around]
    span = _span(window, next(at for at, each in enumerate(window) if each.id == item.id), closeness)
    members = {
        each.item.position: each
        for each in (*others, seed)
        if isinstance(each.item, Excerpt) and each.item.session_id == item.session_id
    }
    for at in span:
        judged = at > span.start and closeness[at - 1] >= _AS_RESPONSE and _is_verdict(window[at], window[at - 1])
        if (judged or closeness[at] >= _AS_RESPONSE) and window[at].position not in members:
            members[window[at].position] = around[at]
    return Topic(seed, tuple(members[position] for position in sorted(members)), subject)
