"""What makes a sentence worth quoting. Matching the prompt is not enough: that favours restating the problem."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from hardwon.model import Excerpt
from hardwon.recall.match.query import Query, is_prose
from hardwon.recall.match.relevance import Match, overlap
from hardwon.recall.match.topics import Topic
from hardwon.recall.passages import Passage
from hardwon.text.english import sentence_kinds
from hardwon.text.sentences import Piece

# Of a passage: how it matches,
MATCHES = 0.7
ON_SUBJECT = 0.3
SHARES_WITH_SEED = 0.3
DISTANCE = 0.11
# where the agent concludes,
ENDS_REPLY = 0.15
ENDS_SESSION = 0.35
RECAPS = 0.35
SUMS_UP = 0.15
FIRST_ATTEMPT = 0.25
# and what the person said.
ANSWER = 0.4
PERSON = 0.1
OPENING = 0.7
PASTED = 0.35
# Of a sentence within it.
OWN_TERMS = 0.6
CONCLUDES = 0.16
DENIES = 0.12
SPECIFIC = 0.06
STRESSED = 0.15
SUBSTANCE = 0.1
FILLER = 0.45

# A longer message is mostly pasted, and not the person's own words.
_TYPED = 1500
_AS_GOOD = 0.08
_SPECIFIC = re.compile(r"[0-9`'\"=]|\w_\w")


def _is_filler(piece: Piece) -> bool:
    text = piece.text
    if sentence_kinds.HANDS_IN.match(text) or (len(text) < 160 and sentence_kinds.REPORTS_PROGRESS.search(text)):
        return True
    # Some agents announce a decision in the same voice as a routine step, but then they say why, or what it undoes.
    decides = "`" in text and (sentence_kinds.CONCLUDES.search(text) or sentence_kinds.TAKES_BACK.search(text))
    return bool(sentence_kinds.NARRATES.match(text)) and not decides


def _says_something(passage: Passage) -> bool:
    if passage.part != "reply" or any(sentence_kinds.HANDS_IN.match(piece.text) for piece in passage.pieces):
        return False
    return any(
        piece.kind != "code" and len(held) > 4 and not _is_filler(piece)
        for piece, held in zip(passage.pieces, passage.piece_terms, strict=True)
    )


def _last_words(member: Match) -> dict[int, float]:
    """The last two passages of a reply that say something, the very last counting for more."""
    telling = (at for at in reversed(range(len(member.passages))) if _says_something(member.passages[at]))
    return {at: share for share, at in zip((1, 0.85), telling, strict=False)}


def _as_said(exchange: Excerpt, passage: Passage, opens: bool) -> float:
    if exchange.said.startswith(">") and len(exchange.said) <= _TYPED:
        return ANSWER
    if len(exchange.said) > _TYPED or not is_prose(passage.text):
        return -PASTED
    # The opening states the problem, which the reader has just been told. Later words correct and decide.
    return -OPENING if opens and exchange.reply else PERSON


def _typed(members: Sequence[Match]) -> list[Match]:
    return [member for member in members if isinstance(member.item, Excerpt) and 0 < len(member.item.said) <= _TYPED]


def _was_corrected(topic: Topic) -> bool:
    """Whether the first reply was a quick attempt that the person then argued with, rather than an investigation."""
    first, later = topic.members[0].item, (member.item for member in _typed(topic.members[1:]))
    answered = any(isinstance(each, Excerpt) and sentence_kinds.RESPONDS.match(each.said) for each in later)
    return answered and topic.ends_session and isinstance(first, Excerpt) and len(first.reply) < _TYPED


def _as_closing(topic: Topic, place: int, ending: Iterable[int]) -> float:
    """A closing statement proves itself by going over what the person said before."""
    member, before = topic.members[place], _typed(topic.members[: max(place, 1)])
    said = frozenset[str]().union(*(each.terms for other in before for each in other.passages if each.part == "said"))
    held = frozenset[str]().union(*(member.passages[at].terms for at in ending)) - sentence_kinds.EVERYDAY
    recaps = min(1, 2.5 * len(held & said) / (len(held) + 8))
    closeness = topic.subject.closeness(None if member.vectors is None else member.vectors[list(ending)], held)
    return (ENDS_SESSION * topic.ends_session + RECAPS * recaps) * min(1, max(closeness / 0.4, 1.5 * recaps))


def passage_worths(topic: Topic) -> Iterator[tuple[float, int, int]]:
    """Each passage's worth, with the number of its member and its own."""
    seed, best = topic.seed, max(topic.seed.scores, default=0)
    endings = [_last_words(member) for member in topic.members]
    closing = max((place for place, ending in enumerate(endings) if ending), default=None)
    closes = 0 if closing is None else _as_closing(topic, closing, endings[closing])
    corrected, seeded = _was_corrected(topic), seed.terms - sentence_kinds.EVERYDAY
    for place, member in enumerate(topic.members):
        item = member.item
        for at, passage in enumerate(member.passages):
            vector = None if member.vectors is None else member.vectors[at : at + 1]
            closeness = topic.subject.closeness(vector, passage.terms)
            worth = MATCHES * (member.scores[at] - best) + ON_SUBJECT * closeness
            if not (isinstance(item, Excerpt) and isinstance(seed.item, Excerpt) and item.kind == "exchange"):
                yield worth, place, at
                continue
            held = passage.terms - sentence_kinds.EVERYDAY
            shared = 0.5 if member is seed else 2 * len(held & seeded) / math.sqrt(len(held) * len(seeded) or 1)
            # An exchange that matches about as well as the seed needs no introduction from it.
            away = 0 if member.score >= seed.score - _AS_GOOD else abs(item.position - seed.item.position)
            worth += SHARES_WITH_SEED * max(shared, 0.5 * (not away)) - DISTANCE * math.log1p(away)
            if passage.part == "said":
                worth += _as_said(item, passage, opens=not place)
            elif at in endings[place]:
                worth += endings[place][at] * (ENDS_REPLY + closes * (place == closing))
            if passage.part == "reply":
                worth += SUMS_UP * bool(sentence_kinds.SUMS_UP.search(passage.text[:200])) - FIRST_ATTEMPT * (
                    corrected and not place
                )
            yield worth, place, at


def sentence_worth(piece: Piece, held: frozenset[str], passage: Passage, asked: Query) -> float:
    text = piece.text
    worth = OWN_TERMS * overlap(asked, asked.weight_in(held)) + SUBSTANCE * min(1, len(held) / 16)
    worth += CONCLUDES * bool(sentence_kinds.CONCLUDES.search(text)) + DENIES * bool(sentence_kinds.DENIES.search(text))
    worth += SPECIFIC * bool(_SPECIFIC.search(text)) + STRESSED * (text.startswith("**") and text.endswith(".**"))
    if passage.part == "reply":
        worth -= FILLER * (_is_filler(piece) or text.endswith("?"))
    return worth - FILLER / 2 * (piece.kind == "heading" or len(held) < 2)
