"""Feedback on entries, facts and excerpts, and what it adds up to."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import cast, get_args

from hardwon.choices import one_of
from hardwon.knowledge import clean_text, lifecycle
from hardwon.model import FeedbackType, Ref
from hardwon.store import entries, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.feedback import WITHHOLDING, Feedback

USEFUL_STEP = 0.1


@dataclass(frozen=True)
class Verdict:
    """The feedback on one item, summed. `withheld` and `withheld_facts` must not be injected."""

    useful: int = 0
    irrelevant: int = 0
    needs_update: bool = False
    withheld: bool = False
    withheld_facts: frozenset[int] = frozenset()


def feedback_type_of(name: str) -> FeedbackType:
    return cast(FeedbackType, one_of(name, get_args(FeedbackType), "a type of feedback", "type"))


def _voice(given: Feedback) -> tuple[object, ...]:
    """A key that is equal for feedback which counts only once.

    An agent has one voice a session, or one a day if its session is unknown. All of a person's feedback counts.
    """
    if given.author_kind != "agent":
        return (given.uid,)
    return (given.about.kind, given.about.id, given.type, given.session_id or (given.author, given.time.date()))


def verdicts(tx: Tx, refs: Iterable[Ref]) -> dict[Ref, Verdict]:
    """The feedback on each of these entries and excerpts, summed up. Those that have none are left out."""
    found: dict[Ref, Verdict] = {}
    heard = set()
    for given in feedback.about(tx, refs):
        whole = replace(given.about, fact=None)
        verdict = found.get(whole, Verdict())
        weight = 0 if _voice(given) in heard else 1
        heard.add(_voice(given))
        if given.type == "useful":
            verdict = replace(verdict, useful=verdict.useful + weight)
        elif given.type == "irrelevant":
            verdict = replace(verdict, irrelevant=verdict.irrelevant + weight)
        elif given.settled:
            continue
        elif given.type not in WITHHOLDING:
            verdict = replace(verdict, needs_update=True)
        elif given.about.fact is None:
            verdict = replace(verdict, withheld=True)
        else:
            verdict = replace(verdict, withheld_facts=verdict.withheld_facts | {given.about.fact})
        found[whole] = verdict
    return found


def receive(tx: Tx, given: Feedback) -> bool:
    """Keep feedback, made here or on another machine, and act on it. Returns whether it counted."""
    earlier = feedback.about(tx, [given.about])
    if feedback.known(tx, [given.uid]):
        return False
    safe = clean_text.remark(tx.redactor, given.content)
    feedback.save(tx, replace(given, content=safe, session_id=clean_text.label(given.session_id)))
    if given.type not in ("useful", "irrelevant"):
        return True
    if any(_voice(other) == _voice(given) for other in earlier):
        return False
    if given.type != "useful" or given.about.kind != "entry":
        return True
    if entry := entries.get(tx, given.about.id):
        confidence = min(1.0, round(entry.confidence + USEFUL_STEP, 4))
        clock = max(entry.last_relevant_at, given.time)
        lifecycle.change(tx, entry, "found useful", in_node=False, confidence=confidence, last_relevant_at=clock)
    return True


def give(tx: Tx, about: Ref, kind: FeedbackType, content: str, session_id: str | None = None) -> bool:
    author = tx.author
    session_id = session_id or author.session_id
    return receive(tx, Feedback(uuid.uuid4().hex, about, kind, content, tx.now, author.kind, author.name, session_id))
