"""The rules of a commit, a pull request or a release, when a prompt starts one.

Such a prompt says too little to be matched by its words, and it is where a forgotten rule costs most.
"""

from collections.abc import Collection
from dataclasses import replace

from hardwon.model import Entry
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject import block
from hardwon.recall.inject.block import Note
from hardwon.recall.inject.request import INJECTED, Choice, Occasion, labels_of, objection_to
from hardwon.recall.items import ref_of, said_at
from hardwon.store.sessions import history
from hardwon.store.sessions.injections import Candidate
from hardwon.text.english import rituals
from hardwon.text.english.asides import SAID_OFTEN
from hardwon.text.english.rituals import Ritual
from hardwon.text.sentences import clip

_MOST_LOADED = 200
_MOST_WEIGHED = 8


def _label(rule: Entry) -> str:
    """A rule comes back for its ritual once in a session, even if the briefing had it long before."""
    return f"ritual:{rule.label}"


def _sessions(rule: Entry) -> int:
    """In how many sessions a person has said it."""
    return len({source.session for source in rule.sources if source.speaker == "person"})


def _belongs(rule: Entry, started: Collection[Ritual]) -> bool:
    return any(ritual.value in rule.tags or ritual in rituals.named_in(rule.content) for ritual in started)


def _withheld(occasion: Occasion, rule: Entry, vetted: Vetted) -> str | None:
    if vetted.conflicting:
        return "in conflict with another entry"
    objection = objection_to(occasion, vetted)
    # A rule that has had to be repeated was forgotten although the agent's instructions hold it.
    if objection is None or (objection.kind == "repeats" and _sessions(rule) > 1):
        return None
    return objection.text


def _note(rule: Entry, vetted: Vetted) -> Note:
    text = rule.content.removesuffix(SAID_OFTEN).strip()
    return Note(rule, text, labels_of(vetted), (), frozenset({rule.label, _label(rule)}))


def _length(occasion: Occasion, notes: list[Note]) -> int:
    return len(block.render(notes, occasion.tx.now, "ritual"))


def for_rituals(occasion: Occasion, started: Collection[Ritual]) -> Choice:
    """The rules that were said most often, as many as fit in the size of a pointer. The rest come the next time."""
    if not started:
        return Choice()
    rules = [
        rule
        for rule in history.conventions_holding(occasion.tx, rituals.KEYWORDS, _MOST_LOADED)
        if _belongs(rule, started) and _label(rule) not in occasion.shown and not occasion.remembers(rule)
    ]
    rules.sort(key=lambda rule: (rule.pinned, _sessions(rule), rule.reviewed, said_at(rule)), reverse=True)
    vetted = occasion.vet(rules[:_MOST_WEIGHED])
    notes: list[Note] = []
    logged = []
    for rule in rules[:_MOST_WEIGHED]:
        verdict = _withheld(occasion, rule, vetted[ref_of(rule)])
        note = _note(rule, vetted[ref_of(rule)])
        excess = _length(occasion, [*notes, note]) - block.POINTER_CHARACTERS
        if verdict is None and notes and (excess > 0 or len(notes) >= occasion.settings.max_injected_entries):
            verdict = "no room left"
        if verdict is None:
            notes.append(replace(note, title=clip(note.title, len(note.title) - max(excess, 0))))
        logged.append(Candidate(rule.label, rule.title, rule.confidence, verdict or INJECTED))
    return Choice(notes, logged, form="ritual")


def joined(recalled: Choice, rules: Choice) -> Choice:
    """One choice for a prompt that has both. The rules take the place of a pointer, and go before notes."""
    if not rules.notes:
        return replace(recalled, candidates=(*recalled.candidates, *rules.candidates))
    if not recalled.notes or recalled.form != "notes":
        return rules
    ruled = {note.item.label for note in rules.notes}
    notes = [*rules.notes, *(note for note in recalled.notes if note.item.label not in ruled)]
    others = [candidate for candidate in recalled.candidates if candidate.id not in ruled]
    return replace(recalled, notes=notes, candidates=(*rules.candidates, *others))
