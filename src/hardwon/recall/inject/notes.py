"""From sources to what is shown: notes within a budget, the latest first; or a pointer of one line."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.inject import quotes
from hardwon.recall.inject.already_said import Statements
from hardwon.recall.inject.block import Note, in_answer_to, pointer_room
from hardwon.recall.inject.quote_choice import ON_THE_SUBJECT, Chosen, choose
from hardwon.recall.inject.quote_scores import Scored
from hardwon.recall.inject.quote_sentences import request_of, sentences_of
from hardwon.recall.inject.quote_wording import wording
from hardwon.recall.inject.request import Occasion, labels_of, whole_note, with_conflicting
from hardwon.recall.inject.sources import TRAILS, Source, Sources
from hardwon.recall.items import Item, ref_of, said_at
from hardwon.text.sentences import clip, leading_sentences

# Quotes that hold this share of a request's terms name its subject.
_NAMED = 0.4
_MAY_CHANGE = "a later note may change this"


@dataclass
class Composed:
    """`left_out` says, for the log, why a source has no note."""

    notes: list[Note] = field(default_factory=list)
    left_out: dict[Ref, str] = field(default_factory=dict)


def _taken_back(sources: Sources) -> Statements:
    """A rule that is no longer served must not come back through the conversation that it was learnt from."""
    found = Statements()
    for source, objection in sources.refused.values():
        item = source.vetted.item
        if isinstance(item, Entry) and not item.facts and objection.takes_back:
            said = [each.quote for each in item.sources[:3] if each.quote]
            found += Statements.of("\n\n".join([item.content, *said]), f"{item.label}, {objection.text}")
    return found


def _wanted_whole(sources: Sources) -> list[Source]:
    """The entries that passed the gate or amend something. Claims come first, so that their echoes are cut."""
    amending = sources.amending
    whole = [source for source in sources.allowed.values() if source.is_whole]
    best = max((source.weighed.odds for source in whole if source.weighed), default=0)

    def is_wanted(source: Source) -> bool:
        if source.ref in amending:
            return True
        return bool(source.weighed and source.weighed.earns_pointer and source.weighed.odds >= best - TRAILS)

    return sorted(filter(is_wanted, whole), key=lambda source: (source.ref not in amending, not source.vetted.reviewed))


def _add_whole(occasion: Occasion, sources: Sources, composed: Composed, said: Statements) -> Statements:
    """Add the entries that are shown as they were written. Returns `said` with what they say."""
    for source in _wanted_whole(sources):
        item = source.vetted.item
        assert isinstance(item, Entry)
        if any(note.item.label == item.label for note in composed.notes):
            continue
        own = Statements.of(item.content, item.label)
        # Whether two claims say the same is for the gates to judge. Evidence may only echo what is being shown.
        if not source.vetted.reviewed and not source.vetted.conflicting and (repeated := said.repeats_all(own)):
            composed.left_out[source.ref] = f"repeats {repeated.where}"
        elif len(composed.notes) < occasion.settings.max_injected_entries:
            sides = with_conflicting(occasion, source.vetted) if source.vetted.conflicting else [source.vetted]
            room = max(occasion.settings.max_injected_entries - len(composed.notes), 2)
            composed.notes += map(whole_note, sides[:room])
            said += own
    return said


def _line(source: Source, span: range) -> str:
    item, first = source.match.item, sentences_of(source.match.item)[span.start]
    text = wording(item, span)
    if first.fact is not None:
        warning = " (its code has changed since)" if first.fact in source.vetted.changed_facts else ""
        return f"{Ref('entry', item.id, first.fact)}{warning}: {text}"
    if first.part == "said" and isinstance(item, Excerpt) and item.kind == "exchange":
        return f"The person said: {text}"
    return text


def _heading(finding: Entry, lines: Sequence[str]) -> str:
    """A title is a subject and then what was found. That is left out if it is cut short, or if a line says it."""
    subject, _, found = finding.title.partition(": ")
    if found.endswith("…") or any(found in line for line in lines):
        return subject
    return finding.title


def _unnamed_request(item: Item, quoted: Sequence[quotes.Quote], said: Statements) -> str | None:
    """What was asked, if the quotes do not say what they are about. A reply seldom names its subject again."""
    request = request_of(item) if isinstance(item, Excerpt) else None
    if request is None or any(quote.first.part == "said" for quote in quoted):
        return None
    text, terms = request.piece.text, request.terms
    if said.repeated_by(text, terms) or said.contradicted_by(text, terms):
        return None
    named = terms & frozenset[str]().union(*(quote.terms for quote in quoted))
    return text if len(named) < _NAMED * len(terms) else None


def _quoted_note(source: Source, chosen: Chosen, said: Statements) -> Note:
    """A finding is headed by its title, and anything else by its first quote."""
    item = source.match.item
    labels, covers = labels_of(source.vetted), frozenset({item.label})
    lines = [_line(source, span) for span in chosen.spans(source.ref)]
    if isinstance(item, Entry) and item.facts:
        return Note(item, _heading(item, lines), labels, tuple(lines), covers)
    if request := _unnamed_request(item, chosen.quotes[source.ref], said):
        labels = (*labels, in_answer_to(request))
    return Note(item, "\n".join(lines), labels, (), covers)


def _with_warning(note: Note, sources: Sources, shown: set[Ref]) -> Note:
    if shown.intersection(sources.amendments.get(ref_of(note.item), ())):
        return replace(note, labels=(*note.labels, _MAY_CHANGE))
    return note


def compose(occasion: Occasion, sources: Sources, ranked: Sequence[Scored], budget: int) -> Composed:
    """The notes, the latest first, because it overrules the others. `budget` is in characters, for the quotes.

    Entries that are shown whole are never cut, and half of their length is taken from the budget.
    """
    composed = Composed()
    said = _add_whole(occasion, sources, composed, occasion.instructions + _taken_back(sources))
    room = occasion.settings.max_injected_entries - len(composed.notes)
    budget -= sum(len(note.title) + sum(map(len, note.lines)) for note in composed.notes) // 2
    chosen = choose(ranked, sources, budget, room, said, occasion.instructions)
    composed.notes += (_quoted_note(sources.allowed[ref], chosen, said) for ref in chosen.quotes)
    composed.left_out |= chosen.struck
    shown = {ref_of(note.item) for note in composed.notes}
    warned = (_with_warning(note, sources, shown) for note in composed.notes)
    composed.notes = sorted(warned, key=lambda note: said_at(note.item), reverse=True)
    return composed


def pointer_label(item: Item) -> str:
    """What counts as shown after a pointer that left something out. The item may still earn a note."""
    return f"pointer:{item.label}"


def point(occasion: Occasion, sources: Sources, ranked: Sequence[Scored]) -> Composed:
    """One line on the likeliest source: an entry's own words, or else the best quote."""
    composed = Composed()
    said = _add_whole(occasion, sources, composed, occasion.instructions + _taken_back(sources))
    if composed.notes:
        note = composed.notes[0]
        text = " ".join(note.lines) or note.title
    else:
        overruling = {*sources.verdicts.values(), *sources.amending}
        telling = [each for each in ranked if each.signals.terms >= ON_THE_SUBJECT or each.source.ref in overruling]
        chosen = choose(telling, sources, quotes.LONGEST_STATEMENT + 300, 1, said, occasion.instructions)
        composed.left_out |= chosen.struck
        if not chosen.quotes:
            return composed
        source = sources.allowed[next(iter(chosen.quotes))]
        text = _line(source, chosen.quotes[source.ref][0].span)
        note = Note(source.match.item, text, labels_of(source.vetted), (), frozenset({source.match.item.label}))
    room = pointer_room(note, occasion.tx.now)
    gist = leading_sentences(text, room) or clip(text, room)
    is_all = isinstance(note.item, Entry) and len(gist) >= len(" ".join(note.item.content.split()))
    covers = note.covers if is_all else frozenset({pointer_label(note.item)})
    composed.notes = [replace(note, title=gist, lines=(), covers=covers)]
    return composed
