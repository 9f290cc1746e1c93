"""How sure recall is that a prompt needs an item: the item's signals, and the chance that they add up to."""

import heapq
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hardwon.model import Entry
from hardwon.recall.match import calibration
from hardwon.recall.match.conversation import Conversation
from hardwon.recall.match.query import Query
from hardwon.recall.match.relevance import Match
from hardwon.recall.weights import Gate, MatchSignals, Weights, chance
from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.text.english.bug_wording import FAILS
from hardwon.text.english.rituals import Ritual, started_by

_SUPPORTERS = 4
# Of a project with this many items, an unknown word is as likely new as foreign to it.
_HALF_KNOWN = 50
# Few items come closer to a prompt than this unless they also share its terms.
_HOPEFUL_COSINE = 0.65
_HOPEFUL_SUPPORT = 0.55
_MATERIAL = re.compile(r'(?:^|\s)@[\w~.-]*[./]|["`“]')


@dataclass(frozen=True, eq=False)
class Weighed:
    """An item's signals, and the `gate` that fits them. `bonus` is added to its log odds, for the feedback on it."""

    match: Match
    signals: MatchSignals
    gate: Gate
    bonus: float = 0

    @cached_property
    def odds(self) -> float:
        """The log odds that the item is related to the prompt."""
        return self.gate.related.odds(self.signals) + self.bonus

    @property
    def chance(self) -> float:
        return chance(self.odds)

    @cached_property
    def need(self) -> float:
        """The chance that the prompt needs it, if it is related."""
        return chance(self.gate.needed.odds(self.signals) + self.bonus)

    @property
    def is_related(self) -> bool:
        return self.chance >= self.gate.floor

    @property
    def earns_pointer(self) -> bool:
        """One doubt is allowed, but not two: the chances are multiplied."""
        return self.earns_note or (self.is_related and self.chance * self.need >= self.gate.pointer)

    @property
    def earns_note(self) -> bool:
        return self.is_related and self.need >= self.gate.note


@dataclass(frozen=True)
class Situation:
    """The `signals` that no item changes, and the `conversation` that the prompt is part of."""

    signals: MatchSignals
    conversation: Conversation


def situation_of(tx: Tx, asked: Query, conversation: Conversation) -> Situation:
    size = index.size(tx)
    unknown = {term for term, count in asked.counts.items() if not count}
    signals = MatchSignals(
        unknown=asked.share_in(unknown) * size / (size + _HALF_KNOWN),
        brief=1 / (1 + max(asked.total, 1)),
        follows=conversation.has_begun,
        supplies=not conversation.has_begun and bool(_MATERIAL.search(asked.text)),
        symptom=bool(FAILS.search(asked.text)),
        release=Ritual.RELEASE in started_by(asked.text),
    )
    return Situation(signals, conversation)


def _is_claim(match: Match) -> bool:
    return isinstance(match.item, Entry) and match.item.claim_class == "claim" and not match.item.facts


def _signals(match: Match, situation: Situation, meaning: float, support: float) -> MatchSignals:
    own = situation.signals._replace(meaning=meaning, terms=match.shared, support=support)
    if _is_claim(match):
        # A claim was put there to be recalled whenever its subject comes up, and it is said only once.
        return own._replace(news=match.shared, support=max(meaning, support), follows=0, supplies=0)
    return own._replace(news=match.shared_beyond(situation.conversation.terms))


def _is_hopeful(signals: MatchSignals, gate: Gate) -> bool:
    """Whether a close meaning could lift these signals to a pointer."""
    hoped = signals._replace(meaning=_HOPEFUL_COSINE, support=max(signals.support, _HOPEFUL_SUPPORT))
    return chance(gate.needed.odds(hoped)) >= gate.pointer


def brings_news(asked: Query, situation: Situation, gate: Gate) -> bool:
    """Whether enough of the prompt is new to its session that anything but a claim could be needed."""
    if not situation.conversation.has_begun:
        return True
    new = {term for term, count in asked.counts.items() if count} - situation.conversation.terms
    return _is_hopeful(situation.signals._replace(news=asked.overlap(asked.weight_in(new))), gate)


def may_speak(found: Sequence[Match], situation: Situation, gate: Gate) -> bool:
    """Whether it is worth embedding the prompt, going by what its terms found."""
    if not situation.conversation.has_begun:
        return True
    return any(_is_hopeful(_signals(match, situation, _HOPEFUL_COSINE, 0), gate) for match in found)


def weigh(tx: Tx, found: Sequence[Match], situation: Situation, weights: Weights) -> list[Weighed]:
    """The surest first."""
    excess = calibration.excess(tx)
    closest = heapq.nlargest(_SUPPORTERS, (cosine for match in found for cosine in match.cosines))
    support = calibration.corrected(statistics.fmean(closest or [0]), excess)
    weighed = []
    for match in found:
        if match.meaning is None:
            gate, signals = weights.by_terms, _signals(match, situation, 0, 0)
        else:
            meaning = calibration.corrected(match.meaning, excess)
            gate, signals = weights.gate, _signals(match, situation, meaning, support)
        weighed.append(Weighed(match, signals, gate))
    return sorted(weighed, key=lambda each: -each.odds)
