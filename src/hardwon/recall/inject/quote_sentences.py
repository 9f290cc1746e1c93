"""An item as sentences, and which of them may be quoted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from hardwon.model import Excerpt
from hardwon.recall.items import Item
from hardwon.recall.passages import Part, Passage, passages_of
from hardwon.text.english import lesson_signs, rituals, sentence_kinds
from hardwon.text.pasted import is_prose
from hardwon.text.sentences import Piece

MARKUP = re.compile(r"\*\*|^> ?|^\[[ x]\] |[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?")
# A line of a drawing or of a terminal, or an address with at most a label.
_NOT_WORDS = re.compile(r"[\u2500-\u259f]|={4}|^(?:[$\u276f]|---|===) |^(?:\w+:)?\W*https?://\S+$")
_NUMBER = re.compile(r"\W*\d+\.")
_CODE = re.compile(r"`[^`]*`")
# More lines of code than this cannot be read when they are run together.
_MOST_CODE_LINES = 3
_GOES_ON = tuple("{([,")
# An agent's message of at least this many characters is a report. Shorter ones between its steps are working notes.
_REPORT = 300
# A person's message of more lines than this may have output pasted in it.
_TYPED_LINES = 3
_LONGEST_REQUEST = 160
_TELLING_TERMS = 4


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
        """Whether it only announces what follows it, or breaks off without that."""
        if self.piece.runs_on or _NUMBER.fullmatch(self.piece.text):
            return True
        text = self.piece.text.rstrip("*")
        if self.piece.kind == "heading":
            return not text.endswith(".")
        if self.piece.kind == "code":
            return False
        return text.endswith(":") or (self.part == "said" and text.startswith(">"))


def _working_notes(passages: Sequence[Passage]) -> set[int]:
    """The numbers of the reply's short messages before its last. In a reply with no report, they are all there is."""
    lengths = Counter[int]()
    for passage in passages:
        if passage.part == "reply":
            for piece in passage.pieces:
                lengths[piece.message] += len(piece.text)
    if max(lengths.values(), default=0) < _REPORT:
        return set()
    return {message for message, length in lengths.items() if length < _REPORT} - {max(lengths)}


def _states_something(piece: Piece) -> bool:
    """Whether it names code or gives a reason. Any other sentence of a working note only says how the work goes."""
    return piece.kind != "prose" or "`" in piece.text or bool(lesson_signs.CAUSE.pattern.search(piece.text.lower()))


def _is_narration(piece: Piece, following: Piece | None) -> bool:
    text = MARKUP.sub("", piece.text)
    if piece.kind == "prose" and text.endswith("?"):
        return True
    if piece.kind == "prose" and text.endswith(":"):
        # What the colon announced was a tool call, which is not kept.
        if following is None or following.message != piece.message:
            return True
        if following.kind == "prose":
            return following.block != piece.block
        # However it is worded, it says what the list is.
        if following.kind == "item":
            return False
    return sentence_kinds.is_filler(text)


def _is_passing_request(text: str) -> bool:
    """Whether a person only asks, or orders a routine step. Quoted later, it would read like a new order."""
    if text.startswith(">") or sentence_kinds.DENIES.search(text) or sentence_kinds.CONCLUDES.search(text):
        return False
    return text.endswith("?") or bool(rituals.started_by(text))


def _listings(passages: Sequence[Passage]) -> set[tuple[Part, int]]:
    """The paragraphs whose code is more than a few lines that each make sense alone, as commands do."""
    code: dict[tuple[Part, int], list[str]] = {}
    for passage in passages:
        for piece in passage.pieces:
            if piece.kind == "code":
                code.setdefault((passage.part, piece.block), []).append(piece.text)
    return {
        paragraph
        for paragraph, lines in code.items()
        if len(lines) > _MOST_CODE_LINES or any(line.endswith(_GOES_ON) for line in lines)
    }


def _is_scrap(piece: Piece, is_in_listing: bool, may_be_pasted: bool) -> bool:
    """Whether it is part of a table, a listing or a log."""
    if piece.kind == "code" and is_in_listing:
        return True
    if piece.kind == "item" and " | " in piece.text:
        return True
    if piece.kind == "prose" and may_be_pasted and not is_prose(_CODE.sub("it", MARKUP.sub("", piece.text))):
        return True
    return bool(_NOT_WORDS.search(piece.text))


@lru_cache(maxsize=48)
def sentences_of(item: Item) -> tuple[Sentence, ...]:
    passages = passages_of(item)
    every = [
        (piece, terms, passage, number)
        for number, passage in enumerate(passages)
        for piece, terms in zip(passage.pieces, passage.piece_terms, strict=True)
    ]
    is_exchange = isinstance(item, Excerpt) and item.kind == "exchange"
    has_paste = isinstance(item, Excerpt) and is_exchange and item.said.count("\n") >= _TYPED_LINES
    working_notes = _working_notes(passages) if is_exchange else set()
    listings = _listings(passages)
    found = []
    for place, (piece, terms, passage, number) in enumerate(every):
        narrates = is_scrap = False
        if passage.part == "reply" and piece.message in working_notes and not _states_something(piece):
            narrates = True
        elif passage.part == "reply" and piece.kind != "code":
            narrates = _is_narration(piece, every[place + 1][0] if place + 1 < len(every) else None)
        elif passage.part == "said" and is_exchange and piece.kind != "code":
            narrates = _is_passing_request(piece.text)
        if passage.part != "fact" and not narrates:
            is_in_listing = (passage.part, piece.block) in listings
            is_scrap = _is_scrap(piece, is_in_listing, has_paste and passage.part == "said")
        found.append(Sentence(piece, terms, passage.part, number, passage.fact, narrates, is_scrap))
    return tuple(found)


def request_of(exchange: Excerpt) -> Sentence | None:
    """The first sentence of the person's message, if it is short, names its subject and needs nothing before it."""
    sentences = sentences_of(exchange)
    if exchange.kind != "exchange" or not sentences:
        return None
    first = sentences[0]
    if first.part != "said" or first.piece.kind == "code" or first.is_scrap or first.leads_in:
        return None
    text = first.piece.text
    if text.endswith("\\") or sentence_kinds.RESPONDS.match(text):
        return None
    if exchange.position and sentence_kinds.POINTS_BACK.search(text):
        return None
    telling = first.terms - sentence_kinds.EVERYDAY - sentence_kinds.STEERING
    return first if len(text) <= _LONGEST_REQUEST and len(telling) >= _TELLING_TERMS else None


def goes_on(before: Sentence, after: Sentence) -> bool:
    """Whether two neighbours may stand in one quote."""
    if not (before.quotable and after.quotable):
        return False
    return (before.part, before.fact, before.piece.message) == (after.part, after.fact, after.piece.message)
