"""The rules and decisions that concern a file, when it is first read or edited."""

from collections.abc import Sequence

from hardwon.checkout import globs
from hardwon.checkout.anchors import check
from hardwon.model import ENTRY_TYPES, Entry, Ref
from hardwon.recall.inject.block import Note
from hardwon.recall.inject.request import (
    INJECTED,
    PATIENCE,
    SHOWN,
    Choice,
    Occasion,
    objection,
    whole_note,
    with_conflicting,
)
from hardwon.recall.items import load, ref_of, said_at
from hardwon.store import confined
from hardwon.store.sessions.injections import Candidate

MOST = 2
_MOST_LOADED = 60
_MOST_WEIGHED = 10


def label_of(file: str) -> str:
    return f"file:{file}"


def _is_rule(entry: Entry) -> bool:
    """Research only describes the file, which the agent is about to see for itself; and a fix waits for its error."""
    return entry.live and not (entry.facts or entry.failure) and ENTRY_TYPES[entry.entry_type].kind == "practice"


def for_files(occasion: Occasion, files: Sequence[str]) -> Choice:
    """`files` are relative to the root, and new to the session."""
    tx, most = occasion.tx, min(MOST, occasion.settings.max_injected_entries)
    anchored = {id_ for file in files for id_ in check.anchored_to(tx, occasion.checkout, file, PATIENCE)}
    within = {id_ for id_, paths in confined.globs(tx).items() if any(globs.matches(paths, file) for file in files)}
    newest = [*sorted(anchored)[-_MOST_LOADED:], *sorted(within)[-_MOST_LOADED:]]
    rules = [
        item
        for item in load(tx, (Ref("entry", id_) for id_ in newest)).values()
        if isinstance(item, Entry) and _is_rule(item) and not occasion.remembers(item)
    ]
    rules.sort(
        key=lambda rule: (rule.pinned, rule.reviewed, rule.id in anchored, rule.active, said_at(rule)), reverse=True
    )
    notes: dict[str, Note] = {}
    logged = []
    vetted = occasion.vet(rules[:_MOST_WEIGHED])
    for rule in sorted(rules[:_MOST_WEIGHED], key=lambda rule: vetted[ref_of(rule)].feedback < 1):
        seen = vetted[ref_of(rule)]
        verdict = objection(occasion, seen) or (SHOWN if rule.label in occasion.shown else None)
        if not verdict and rule.label not in notes:
            sides = with_conflicting(occasion, seen)[:MOST] if seen.conflicting else [seen]
            if not notes or len(notes) + len(sides) <= most:
                notes |= {side.item.label: whole_note(side) for side in sides}
        verdict = verdict or (INJECTED if rule.label in notes else "no room left")
        logged.append(Candidate(rule.label, rule.title, rule.confidence, verdict))
    latest_first = sorted(notes.values(), key=lambda note: said_at(note.item), reverse=True)
    reason = "" if notes else "every rule was held back or already shown" if logged else "no rule concerns this file"
    return Choice(latest_first, logged, reason, seen=frozenset(map(label_of, files)) if logged else frozenset())
