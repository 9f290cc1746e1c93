"""Choosing quotes within a budget: the likeliest, nothing twice, and nothing without what overruled it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hardwon.model import Excerpt, Ref
from hardwon.recall.inject.already_said import Statement, Statements
from hardwon.recall.inject.quote_scores import Scored
from hardwon.recall.inject.quotes import Sentence, goes_on, quote_of, sentences_of
from hardwon.recall.inject.sources import Sources
from hardwon.recall.items import Item

# A quote whose score is this far behind the best one's is left out, even if there is room.
_BEHIND = 2.5
# What a quote loses if all its terms have been said. An agent says things thrice: it plans, it acts and it reports.
_REPEATED = 2
_MOST_TRIED = 40
_PARAGRAPH = 1300
# An item of at most this many passages states one thing, so its paragraphs belong together.
_SHORT_ITEM = 5
# The characters of an item's id, source and age.
_HEADING = 60


@dataclass
class Chosen:
    """The numbers of the chosen sentences of each item, in the order of choosing, and why others were `struck`."""

    sentences: dict[Ref, list[int]] = field(default_factory=dict)
    struck: dict[Ref, str] = field(default_factory=dict)
    terms: set[str] = field(default_factory=set)
    length: int = 0

    def new_in(self, each: Scored) -> list[Sentence]:
        """The quote's sentences that have not been chosen yet."""
        taken, quote = self.sentences.get(each.source.ref, []), each.quote
        return [sentence for at, sentence in zip(quote.span, quote.sentences, strict=True) if at not in taken]

    def cost_of(self, each: Scored) -> int:
        heading = 0 if each.source.ref in self.sentences else _HEADING
        return heading + sum(len(sentence.piece.text) + 1 for sentence in self.new_in(each))

    def add(self, each: Scored) -> None:
        self.length += self.cost_of(each)
        taken = self.sentences.setdefault(each.source.ref, [])
        taken += [at for at in each.quote.span if at not in taken]
        self.terms |= each.quote.terms

    def worth_of(self, each: Scored) -> float:
        """Its score, less for repeating what is chosen. To go on from chosen sentences is not to repeat them."""
        terms = frozenset[str]().union(*(sentence.terms for sentence in self.new_in(each)))
        return each.score - _REPEATED * (len(terms & self.terms) / len(terms) if terms else 1)

    def spans(self, ref: Ref, item: Item) -> list[range]:
        """The item's runs of consecutive sentences: the one that was chosen first, then the others in their order."""
        sentences, taken = sentences_of(item), self.sentences[ref]
        spans: list[range] = []
        for at in sorted(taken):
            if spans and spans[-1].stop == at and goes_on(sentences[at - 1], sentences[at]):
                spans[-1] = range(spans[-1].start, at + 1)
            else:
                spans.append(range(at, at + 1))
        return sorted(spans, key=lambda span: taken[0] not in span)


def _with_its_paragraph(each: Scored) -> Scored:
    """The quote, grown to the paragraph that it is in. Half of a rule misleads."""
    sentences, span = sentences_of(each.source.match.item), each.quote.span
    start, end = span.start, span.stop

    def belong_together(before: int, after: int) -> bool:
        if before < 0 or after >= len(sentences) or not goes_on(sentences[before], sentences[after]):
            return False
        return sentences[before].piece.block == sentences[after].piece.block and sentences[after].piece.kind == "prose"

    while belong_together(start - 1, start):
        start -= 1
    while belong_together(end - 1, end):
        end += 1
    whole = quote_of(sentences, range(start, end))
    return replace(each, quote=whole) if whole.length <= _PARAGRAPH and not sentences[end - 1].leads_in else each


def _why_struck(each: Scored, new: Sequence[Sentence], said: Statements, instructions: Statements) -> str | None:
    for sentence in new:
        if sentence.leads_in or len(sentence.terms) < 3:
            continue
        if other := said.repeated_by(sentence.piece.text, sentence.terms):
            return f"repeats {other.where}"
        other = instructions.contradicted_by(sentence.piece.text, sentence.terms)
        if other and isinstance(each.source.match.item, Excerpt):
            return f"contradicts {other.where}"
    return None


def _with_overruling(each: Scored, ranked: Sequence[Scored], sources: Sources, chosen: Chosen) -> list[Scored]:
    """The quote, after the best quote of what amended it and the person's answer to it, unless those are chosen."""
    group = [each]
    while amending := sources.amendments.get(group[0].source.ref):
        later = next((other for other in ranked if other.source.ref in amending), None)
        if later is None or later in group or any(ref in chosen.sentences for ref in amending):
            break
        group.insert(0, later)
    verdict = sources.verdicts.get(each.source.ref)
    if verdict and verdict not in chosen.sentences and each.quote.first.part == "reply":
        answer = next((other for other in ranked if other.source.ref == verdict), None)
        if answer:
            group.insert(-1, answer)
    return group


def choose(
    ranked: Sequence[Scored], sources: Sources, budget: int, most_items: int, said: Statements, instructions: Statements
) -> Chosen:
    """`said` is what the agent has already, or must not be given."""
    chosen = Chosen()
    left = [each for each in ranked[:_MOST_TRIED] if each.score >= ranked[0].score - _BEHIND]
    while left := [each for each in left if 0 < chosen.cost_of(each) <= budget - chosen.length]:
        best = max(left, key=chosen.worth_of)
        left.remove(best)
        if chosen.worth_of(best) < ranked[0].score - _BEHIND - 1:
            break
        for each in _with_overruling(best, ranked, sources, chosen):
            whole = _with_its_paragraph(each)
            is_central = not chosen.sentences or each.signals.closes
            is_short = len(each.source.match.passages) <= _SHORT_ITEM
            if is_central and is_short and chosen.length + chosen.cost_of(whole) <= budget:
                each = whole
            is_another_item = each.source.ref not in chosen.sentences
            if chosen.length + chosen.cost_of(each) > budget or len(chosen.sentences) + is_another_item > most_items:
                break
            new, label = chosen.new_in(each), each.source.match.item.label
            if reason := _why_struck(each, new, said, instructions):
                chosen.struck.setdefault(each.source.ref, reason)
                continue
            said += Statements(tuple(Statement(sentence.piece.text, sentence.terms, label) for sentence in new))
            chosen.add(each)
    return chosen
