"""The signals that recall decides on, and their weights. `benchmarks/fit_recall.py` fits them and prints `FITTED`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class MatchSignals(NamedTuple):
    """Whether an item is worth speaking of. Each is between 0 and 1."""

    # The cosine of the item's closest passage, and how much of the prompt's rare terms the item holds.
    meaning: float = 0
    terms: float = 0
    # The same as `terms`, but only for those that the session has not yet talked about.
    news: float = 0
    # The mean cosine of the four closest passages of all items. A subject that the project knows is met often.
    support: float = 0
    # How much of the prompt is in words that the project has never used.
    unknown: float = 0
    # The prompt has few telling words, so it leaves much for the agent to know.
    brief: float = 0
    # The session has already begun, so the agent has read what it needs.
    follows: float = 0
    # The prompt opens the session and brings its own material: a file as @name, or text in quotes.
    supplies: float = 0
    # It reports that something fails.
    symptom: float = 0
    # It starts a release. That is done seldom, and in the same way as last time.
    release: float = 0


class QuoteSignals(NamedTuple):
    """Which sentences of the matching items hold the answer."""

    # The cosine of the quote's passage, and how much of the prompt's rare terms the quote holds.
    meaning: float = 0
    terms: float = 0
    # How much it holds of the other rare terms of the best passages. Those are often the answer's own words.
    echoes: float = 0
    # How well the best item of its session matches.
    session: float = 0
    # The logarithm of how many sessions ago it was said.
    age: float = 0
    # How late it comes among the matches of its session. Early attempts are often given up.
    last_word: float = 0
    # It was said on the branch that is checked out, other than the default one.
    branch: float = 0
    # How near it is to the start of its message, and to the end of the reply that ends its topic.
    early: float = 0
    closes: float = 0
    # It has words of cause, rule or summing up.
    concludes: float = 0
    # It names files, commands or identifiers.
    specific: float = 0
    # It is from an exchange in which a person briefly said how a thing must be done.
    taught: float = 0
    # It is a fact from research, which tells how things stood before the work.
    research: float = 0


def weighted(weights: Sequence[float], signals: Sequence[float]) -> float:
    return sum(weight * signal for weight, signal in zip(weights, signals, strict=True))


def chance(odds: float) -> float:
    """From log odds to a number between 0 and 1."""
    return 1 / (1 + math.exp(-odds))


@dataclass(frozen=True)
class Regression:
    """A logistic regression."""

    weights: MatchSignals
    bias: float

    def odds(self, signals: MatchSignals) -> float:
        """The log odds."""
        return self.bias + weighted(self.weights, signals)


@dataclass(frozen=True)
class Gate:
    """Two questions, and the chances that their answers must reach.

    Is the item `related` to the prompt? That must reach the `floor`. Is anything from the past `needed`? That earns
    a `note` from one chance on. Below it, the two chances multiplied may still earn a `pointer`.
    """

    related: Regression
    floor: float
    needed: Regression
    pointer: float
    note: float


@dataclass(frozen=True)
class Weights:
    """`by_terms` stands in for `gate` where there is no vector: with no model, or in a language that it cannot read."""

    gate: Gate
    by_terms: Gate
    quotes: QuoteSignals


FITTED = Weights(
    gate=Gate(
        related=Regression(weights=MatchSignals(meaning=6.41, terms=5.97, support=10.02, unknown=-7.88), bias=-7.01),
        floor=0.5,
        needed=Regression(
            weights=MatchSignals(
                meaning=3.41,
                news=3.97,
                support=2.09,
                brief=4.48,
                follows=-2.18,
                supplies=-2.15,
                symptom=0.62,
                release=3.7,
            ),
            bias=-3.84,
        ),
        pointer=0.43,
        note=0.66,
    ),
    by_terms=Gate(
        related=Regression(weights=MatchSignals(terms=14.28, unknown=-6.84), bias=-5.32),
        floor=0.76,
        needed=Regression(
            weights=MatchSignals(news=4.95, brief=3.76, follows=-1.87, supplies=-1.8, symptom=1.08, release=3.93),
            bias=-1.87,
        ),
        pointer=0.31,
        note=0.57,
    ),
    quotes=QuoteSignals(
        meaning=2.52,
        terms=1.87,
        echoes=2.0,
        session=2.11,
        age=-0.34,
        last_word=0.96,
        branch=0.96,
        early=0.74,
        closes=0.86,
        concludes=0.49,
        specific=0.67,
        taught=0.7,
        research=-1.3,
    ),
)
