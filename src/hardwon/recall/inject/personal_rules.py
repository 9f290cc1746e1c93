"""A person's own rules beside a project's notes. They come from another store, and give way to the project's rules."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from hardwon.knowledge.duplicate_or_conflict import relation
from hardwon.knowledge.intake import Intake
from hardwon.model import Entry
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject import block
from hardwon.recall.inject.block import Note
from hardwon.recall.inject.request import INJECTED, Choice, Occasion, objection_to, whole_note
from hardwon.recall.items import ref_of
from hardwon.store import entry_lists
from hardwon.store.engine.database import Tx
from hardwon.store.sessions.injections import Candidate

# What the project's log says in place of a rule's words, so that they are kept in one store only.
UNNAMED = "(a personal rule)"
_YIELDS = "this project's rules come first"
_PINNED_CHARACTERS = 800


def occasion_for(project: Occasion, own: Tx) -> Occasion:
    """The same firing, as the personal store sees it."""
    return replace(project, tx=own, checkout=None, contradictions={}, branch=None, uncaptured=tuple)


def _projects_rule(project: Occasion, rule: Entry) -> Vetted | None:
    """The project's own entry that says the same as a personal rule, or the opposite, if it applies here."""
    alike = Intake(project.tx, [rule], ()).look_alikes(rule)
    related = [entry for entry in alike if not entry.facts and relation(rule.content, entry.content) != "distinct"]
    for vetted in project.vet(related).values():
        objection = objection_to(project, vetted)
        if objection is None or objection.kind == "repeats":
            return vetted
    return None


def joined(project: Occasion, choice: Choice, personal: Choice) -> Choice:
    """The project's choice, and then the personal notes. Where the project has its own rule, that is given instead."""
    notes, logged = list(choice.notes), list(choice.candidates)
    for note in personal.notes:
        if len(notes) >= project.settings.max_injected_entries or not isinstance(note.item, Entry):
            break
        ours = _projects_rule(project, note.item)
        if ours is None:
            notes.append(replace(note, labels=(*note.labels, _YIELDS)))
            logged.append(Candidate(note.item.label, UNNAMED, note.item.confidence, INJECTED))
            continue
        logged.append(Candidate(note.item.label, UNNAMED, note.item.confidence, f"gives way to {ours.item.label}"))
        is_known = ours.item.label in project.shown or any(each.item.label == ours.item.label for each in notes)
        if not is_known and objection_to(project, ours) is None:
            notes.append(whole_note(ours))
    form = choice.form if len(notes) == len(choice.notes) else "notes"
    if notes and all(is_personal(note) for note in notes):
        form = "personal"
    return replace(choice, notes=notes, candidates=logged, form=form)


def pinned(project: Occasion, own: Occasion) -> list[Note]:
    """The pinned rules, for the start of a session, but for those on which the project has its own."""
    rules = [rule for rule in entry_lists.matching(own.tx, entry_lists.ACTIVE) if rule.pinned]
    vetted = own.vet(rules)
    notes = [
        whole_note(vetted[ref_of(rule)])
        for rule in rules
        if objection_to(own, vetted[ref_of(rule)]) is None and _projects_rule(project, rule) is None
    ]
    return block.fitting(notes, own.tx.now, _PINNED_CHARACTERS, "personal")


def is_personal(note: Note) -> bool:
    return isinstance(note.item, Entry) and note.item.personal


def left_out_of(text: str, notes: Sequence[Note], now: datetime) -> str:
    """An injected text as the project's log keeps it, with only the ids of the personal rules."""
    for note in filter(is_personal, notes):
        text = text.replace(block.shown(note, now), f"[{note.item.label}] {UNNAMED}")
    return text
