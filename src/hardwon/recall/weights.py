"""The signals that recall decides on, and their weights. `benchmarks/fit_recall.py` fits them and prints `FITTED`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class MatchSignals(NamedTuple):
    """Whether an item is worth speaking of. Each is between 0 and 1."""

    # The cosine of the item's closest passage.
    meaning: float = 0
    # The mean cosine of the four closest passages of all items: a subject that the project knows is met often.
    support: float = 0
    # How much of the prompt's rare terms the item holds.
    terms: float = 0
    # How much of the prompt is in words that the project has never used.
    unknown: float = 0
    # The session has already begun, so the agent has read what it needs.
    follows: float = 0
    # How much of the prompt the session has already talked about.
    familiar: float = 0
    # The prompt attaches its own material, as @file.
    attaches: float = 0


class QuoteSignals(NamedTuple):
    """Which sentences of the matching items hold the answer."""

    # The cosine of the quote's passage with the prompt, and with the passages that match the prompt best.
    meaning: float = 0
    consensus: float = 0
    # The weight of the prompt's terms that the quote holds and that are new to the conversation.
    new_terms: float = 0
    # How well the best item of the quote's session matches.
    session: float = 0
    # 1 for the latest session, 1/2 for the one before, and so on.
    recent: float = 0
    # It was said on the branch that is checked out, other than the default one.
    branch: float = 0
    # How near it is to the end of the reply that ends its topic.
    closes: float = 0
    # It has words of cause, rule or summing up.
    concludes: float = 0
    # It names files, commands or identifiers.
    specific: float = 0
    # Its length, up to that of a full quote.
    full: float = 0
    # How much of it is items of a list.
    listed: float = 0
    # The logarithm of its item's length: any one sentence of a plan or a report says little.
    buried: float = 0
    # It is the request that began its topic, which resembles the prompt and does not answer it.
    request: float = 0


def weighted(weights: Sequence[float], signals: Sequence[float]) -> float:
    return sum(weight * signal for weight, signal in zip(weights, signals, strict=True))


def chance(odds: float) -> float:
    """From log odds to a number between 0 and 1."""
    return 1 / (1 + math.exp(-odds))


@dataclass(frozen=True)
class Gate:
    """A logistic regression. An item earns a `pointer` from one chance on, and a `note` from a higher one."""

    weights: MatchSignals
    bias: float
    pointer: float
    note: float

    def odds(self, signals: MatchSignals) -> float:
        return self.bias + weighted(self.weights, signals)


@dataclass(frozen=True)
class Weights:
    """`by_terms` stands in for `gate` where there is no vector: with no model, or in a language that it cannot read."""

    gate: Gate
    by_terms: Gate
    quotes: QuoteSignals


FITTED = Weights(
    gate=Gate(MatchSignals(meaning=6, support=4, terms=6.4, follows=-1.5, familiar=-2, attaches=-2), -7.2, 0.42, 0.66),
    by_terms=Gate(MatchSignals(terms=9, follows=-1.5, familiar=-2, attaches=-2), -4.2, 0.42, 0.66),
    quotes=QuoteSignals(3, 1.5, 2, 3, 1.5, 0.8, 1, 0.8, 1, 1.5, -0.6, -0.35, -1.5),
)
