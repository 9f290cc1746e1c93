"""Choosing the agents' lessons to offer for the wiki: the best, each once, and no more than a person will read."""

from hardwon.capture.lessons.worth import subject_of
from hardwon.knowledge import lifecycle
from hardwon.knowledge.intake import Intake
from hardwon.model import Entry
from hardwon.store.engine.database import Tx
from hardwon.store.entry_lists import MIN_CONFIDENCE
from hardwon.store.sessions import history

MOST_WORDS = 1400
# Stores hold these words in `Entry.held`. If they were reworded, what is held already would never be released.
TOLD_BETTER = "another entry tells this better"
NO_ROOM = "better lessons fill the room for automatically captured text"
# A lesson is told already if another entry holds this share of its terms.
_COVERED = 0.5


def shortlist(tx: Tx) -> None:
    """Hold back the evidence that is not among the best, and release what now is.

    A person's words never lack room. They are held only if their agent wrote the same lesson down, with its reason.
    """
    offered = [
        entry
        for entry in history.overheard(tx)
        if entry.confidence >= MIN_CONFIDENCE and entry.held in (None, TOLD_BETTER, NO_ROOM)
    ]
    lessons = [entry for entry in offered if all(source.speaker == "agent" for source in entry.sources)]
    recorded = history.recorded_in(tx, {entry.session_id or "" for entry in offered})
    for rule in offered:
        if rule not in lessons and rule.claim_class == "evidence":
            is_told = len(rule.sources) == 1 and _is_told(rule, recorded.get(rule.session_id or "", []))
            lifecycle.hold(tx, rule, TOLD_BETTER if is_told else None)
    lessons.sort(key=lambda entry: (entry.confidence, entry.created_at), reverse=True)
    room = MOST_WORDS - sum(map(_words, offered)) + sum(map(_words, lessons))
    intake = Intake(tx, lessons, ())
    chosen: list[Entry] = []
    for lesson in lessons:
        claims = filter(_is_live_claim, intake.look_alikes(lesson))
        why = None
        if _words(lesson) > room:
            why = NO_ROOM
        elif _is_told(lesson, [*chosen, *claims, *recorded.get(lesson.session_id or "", [])]):
            why = TOLD_BETTER
        if why is None:
            chosen.append(lesson)
            room -= _words(lesson)
        if lesson.claim_class == "evidence":
            lifecycle.hold(tx, lesson, why)


def _words(entry: Entry) -> int:
    return len(entry.content.split())


def _is_live_claim(entry: Entry) -> bool:
    return entry.claim_class == "claim" and entry.live


def _is_told(lesson: Entry, others: list[Entry]) -> bool:
    subject = subject_of(lesson.content)

    def tells_it(other: Entry) -> bool:
        return other.title == lesson.title or len(subject & subject_of(other.content)) >= _COVERED * len(subject)

    return lesson.claim_class == "evidence" and any(tells_it(other) for other in others if other.id != lesson.id)
