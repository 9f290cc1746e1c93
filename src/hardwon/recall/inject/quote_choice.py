"""Choosing quotes within a budget: the likeliest, nothing twice, and nothing without what overruled it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.model import Excerpt, Ref
from hardwon.recall.inject.already_said import Statement, Statements
from hardwon.recall.inject.quote_scores import SHORT_MESSAGE, Scored
from hardwon.recall.inject.quote_sentences import goes_on
from hardwon.recall.inject.quotes import Quote, quotes_of
from hardwon.recall.inject.sources import Sources

# A quote whose score is this far behind the best one's is left out, even if there is room.
_BEHIND = 2.5
# What a quote loses if all its terms have been said. An agent says things thrice: it plans, it acts and it reports.
_REPEATED = 2
_MOST_TRIED = 40
# More stretches of one item than this read as scraps.
_MOST_RUNS = 2
# What a quote loses for coming from yet another item. More of one conversation is easier to follow than bits of many.
_ANOTHER_ITEM = 0.3
# A runner-up of fewer characters is a stray remark: in the best quote's session, and in another.
_STRAY = 60
_STRAY_ELSEWHERE = 150
# A runner-up from another session is about something else if its item matches less than this share as well.
_ALIKE = 0.7
# A quote that holds this much of the prompt's terms shows by itself what it has to do with the prompt.
ON_THE_SUBJECT = 0.4
# The characters of an item's id, source and age.
_HEADING = 60


@dataclass
class Chosen:
    """The chosen quotes of each item, in the order of choosing, and why others were `struck`."""

    quotes: dict[Ref, list[Quote]] = field(default_factory=dict)
    struck: dict[Ref, str] = field(default_factory=dict)
    terms: set[str] = field(default_factory=set)
    length: int = 0

    def has(self, each: Scored) -> bool:
        return any(quote.span == each.quote.span for quote in self.quotes.get(each.source.ref, ()))

    def would_scatter(self, each: Scored) -> bool:
        """Whether the quote would be one stretch too many of its item. A finding's facts each stand alone."""
        ref, span = each.source.ref, each.quote.span
        if ref not in self.quotes or each.quote.first.part == "fact":
            return False
        runs = self.spans(ref)
        return len(runs) >= _MOST_RUNS and not any(span.stop == run.start or span.start == run.stop for run in runs)

    def cost_of(self, each: Scored) -> int:
        return each.quote.length + (0 if each.source.ref in self.quotes else _HEADING)

    def add(self, each: Scored) -> None:
        self.length += self.cost_of(each)
        self.quotes.setdefault(each.source.ref, []).append(each.quote)
        self.terms |= each.quote.terms

    def worth_of(self, each: Scored) -> float:
        """Its score, less for repeating what is chosen, and for needing a note of its own."""
        worth = each.score - _REPEATED * len(each.quote.terms & self.terms) / len(each.quote.terms)
        return worth if each.source.ref in self.quotes else worth - _ANOTHER_ITEM

    def spans(self, ref: Ref) -> list[range]:
        """The item's runs of consecutive quotes, in order: after its outcome, a plan would pass for the next step."""
        spans: list[range] = []
        last: Quote | None = None
        for quote in sorted(self.quotes[ref], key=lambda quote: quote.span.start):
            if last and last.span.stop == quote.span.start and goes_on(last.sentences[-1], quote.first):
                spans[-1] = range(spans[-1].start, quote.span.stop)
            else:
                spans.append(quote.span)
            last = quote
        return spans


def _is_old_request(each: Scored) -> bool:
    """Whether a person only asked for something then, in a short message. What came of it says more."""
    item = each.source.match.item
    if each.quote.first.part != "said" or not isinstance(item, Excerpt) or item.kind != "exchange":
        return False
    if each.signals.taught or each.signals.concludes or len(item.said) >= SHORT_MESSAGE:
        return False
    is_under_way = item.position == 0 and not item.reply
    if item.files or is_under_way:
        return True
    return any(quote.first.part == "reply" for quote in quotes_of(item))


def _is_stray(each: Scored, best: Scored) -> bool:
    """Whether it is worth reading only if nothing is better: a few words, or words on something else."""
    part, match = each.quote.first.part, each.source.match
    if part == "said" and each.signals.taught:
        return False
    if part == "fact":
        return each.signals.terms < ON_THE_SUBJECT if each.source is not best.source else not each.signals.terms
    session = match.item.session_id
    if each.source is best.source or each.signals.taught or (session and session == best.source.match.item.session_id):
        return each.quote.length < _STRAY
    return each.quote.length < _STRAY_ELSEWHERE or match.likeness < _ALIKE * best.signals.session


def _worth_trying(ranked: Sequence[Scored]) -> list[Scored]:
    answers = [each for each in ranked[:_MOST_TRIED] if not _is_old_request(each)]
    close = [each for each in answers if each.score >= ranked[0].score - _BEHIND] or answers[:1]
    return close[:1] + [each for each in close[1:] if not _is_stray(each, close[0])]


def _why_struck(each: Scored, said: Statements, instructions: Statements) -> str | None:
    for sentence in each.quote.sentences:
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
        if later is None or later in group or any(ref in chosen.quotes for ref in amending):
            break
        group.insert(0, later)
    verdict = sources.verdicts.get(each.source.ref)
    if verdict and verdict not in chosen.quotes and each.quote.first.part == "reply":
        answer = next((other for other in ranked if other.source.ref == verdict), None)
        if answer:
            group.insert(-1, answer)
    return group


def choose(
    ranked: Sequence[Scored], sources: Sources, budget: int, most_items: int, said: Statements, instructions: Statements
) -> Chosen:
    """`said` is what the agent has already, or must not be given."""
    chosen = Chosen()
    left = _worth_trying(ranked)
    while left := [each for each in left if not chosen.has(each) and chosen.cost_of(each) <= budget - chosen.length]:
        best = max(left, key=chosen.worth_of)
        left.remove(best)
        if chosen.would_scatter(best):
            continue
        if chosen.quotes and chosen.worth_of(best) < ranked[0].score - _BEHIND - 1:
            break
        for each in _with_overruling(best, ranked, sources, chosen):
            is_another_item = each.source.ref not in chosen.quotes
            if chosen.length + chosen.cost_of(each) > budget or len(chosen.quotes) + is_another_item > most_items:
                break
            if reason := _why_struck(each, said, instructions):
                chosen.struck.setdefault(each.source.ref, reason)
                continue
            label = each.source.match.item.label
            said += Statements(tuple(Statement(one.piece.text, one.terms, label) for one in each.quote.sentences))
            chosen.add(each)
    return chosen
