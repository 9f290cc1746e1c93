"""Cutting an item into quotes: runs of whole, consecutive sentences that make sense by themselves."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from hardwon.model import Excerpt
from hardwon.recall.items import Item
from hardwon.recall.passages import Part, passages_of
from hardwon.text.english import rituals, sentence_kinds
from hardwon.text.sentences import Piece

# A quote takes further sentences until it is this long, and never grows past the second.
_FULL = 200
LONGEST = 450
_LONGEST_LEAD = 90
_LEAST_TERMS = 2
_MARKUP = re.compile(r"\*\*|^> ?|^\[[ x]\] |[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?")
# A line of a drawing or of a terminal, an address with at most a label, or the number of a list's item.
_NOT_WORDS = re.compile(
    r"[\u2500-\u259f]|={4}|^(?:[$\u276f]|\[[\w:-]+\]|---|===) |^(?:PASS|FAIL)\b|\d\.\d+m?s\)?$"
    r"|^(?:\w+:)?\W*https?://\S+$|^\d+\.$"
)
# More lines of code than this cannot be read when they are run together.
_MOST_CODE_LINES = 3
_NUMBERED = re.compile(r"^(?:\d{1,2}[.)]|[A-Z][.)]) +")
_ENDED = tuple(".!?:;,…。！？")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`passage` is the number of the passage that it is in. Narration, and scraps of tables or code, end a quote."""

    piece: Piece
    terms: frozenset[str]
    part: Part
    passage: int
    fact: int | None
    narrates: bool
    is_scrap: bool

    @property
    def quotable(self) -> bool:
        return not (self.narrates or self.is_scrap)

    @property
    def leads_in(self) -> bool:
        """Whether it only announces what follows it."""
        text = self.piece.text.rstrip("*")
        if self.piece.kind == "heading":
            return not text.endswith(".")
        return self.piece.kind != "code" and (text.endswith(":") or (self.part == "said" and text.startswith(">")))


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


def _is_narration(piece: Piece, following: Piece | None) -> bool:
    text = _MARKUP.sub("", piece.text)
    if text.endswith("?") and piece.kind == "prose":
        return True
    # What the colon announced was a tool call, which is not kept.
    if text.endswith(":") and piece.kind == "prose" and (following is None or following.kind == "prose"):
        return following is None or following.block != piece.block
    return sentence_kinds.is_filler(text)


def _is_passing_request(text: str) -> bool:
    """Whether a person only asks, or orders a routine step. Quoted later, it would read like a new order."""
    if text.startswith(">") or sentence_kinds.DENIES.search(text) or sentence_kinds.CONCLUDES.search(text):
        return False
    return text.endswith("?") or bool(rituals.started_by(text))


@lru_cache(maxsize=48)
def sentences_of(item: Item) -> tuple[Sentence, ...]:
    every = [
        (piece, terms, passage, number)
        for number, passage in enumerate(passages_of(item))
        for piece, terms in zip(passage.pieces, passage.piece_terms, strict=True)
    ]
    is_exchange = isinstance(item, Excerpt) and item.kind == "exchange"
    code_lines = Counter((passage.part, piece.block) for piece, _, passage, _ in every if piece.kind == "code")
    found = []
    for place, (piece, terms, passage, number) in enumerate(every):
        following = every[place + 1][0] if place + 1 < len(every) else None
        is_prose = piece.kind != "code"
        narrates = False
        if is_prose and passage.part == "reply":
            narrates = _is_narration(piece, following)
        elif is_prose and passage.part == "said" and is_exchange:
            narrates = _is_passing_request(piece.text)
        is_row = piece.kind == "item" and " | " in piece.text
        is_listing = not is_prose and code_lines[passage.part, piece.block] > _MOST_CODE_LINES
        is_scrap = passage.part != "fact" and (is_row or is_listing or bool(_NOT_WORDS.search(piece.text)))
        found.append(Sentence(piece, terms, passage.part, number, passage.fact, narrates, is_scrap))
    return tuple(found)


def goes_on(before: Sentence, after: Sentence) -> bool:
    """Whether two neighbours may stand in one quote."""
    return before.quotable and after.quotable and (before.part, before.fact) == (after.part, after.fact)


