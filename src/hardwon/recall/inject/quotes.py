"""Picking, from all that a topic says, the sentences that answer this question."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject.quote_scores import passage_worths, sentence_worth
from hardwon.recall.items import title_of
from hardwon.recall.match.query import Query
from hardwon.recall.match.relevance import Match, matches
from hardwon.recall.match.topics import Topic, subject_of
from hardwon.recall.passages import Passage
from hardwon.store.engine.database import Tx
from hardwon.text.english import sentence_kinds
from hardwon.text.sentences import MAX_SENTENCE, Piece, clip

# A sentence this far behind the best one is left out, even if there is room.
_BEHIND = 0.7
_MOST_PASSAGES = 28
_REPHRASED = 0.4
# A proposal that the person answered was taken up, and is said again, or was turned down.
_OVERRULED = 0.3
_SNIPPET = 600

# Given a sentence and its terms, says whether the reader has it already or must not be given it.
Muted = Callable[[str, frozenset[str]], bool]


@dataclass(frozen=True, slots=True)
class Quote:
    """`place` is the member of the topic, the passage within it, and the sentence within that.

    `decides` is for the person's own word on what the agent asked or proposed, which is quoted if there is room.
    """

    place: tuple[int, int, int]
    passage: Passage
    worth: float
    decides: bool = False

    @property
    def piece(self) -> Piece:
        return self.passage.pieces[self.place[2]]

    @property
    def terms(self) -> frozenset[str]:
        return self.passage.piece_terms[self.place[2]]


def quotes(topic: Topic, lost_facts: frozenset[int] = frozenset()) -> list[Quote]:
    """Every sentence of the topic that stands a chance, the worthiest first."""
    found, verdicts = [], topic.verdicts
    ranked = (
        (worth, place, at, topic.members[place].passages[at])
        for worth, place, at in sorted(passage_worths(topic), reverse=True)
    )
    for worth, place, at, passage in islice(
        (each for each in ranked if each[3].fact not in lost_facts), _MOST_PASSAGES
    ):
        for number, (piece, held) in enumerate(zip(passage.pieces, passage.piece_terms, strict=True)):
            if passage.part == "reply" and sentence_kinds.ACKNOWLEDGES.match(piece.text):
                continue
            answered = passage.part == "reply" and place + 1 in verdicts and sentence_kinds.PROPOSES.search(piece.text)
            own = sentence_worth(piece, held, passage, topic.seed.asked) - _OVERRULED * bool(answered)
            decides = passage.part == "said" and place in verdicts and not piece.text.endswith("?")
            found.append(Quote((place, at, number), passage, worth + own, decides))
    return sorted(found, key=lambda quote: -quote.worth)


def _with_support(quote: Quote) -> list[Quote]:
    """With the neighbour that it makes no sense without: what "that" refers to, or what a colon announces."""
    place, at, number = quote.place
    text = quote.piece.text
    others: list[int] = []
    if quote.passage.part == "said" and quote.passage.pieces[0].text.startswith(">"):
        # An answer to the agent's question, which is quoted before it.
        others += range(len(quote.passage.pieces) - 1, -1, -1)
    if number and (sentence_kinds.REFERS_BACK.match(text) or (text[0].islower() and quote.piece.kind == "prose")):
        others.append(number - 1)
    if number + 1 < len(quote.passage.pieces) and (text.rstrip("*").endswith(":") or len(text) > MAX_SENTENCE - 40):
        others.append(number + 1)
    return [quote, *(replace(quote, place=(place, at, other)) for other in others)]


def _said_already(quote: Quote, chosen: Iterable[Quote]) -> bool:
    """An agent says the same thing three times: when it plans, when it acts and when it reports."""
    for other in chosen:
        news = quote.terms - other.terms
        if len(news) <= _REPHRASED * len(quote.terms) and not any(term[0].isdigit() for term in news):
            return True
    return False


def within(ranked: Sequence[Quote], budget: int, muted: Muted) -> list[Quote]:
    chosen: dict[tuple[int, int, int], Quote] = {}
    for best in ranked:
        if budget < 40:
            break
        if (best.worth < ranked[0].worth - _BEHIND and not best.decides) or _said_already(best, chosen.values()):
            continue
        for quote in _with_support(best):
            if quote.place in chosen:
                continue
            if (chosen and len(quote.piece.text) > budget) or muted(quote.piece.text, quote.terms):
                break
            chosen[quote.place] = quote
            budget -= len(quote.piece.text) + 3
    return list(chosen.values())


def _joined(run: Sequence[Quote]) -> str:
    text, last = "", None
    for quote in run:
        piece = quote.piece
        words = f"`{piece.text}`" if piece.kind == "code" else piece.text.replace("**", "")
        if last is not None:
            _, at, number = last.place
            follows = (at, number + 1) if number + 1 < len(last.passage.pieces) else (at + 1, 0)
            if quote.place[1:] != follows:
                text += " …"
            elif last.piece.kind != "prose" and text[-1] not in ".!?:;,":
                text += ":" if last.piece.kind == "heading" else ";"
        text, last = f"{text} {words}", quote
    return text.strip()


def _label(member: Match, passage: Passage, changed_facts: frozenset[int]) -> str:
    if passage.fact is not None:
        warning = " (its code has changed since)" * (passage.fact in changed_facts)
        return f"{Ref('entry', member.item.id, passage.fact)}{warning}: "
    if isinstance(member.item, Excerpt) and member.item.kind == "exchange":
        return "Person: " if passage.part == "said" else "Agent: "
    return ""


def lines(topic: Topic, chosen: Sequence[Quote], changed_facts: frozenset[int] = frozenset()) -> list[str]:
    """One line a speaker's turn or a fact. The latest exchange comes first, because it overrules the others."""
    found: list[str] = []
    ordered = sorted(chosen, key=lambda quote: (-quote.place[0], quote.place))
    for (place, _, _), group in groupby(
        ordered, lambda quote: (quote.place[0], quote.passage.part, quote.passage.fact)
    ):
        run = list(group)
        label = _label(topic.members[place], run[0].passage, changed_facts)
        found.append((f"{label[:-2]}, earlier: " if place != ordered[0].place[0] else label) + _joined(run))
    return found


