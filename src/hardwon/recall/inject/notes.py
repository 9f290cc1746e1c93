"""From the matches that were picked to the notes that are shown: within a budget, nothing twice, the latest first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject import quotes
from hardwon.recall.inject.already_said import Statements
from hardwon.recall.inject.block import Note
from hardwon.recall.inject.request import INJECTED, SHOWN, Occasion, marks_of, whole_note, with_rivals
from hardwon.recall.items import ref_of
from hardwon.recall.match.topics import Topic
from hardwon.text.english.sentence_kinds import EVERYDAY, STEERING

# Characters for each long item (a conversation or a finding) in order of merit, by how many there are.
BUDGETS = ((1400,), (1000, 600), (800, 500, 400))
_SHORT = 700
# What is left of an item once its main sentence is struck is seldom more than an acknowledgement.
_REMAINDER = 250


@dataclass(frozen=True)
class Pick:
    topic: Topic
    vetted: Vetted
    revised_by: Ref | None = None
    amends: bool = False

    def holds(self, ref: Ref) -> bool:
        return any(member.ref == ref for member in self.topic.members)

    @property
    def is_whole(self) -> bool:
        item = self.vetted.item
        return isinstance(item, Entry) and not item.facts and (len(item.content) <= _SHORT or bool(self.vetted.rivals))

    @property
    def is_long(self) -> bool:
        return not self.is_whole and sum(len(member.passages) for member in self.topic.members) > 2


def _trusted(occasion: Occasion, topic: Topic) -> Topic:
    """Without the other exchanges of the topic that were reported wrong."""
    others = occasion.vet([member.item for member in topic.members if member is not topic.seed])
    kept = (member for member in topic.members if member is topic.seed or not others[member.ref].doubted)
    return replace(topic, members=tuple(kept))


def _only_asks(topic: Topic, shown: Sequence[quotes.Quote]) -> bool:
    """Whether it is the same request made before, with no answer left in it."""
    statements = (quote.terms for quote in shown if not quote.piece.text.endswith("?"))
    news = frozenset[str]().union(*statements) - topic.seed.asked.weights.keys() - EVERYDAY - STEERING
    return isinstance(topic.seed.item, Excerpt) and len(news) < 2


def _quoted(occasion: Occasion, pick: Pick, budget: int, said: Statements) -> Note | str:
    """The note, or why there is none."""
    topic, item = _trusted(occasion, pick.topic), pick.vetted.item

    def struck(sentence: str, held: frozenset[str]) -> str | None:
        if other := said.repeated_by(sentence, held):
            return f"repeats {other.where}"
        other = occasion.instructions.contradicted_by(sentence, held) if isinstance(item, Excerpt) else None
        return f"contradicts {other.where}" if other else None

    ranked = quotes.quotes(topic, pick.vetted.lost_facts)
    title = quotes.title(topic)
    chosen = quotes.within(quotes.beyond(title, ranked), budget, lambda *sentence: bool(struck(*sentence)))
    main = (quote for at, quote in enumerate(ranked) if not at or quote.passage.part == "said")
    reason = next(filter(None, (struck(quote.piece.text, quote.terms) for quote in main)), None)
    if reason and sum(len(quote.piece.text) for quote in chosen) < _REMAINDER:
        return reason
    in_title = (quote for quote in ranked if quote.piece.text in title)
    # In an amendment, one new word may be the whole news.
    if not ranked or (not pick.amends and _only_asks(topic, [*chosen, *in_title])):
        return "it adds nothing to the prompt"
    if isinstance(item, Excerpt) and any(struck(each.text, each.terms) for each in Statements.of(title, "").each):
        title = "An earlier conversation" if item.kind == "exchange" else "An earlier commit"
    shown_as = topic.members[chosen[0].place[0]].item if chosen else item
    lines = tuple(quotes.lines(topic, chosen, pick.vetted.changed_facts))
    covers = frozenset(str(member.ref) for member in topic.members)
    return Note(shown_as, title, marks_of(pick.vetted), lines, covers)


def _whole(occasion: Occasion, pick: Pick, said: Statements) -> list[Note] | str:
    if pick.vetted.rivals:
        return [whole_note(side) for side in with_rivals(occasion, pick.vetted)]
    note = whole_note(pick.vetted)
    # Whether two claims say the same is for the gates to judge. Evidence may only echo what is being shown.
    if "unreviewed" in note.marks:
        own = Statements.of("\n".join(note.lines) or note.title, "").each
        repeats = [said.repeated_by(each.text, each.terms) for each in own]
        if repeats and repeats[0] and all(repeats):
            return f"repeats {repeats[0].where}"
    return [note]


def _statements(note: Note) -> Statements:
    text = "\n\n".join([note.title, *(line.split(": ", 1)[-1] if ": " in line[:40] else line for line in note.lines)])
    return Statements.of(text.replace(" … ", "\n\n"), note.item.label)


def compose(occasion: Occasion, picks: Sequence[Pick], taken_back: Statements) -> tuple[list[Note], dict[Ref, str]]:
    """The notes, and what became of each pick.

    What the session has seen is composed like the rest and then left out. So the same prompt gets nothing the
    second time, rather than the runners-up.
    """
    budgets = list(BUDGETS[min(sum(pick.is_long for pick in picks), len(BUDGETS)) - 1])
    said = occasion.instructions + taken_back
    groups: list[tuple[datetime, list[Note]]] = []
    outcomes: dict[Ref, str] = {}
    covered: set[str] = set()
    room = occasion.settings.max_injected_entries
    # A claim goes first, so that it is the conversation behind it that gets cut as a repeat.
    for pick in sorted(picks, key=lambda pick: not (pick.is_whole and "unreviewed" not in pick.vetted.marks)):
        ref = pick.topic.seed.ref
        if str(ref) in covered or room <= 0 or (pick.is_long and not budgets):
            outcomes.setdefault(ref, "no room left")
            continue
        made = (
            _whole(occasion, pick, said)
            if pick.is_whole
            else _quoted(occasion, pick, budgets[0] if pick.is_long else _SHORT, said)
        )
        if isinstance(made, str):
            outcomes[ref] = made
            continue
        notes = (
            [made]
            if isinstance(made, Note)
            else [note for note in made if note.item.label not in covered][: max(room, 2)]
        )
        del budgets[: pick.is_long]
        room -= len(notes)
        for note in notes:
            said, covered = said + _statements(note), covered | note.covers
        unseen = any(
            note.item.label not in occasion.shown and (len(notes) > 1 or str(ref) not in occasion.shown)
            for note in notes
        )
        verdict = INJECTED if unseen else SHOWN
        outcomes |= {ref_of(note.item): f"{verdict}: it goes with {ref}" for note in notes} | {ref: verdict}
        if pick.revised_by and outcomes.get(pick.revised_by) in (INJECTED, SHOWN):
            notes = [replace(note, marks=(*note.marks, "a later note may change this")) for note in notes]
        groups += [(pick.topic.time, notes)] * unseen
    return [note for _, notes in sorted(groups, key=lambda group: group[0], reverse=True) for note in notes], outcomes