def _may_begin(sentences: Sequence[Sentence], at: int) -> bool:
    """Not a line of code, nor a sentence that needs the one before it."""
    sentence = sentences[at]
    if not sentence.quotable or sentence.piece.kind == "code":
        return False
    opening = next(_lead_of(sentences, at), sentence)
    if sentence.part == "reply" and any(sentence_kinds.DANGLES.match(each.piece.text) for each in (opening, sentence)):
        return False
    if not at or sentences[at - 1].part != sentence.part:
        return True
    if not goes_on(sentences[at - 1], sentence):
        return True
    before = sentences[at - 1]
    if before.leads_in and len(before.piece.text) + len(sentence.piece.text) <= LONGEST:
        return False
    return before.piece.block != sentence.piece.block or not sentence_kinds.REFERS_BACK.match(sentence.piece.text)


def _end_of(sentences: Sequence[Sentence], start: int) -> int:
    end, length = start + 1, len(sentences[start].piece.text)
    while end < len(sentences) and goes_on(sentences[end - 1], sentences[end]):
        last, following = sentences[end - 1], sentences[end]
        is_announced = last.leads_in or following.piece.kind == "code"
        if length + len(following.piece.text) > LONGEST:
            break
        if not is_announced and (length >= _FULL or following.piece.kind == "heading"):
            break
        length += len(following.piece.text)
        end += 1
    while end > start and sentences[end - 1].leads_in:
        end -= 1
    return end


def quote_of(sentences: Sequence[Sentence], span: range) -> Quote:
    within = tuple(sentences[span.start : span.stop])
    terms = frozenset[str]().union(*(sentence.terms for sentence in within))
    return Quote(span, within, terms, sum(len(sentence.piece.text) + 1 for sentence in within))


@lru_cache(maxsize=48)
def quotes_of(item: Item) -> tuple[Quote, ...]:
    """One for each sentence that a quote may begin with, so they overlap."""
    sentences = sentences_of(item)
    starts = (at for at in range(len(sentences)) if _may_begin(sentences, at))
    found = (quote_of(sentences, range(start, _end_of(sentences, start))) for start in starts)
    return tuple(quote for quote in found if len(quote.terms) >= _LEAST_TERMS)


def as_prose(sentence: Sentence, following: Sentence | None) -> str:
    """Headings and items of a list get the punctuation that their layout stood for."""
    piece = sentence.piece
    if piece.kind == "code":
        goes_on_as_code = following is not None and following.piece.kind == "code"
        return f"`{piece.text}`" if goes_on_as_code else f"`{piece.text}`."
    text = _MARKUP.sub("", piece.text).strip()
    if piece.kind == "heading":
        text = _NUMBERED.sub("", text)
    if sentence.part == "said" and piece.text.startswith(">") and text.endswith("?"):
        return f'(asked "{text}")'
    if text.rstrip("\"')”").endswith(_ENDED):
        return text
    announces = piece.kind == "heading" and not (following and following.leads_in)
    return f"{text}:" if announces else f"{text}."


def _lead_of(sentences: Sequence[Sentence], start: int) -> Iterator[Sentence]:
    """What a list was announced with. Without it, an option that was turned down would pass for a fact."""
    if sentences[start].piece.kind != "item" or sentences[start].part == "fact":
        return
    for before in reversed(sentences[:start]):
        if before.piece.kind in ("heading", "prose") or before.part != sentences[start].part:
            if before.quotable and before.leads_in and len(before.piece.text) <= _LONGEST_LEAD:
                yield before
            return


def _is_empty_heading(sentence: Sentence) -> bool:
    return sentence.piece.kind == "heading" and bool(sentence_kinds.SAYS_NOTHING.match(sentence.piece.text))


def _between(before: Sentence, after: Sentence) -> str:
    """A list keeps its lines. Run together, its items would read as one garbled sentence."""
    if after.piece.kind == "item" and after.piece.opens_line:
        return "\n- "
    if after.piece.kind in ("heading", "code"):
        return "\n"
    return "\n" if before.piece.kind in ("item", "code") and after.piece.kind == "prose" else " "


def wording(item: Item, span: range, after: range | None = None) -> str:
    """These sentences of the item as plain text. `after` are those that are shown just before."""
    sentences = sentences_of(item)
    lead = list(_lead_of(sentences, span.start))
    if after and lead in (list(_lead_of(sentences, after.start)), [sentences[after.start]]):
        lead = []
    shown = [*lead, *sentences[span.start : span.stop]]
    shown = [each for each in shown if not _is_empty_heading(each)] or shown
    text = "".join(as_prose(each, following) + _between(each, following) for each, following in pairwise(shown))
    text += as_prose(shown[-1], None)
    return sentence_kinds.without_interjection(text) if shown[0].part == "reply" else text
