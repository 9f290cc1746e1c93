"""Which quotes hold the answer. Matching the prompt is not enough: that favours restating the problem."""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import accumulate

from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.inject.quote_sentences import Sentence, sentences_of
from hardwon.recall.inject.quotes import Quote, quotes_of
from hardwon.recall.inject.request import Occasion
from hardwon.recall.inject.sources import Source, Sources
from hardwon.recall.items import Item, said_at
from hardwon.recall.match.query import rarity
from hardwon.recall.weights import QuoteSignals, weighted
from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import timeline
from hardwon.text.english import sentence_kinds

_MOST_READ = 10
_MOST_TAUGHT = 2
_BEST_PASSAGES = 6
# The characters over which nearness to the start or the end of a message fades.
_FADES = 700
SHORT_MESSAGE = 400
_PLENTY_OF_ECHOES = 7
_PLENTY_OF_CUES = 2
_PLENTY_OF_NAMES = 3


@dataclass(frozen=True, eq=False)
class Scored:
    source: Source
    quote: Quote
    signals: QuoteSignals
    score: float


def _said_before(sentences: Sequence[Sentence]) -> list[int]:
    """For each sentence, how many characters of its message come before it, other than narration."""
    found, lengths = [], Counter[str]()
    for sentence in sentences:
        found.append(lengths[sentence.part])
        if not sentence.narrates:
            lengths[sentence.part] += len(sentence.piece.text)
    return found


@lru_cache(maxsize=48)
def _by_wording(item: Item) -> tuple[QuoteSignals, ...]:
    """For each of the item's quotes, the signals that no prompt changes."""
    sentences = sentences_of(item)
    before = _said_before(sentences)
    offsets = [0, *accumulate(len(sentence.piece.text) for sentence in sentences)]
    cues = [len(sentence_kinds.CONCLUDES.findall(sentence.piece.text)) for sentence in sentences]
    names = [sentence.piece.text.count("`") / 2 for sentence in sentences]
    found = []
    for quote in quotes_of(item):
        start, stop, part = quote.span.start, quote.span.stop, quote.first.part
        found.append(
            QuoteSignals(
                early=math.exp(-before[start] / _FADES),
                closes=math.exp((offsets[stop] - offsets[-1]) / _FADES) if part == "reply" else 0,
                concludes=min(1, sum(cues[start:stop]) / _PLENTY_OF_CUES),
                specific=min(1, sum(names[start:stop]) / _PLENTY_OF_NAMES),
                research=part == "fact",
            )
        )
    return tuple(found)


def _echoes(tx: Tx, sources: Sequence[Source]) -> dict[str, float]:
    """The terms of the passages that match best, other than the prompt's own, weighed so that a few add up to 1."""
    passages = [
        (likeness + source.match.shared / 2, source.ref, passage)
        for source in sources
        for likeness, passage in zip(source.match.passage_likenesses, source.match.passages, strict=True)
    ]
    best = heapq.nlargest(_BEST_PASSAGES, passages, key=lambda row: row[0])
    asked = sources[0].match.asked.weights
    used = {(ref, term) for _, ref, passage in best for term in passage.terms if term not in asked}
    items_with = Counter(term for _, term in used)
    counts, size = index.frequencies(tx, items_with), index.size(tx)
    weights = {term: items * rarity(term, counts[term], size) for term, items in items_with.items()}
    plenty = sum(heapq.nlargest(_PLENTY_OF_ECHOES, weights.values())) or 1
    return {term: weight / plenty for term, weight in weights.items()}


def _sessions_ago(tx: Tx, item: Item) -> int:
    """How many sessions went on after the one in which the item was said."""
    history = timeline.of(tx)
    span = history.spans.get(item.session_id or "")
    return history.sessions_since(span.ended if span else said_at(item))


def _places_in_sessions(sources: Sources) -> dict[Ref, float]:
    """From 0 for the first of a session's sources to 1 for the last. One that is alone has 0."""
    by_session: dict[str, list[tuple[datetime, Ref]]] = defaultdict(list)
    for ref, source in sources.allowed.items():
        if session := source.match.item.session_id:
            by_session[session].append((said_at(source.match.item), ref))
    found = dict.fromkeys(sources.allowed, 0.0)
    for own in by_session.values():
        times = sorted(time for time, _ in own)
        found |= {ref: bisect_left(times, time) / max(len(own) - 1, 1) for time, ref in own}
    return found


