"""Cutting an item into quotes. A quote is what was written as one: a paragraph, or a list with what announces it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.model import Excerpt
from hardwon.recall.inject.quote_sentences import Sentence, goes_on, sentences_of
from hardwon.recall.items import Item
from hardwon.text.english import sentence_kinds

# In characters. A shorter paragraph is quoted with the next, and a longer one in parts.
_SHORTEST = 150
_LONGEST = 600
_LONGEST_LIST = 850
# A commit's message or an entry states one thing, and half of a rule misleads.
LONGEST_STATEMENT = 1300
_LONGEST_LEAD = 200
_LEAST_TERMS = 2


@dataclass(frozen=True, slots=True)
class Quote:
    """`span` holds the numbers of its sentences within the item."""

    span: range
    sentences: tuple[Sentence, ...]
    terms: frozenset[str]
    length: int

    @property
    def first(self) -> Sentence:
        return self.sentences[0]


def _length(sentences: Sequence[Sentence], span: range) -> int:
    return sum(len(sentences[at].piece.text) + 1 for at in span)


def quote_of(sentences: Sequence[Sentence], span: range) -> Quote:
    within = tuple(sentences[span.start : span.stop])
    terms = frozenset[str]().union(*(sentence.terms for sentence in within))
    return Quote(span, within, terms, _length(sentences, span))


def lead_of(sentences: Sequence[Sentence], start: int) -> Sentence | None:
    """What a list was announced with. Without it, an option that was turned down would pass for a fact."""
    item = sentences[start]
    if item.piece.kind != "item" or item.part == "fact":
        return None
    for at in reversed(range(start)):
        before = sentences[at]
        if (before.part, before.piece.message) != (item.part, item.piece.message):
            return None
        if before.piece.kind in ("heading", "prose") and not before.piece.is_indented:
            is_lead = before.quotable and before.leads_in and len(before.piece.text) <= _LONGEST_LEAD
            return before if is_lead else None
    return None


def _needs(before: Sentence, after: Sentence) -> bool:
    """Whether a sentence cannot be understood without the one before it."""
    if before.leads_in or after.piece.kind == "code" or (after.piece.is_indented and before.part == "reply"):
        return True
    if after.piece.kind == "item":
        return not after.piece.opens_line
    return after.piece.kind == "prose" and bool(sentence_kinds.REFERS_BACK.match(after.piece.text))


def _begins_paragraph(before: Sentence, after: Sentence) -> bool:
    """A list is one paragraph, even if there are empty lines between its items."""
    if _needs(before, after) or (after.piece.kind == "item" and before.piece.kind != "prose"):
        return False
    return before.piece.block != after.piece.block


def _paragraphs(sentences: Sequence[Sentence]) -> Iterator[range]:
    """A short paragraph takes in the next, unless that has a heading."""
    start = 0
    for end in range(1, len(sentences) + 1):
        if end < len(sentences) and goes_on(sentences[end - 1], sentences[end]):
            if not _begins_paragraph(sentences[end - 1], sentences[end]):
                continue
            if _length(sentences, range(start, end)) < _SHORTEST and sentences[end].piece.kind != "heading":
                continue
        if sentences[start].quotable:
            yield range(start, end)
        start = end


def _halved(sentences: Sequence[Sentence], span: range, longest: int) -> list[range]:
    """Parts of at most `longest` characters, each beginning, where it can, with a sentence that needs no other."""
    length = _length(sentences, span)
    if length <= longest:
        return [span]
    places = [at for at in span[1:] if not _needs(sentences[at - 1], sentences[at])]
    if not places:
        places = [at for at in span[1:] if not sentences[at - 1].leads_in and sentences[at].piece.kind != "code"]
    if not places:
        return [span]
    middle = min(places, key=lambda at: abs(2 * _length(sentences, range(span.start, at)) - length))
    halves = range(span.start, middle), range(middle, span.stop)
    return [part for half in halves for part in _halved(sentences, half, longest)]


def _stands_alone(sentences: Sequence[Sentence], start: int) -> bool:
    first = sentences[start]
    if first.piece.kind == "code":
        return False
    if first.part != "reply":
        return True
    opening = lead_of(sentences, start) or first
    return not sentence_kinds.DANGLES.match(sentence_kinds.without_interjection(opening.piece.text))


def without_last_lead(sentences: Sequence[Sentence], span: range) -> range:
    """The span without the sentences at its end that announce something which is not in it."""
    end = span.stop
    while end > span.start and sentences[end - 1].leads_in:
        end -= 1
    return range(span.start, end)


def _with_subject(sentences: Sequence[Sentence], spans: list[range]) -> list[range]:
    """A commit's subject heads the first paragraph of its body."""
    if len(spans) < 2 or spans[0].stop != spans[1].start or sentences[spans[1].start].part != "reply":
        return spans
    return [range(spans[0].start, spans[1].stop), *spans[2:]]


@lru_cache(maxsize=48)
def quotes_of(item: Item) -> tuple[Quote, ...]:
    """In their order. No two share a sentence."""
    sentences = sentences_of(item)
    kind = item.kind if isinstance(item, Excerpt) else "entry"
    spans = []
    for paragraph in _paragraphs(sentences):
        longest = LONGEST_STATEMENT
        if kind == "exchange":
            longest = _LONGEST_LIST if sentences[paragraph[-1]].piece.kind == "item" else _LONGEST
        spans += _halved(sentences, paragraph, longest)
    if kind == "commit":
        spans = _with_subject(sentences, spans)
    spans = [without_last_lead(sentences, span) for span in spans]
    found = (quote_of(sentences, span) for span in spans if span and _stands_alone(sentences, span.start))
    return tuple(quote for quote in found if len(quote.terms) >= _LEAST_TERMS)
