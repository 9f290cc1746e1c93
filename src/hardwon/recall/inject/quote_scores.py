"""Which quotes hold the answer. Matching the prompt is not enough: that favours restating the problem."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from hardwon.model import Entry, Excerpt
from hardwon.recall.inject.quotes import FULL, Quote, quotes_of, sentences_of
from hardwon.recall.inject.request import Occasion
from hardwon.recall.inject.sources import Source, Sources
from hardwon.recall.items import Item, said_at
from hardwon.recall.match.conversation import Conversation
from hardwon.recall.weights import QuoteSignals, weighted
from hardwon.store.sessions import timeline
from hardwon.text.english import sentence_kinds

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

_CONSENSUS_OF = 6
# The characters over which nearness to the end of a reply fades.
_ENDING = 800
_PLENTY_OF_TERMS = 3
_PLENTY_OF_CUES = 2
_PLENTY_OF_NAMES = 3


@dataclass(frozen=True, eq=False)
class Scored:
    source: Source
    quote: Quote
    signals: QuoteSignals
    score: float


@lru_cache(maxsize=256)
def _by_wording(item: Item) -> tuple[QuoteSignals, ...]:
    """For each of the item's quotes, the signals that no prompt changes."""
    sentences = sentences_of(item)
    remaining = [0] * (len(sentences) + 1)
    for at in reversed(range(len(sentences))):
        remaining[at] = remaining[at + 1] + len(sentences[at].piece.text)
    cues = [len(sentence_kinds.CONCLUDES.findall(sentence.piece.text)) for sentence in sentences]
    found = []
    for quote in quotes_of(item):
        names = sum(sentence.piece.text.count("`") for sentence in quote.sentences) / 2
        listed = sum(len(sentence.piece.text) for sentence in quote.sentences if sentence.piece.kind == "item")
        is_reply = quote.first.part == "reply"
        found.append(
            QuoteSignals(
                closes=math.exp(-remaining[quote.span.stop] / _ENDING) if is_reply else 0,
                concludes=min(1, sum(cues[quote.span.start : quote.span.stop]) / _PLENTY_OF_CUES),
                specific=min(1, names / _PLENTY_OF_NAMES),
                full=min(1, quote.length / FULL),
                listed=listed / quote.length,
                buried=math.log1p(remaining[0] / FULL),
                request=quote.first.part == "said" and isinstance(item, Excerpt) and item.kind == "exchange",
            )
        )
    return tuple(found)


def _consensus(sources: Sequence[Source]) -> "Vector | None":
    """What the passages that match best have in common, which is often the answer's own wording."""
    rows = [
        (likeness + source.match.shared / 2, vectors[at])
        for source in sources
        if (vectors := source.match.passage_vectors) is not None
        for at, likeness in enumerate(source.match.passage_likenesses)
    ]
    best = [row for _, row in heapq.nlargest(_CONSENSUS_OF, rows, key=lambda pair: pair[0])]
    if not best:
        return None
    blend = sum(best[1:], best[0])
    unit: Vector = blend / math.sqrt(blend @ blend)
    return unit


def _session_of(item: Item) -> str:
    return item.session_id or item.label


def _branch_of(item: Item) -> str | None:
    if isinstance(item, Entry):
        return item.sources[-1].branch if item.sources else None
    return item.branch


def _mean_over(quote: Quote, by_passage: Sequence[float]) -> float:
    if not by_passage:
        return 0
    return sum(by_passage[each.passage] * len(each.piece.text) for each in quote.sentences) / quote.length


def _adds_nothing(source: Source, quote: Quote) -> bool:
    """Whether it only says the prompt again, or is a fact that no longer holds."""
    if quote.first.fact in source.vetted.lost_facts or (quote.first.part == "said" and source.match.repeats_prompt):
        return True
    # A finding's title heads its note.
    if quote.first.part == "content" and isinstance(source.vetted.item, Entry) and source.vetted.item.facts:
        return True
    return not quote.terms - source.match.asked.weights.keys() - sentence_kinds.EVERYDAY - sentence_kinds.STEERING


def _signals(
    occasion: Occasion, sources: Sources, conversation: Conversation, quoted: Sequence[Source]
) -> Iterator[tuple[Source, Quote, QuoteSignals]]:
    consensus, history = _consensus(quoted), timeline.of(occasion.tx)
    sessions: dict[str, float] = {}
    for source in sources.allowed.values():
        session = _session_of(source.match.item)
        sessions[session] = max(sessions.get(session, 0), source.match.likeness)
    for source in quoted:
        match, item = source.match, source.match.item
        vectors = match.passage_vectors
        cosines = match.cosines if vectors is not None else []
        agreements = (vectors @ consensus).tolist() if vectors is not None and consensus is not None else []
        span = history.spans.get(_session_of(item))
        recent = 1 / (1 + history.sessions_since(span.ended if span else said_at(item)))
        on_branch = occasion.own_branch is not None and _branch_of(item) == occasion.own_branch
        for quote, wording in zip(quotes_of(item), _by_wording(item), strict=True):
            if _adds_nothing(source, quote):
                continue
            yield (
                source,
                quote,
                wording._replace(
                    meaning=_mean_over(quote, cosines),
                    consensus=_mean_over(quote, agreements),
                    new_terms=min(1, match.asked.weight_in(quote.terms - conversation.terms) / _PLENTY_OF_TERMS),
                    session=sessions[_session_of(item)],
                    recent=recent,
                    branch=on_branch,
                    closes=wording.closes if source.ref in sources.closings else 0,
                    request=wording.request and (source.ref in sources.openings or getattr(item, "position", 1) == 0),
                ),
            )


def scored_quotes(occasion: Occasion, sources: Sources, conversation: Conversation) -> list[Scored]:
    """Every quote of the sources that are not shown whole, the likeliest first."""
    quoted = [source for source in sources.allowed.values() if not source.is_whole]
    found = [
        Scored(source, quote, signals, weighted(occasion.weights.quotes, signals))
        for source, quote, signals in _signals(occasion, sources, conversation, quoted)
    ]
    return sorted(found, key=lambda each: -each.score)
