"""What a search result shows of one item."""

from itertools import groupby

from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject.quote_sentences import Sentence, sentences_of
from hardwon.recall.inject.quote_wording import as_prose
from hardwon.recall.items import title_of
from hardwon.recall.match.query import Query
from hardwon.recall.match.relevance import Match, matches
from hardwon.store.engine.database import Tx
from hardwon.text.sentences import clip

_LENGTH = 600


def _best(match: Match, lost_facts: frozenset[int]) -> list[int]:
    """The numbers of the sentences that fit. Whoever searched wants to see their words, even in a table or in code."""
    sentences, item = sentences_of(match.item), match.item
    has_title = isinstance(item, Entry) and bool(item.facts)

    def worth(at: int) -> float:
        sentence = sentences[at]
        return (
            2 * match.asked.share_in(sentence.terms)
            + match.passage_likenesses[sentence.passage]
            + sentence.quotable / 2
        )

    chosen: list[int] = []
    room = _LENGTH
    for at in sorted(range(len(sentences)), key=worth, reverse=True):
        sentence = sentences[at]
        if sentence.fact in lost_facts or (has_title and sentence.fact is None):
            continue
        if len(sentence.piece.text) <= room or not chosen:
            chosen.append(at)
            room -= len(sentence.piece.text) + 3
        elif room < _LENGTH / 4:
            break
    return sorted(chosen)


def _speaker(vetted: Vetted, sentence: Sentence) -> str:
    if sentence.fact is not None:
        warning = " (its code has changed since)" if sentence.fact in vetted.changed_facts else ""
        return f"{Ref('entry', vetted.item.id, sentence.fact)}{warning}: "
    if isinstance(vetted.item, Excerpt) and vetted.item.kind == "exchange":
        return "Person: " if sentence.part == "said" else "Agent: "
    return ""


def snippet(tx: Tx, vetted: Vetted, asked: Query) -> str:
    """A short entry whole. Of anything else, the sentences that match best, on one line for each speaker or fact."""
    item = vetted.item
    if isinstance(item, Entry) and not item.facts and len(item.content) <= _LENGTH:
        return item.content
    [match] = matches(tx, asked, [item])
    sentences, lines = sentences_of(item), []
    for speaker, numbers in groupby(_best(match, vetted.lost_facts), lambda at: _speaker(vetted, sentences[at])):
        words: list[str] = []
        last = None
        for at in numbers:
            if last is not None and at != last + 1:
                words.append("…")
            words.append(as_prose(sentences[at], sentences[at + 1] if at + 1 < len(sentences) else None))
            last = at
        lines.append(speaker + " ".join(words))
    return "\n".join(lines) or clip(title_of(item), _LENGTH)