def _branch_of(item: Item) -> str | None:
    if isinstance(item, Entry):
        return item.sources[-1].branch if item.sources else None
    return item.branch


def _was_taught(item: Item) -> bool:
    """Whether a person, in a short message after the one that opened the session, said how a thing must be done."""
    if not isinstance(item, Excerpt) or not item.position or len(item.said) >= SHORT_MESSAGE:
        return False
    return bool(sentence_kinds.LAYS_DOWN.search(item.said))


def _adds_nothing(source: Source, quote: Quote) -> bool:
    """Whether it only says the prompt again, or is a fact that no longer holds."""
    if quote.first.fact in source.vetted.lost_facts or (quote.first.part == "said" and source.match.repeats_prompt):
        return True
    # A finding's title heads its note.
    if quote.first.part == "content" and isinstance(source.vetted.item, Entry) and source.vetted.item.facts:
        return True
    return not quote.terms.difference(source.match.asked.weights, sentence_kinds.EVERYDAY, sentence_kinds.STEERING)


def _by_item(occasion: Occasion, sources: Sources) -> dict[Ref, QuoteSignals]:
    """For each source, the signals that all its quotes share."""
    sessions: dict[str | None, float] = defaultdict(float)
    for source in sources.allowed.values():
        session = source.match.item.session_id
        sessions[session] = max(sessions[session], source.match.likeness)
    places, found = _places_in_sessions(sources), {}
    for ref, source in sources.allowed.items():
        match = source.match
        found[ref] = QuoteSignals(
            session=sessions[match.item.session_id] if match.item.session_id else match.likeness,
            age=math.log1p(_sessions_ago(occasion.tx, match.item)),
            last_word=places[ref],
            branch=occasion.own_branch is not None and _branch_of(match.item) == occasion.own_branch,
            closes=ref in sources.closings,
            taught=_was_taught(match.item),
        )
    return found


def _signals(source: Source, shared: QuoteSignals, echoes: Mapping[str, float]) -> Iterator[tuple[Quote, QuoteSignals]]:
    match, item = source.match, source.match.item
    cosines = match.cosines if match.passage_vectors is not None else []
    for quote, wording in zip(quotes_of(item), _by_wording(item), strict=True):
        if _adds_nothing(source, quote):
            continue
        signals = wording._replace(
            meaning=(cosines[quote.first.passage] + cosines[quote.sentences[-1].passage]) / 2 if cosines else 0,
            terms=match.asked.overlap(match.asked.weight_in(quote.terms)),
            echoes=min(1, sum(echoes[term] for term in echoes.keys() & quote.terms)),
            session=shared.session,
            age=shared.age,
            last_word=shared.last_word,
            branch=shared.branch,
            closes=wording.closes * shared.closes,
            taught=shared.taught,
        )
        yield quote, signals


def _worth_reading(occasion: Occasion, sources: Sources, by_item: Mapping[Ref, QuoteSignals]) -> list[Source]:
    """The most promising sources, and those that they must be quoted with. Cutting one into quotes takes time."""

    def promise(ref: Ref) -> float:
        match = sources.allowed[ref].match
        return weighted(occasion.weights.quotes, by_item[ref]._replace(meaning=match.meaning or 0, terms=match.shared))

    ordered = sorted((ref for ref, each in sources.allowed.items() if not each.is_whole), key=promise, reverse=True)
    # What a person laid down holds for all the work that followed, although that work has the last word.
    wanted = ordered[:_MOST_READ] + [ref for ref in ordered[_MOST_READ:] if by_item[ref].taught][:_MOST_TAUGHT]
    # The list grows as it is read, because an amendment may itself have been amended.
    for ref in wanted:
        companions = (*sources.amendments.get(ref, ()), sources.verdicts.get(ref))
        wanted += [each for each in companions if each and each not in wanted]
    return [source for ref, source in sources.allowed.items() if ref in wanted and not source.is_whole]


def scored_quotes(occasion: Occasion, sources: Sources) -> list[Scored]:
    """The quotes of the sources that are not shown whole, the likeliest first."""
    by_item = _by_item(occasion, sources)
    quoted = _worth_reading(occasion, sources, by_item)
    if not quoted:
        return []
    echoes = _echoes(occasion.tx, quoted)
    found = [
        Scored(source, quote, signals, weighted(occasion.weights.quotes, signals))
        for source in quoted
        for quote, signals in _signals(source, by_item[source.ref], echoes)
    ]
    return sorted(found, key=lambda each: -each.score)