def title(topic: Topic) -> str:
    """For a conversation, the first thing that the person said which was about the subject."""
    asks = [
        (
            max(score for score, passage in zip(member.scores, member.passages, strict=True) if passage.part == "said"),
            member,
        )
        for member in topic.members
        if member.passages and member.passages[0].part == "said"
    ]
    best = max((score for score, _ in asks), default=0)
    return title_of(next((member for score, member in asks if score >= 0.7 * best), topic.seed).item)


def beyond(heading: str, ranked: Sequence[Quote]) -> list[Quote]:
    """Without the sentences that the title shows anyway."""
    return [quote for quote in ranked if quote.place[1] or quote.piece.text not in heading]


def snippet(tx: Tx, vetted: Vetted, asked: Query) -> str:
    """What a search result shows of one item."""
    item = vetted.item
    if isinstance(item, Entry) and not item.facts and len(item.content) <= _SNIPPET:
        return item.content
    [found] = matches(tx, asked, [item])
    topic = Topic(found, (found,), subject_of(found))
    ranked = quotes(topic, vetted.lost_facts)
    # Whoever searched wants to see their words, even in a sentence that concludes nothing.
    ranked.sort(key=lambda quote: -quote.worth - 2 * asked.share_in(quote.terms))
    if isinstance(item, Entry):
        ranked = beyond(item.title, ranked) if item.facts else ranked
    chosen = within(ranked, _SNIPPET, lambda *_: False)
    return "\n".join(lines(topic, chosen, vetted.changed_facts)) or clip(title_of(item), _SNIPPET)
