"""Keeping entries in step with the lessons that they were made from, while nobody has taken them over."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.capture.lessons.second_thoughts import SecondThought
from hardwon.capture.lessons.worth import Lesson, subject_of
from hardwon.capture.sessions.save import Tally
from hardwon.knowledge import lifecycle
from hardwon.knowledge.add import AddOptions, add
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import FIXED_TAG, Draft, Entry, Source
from hardwon.store import entries, entry_history, excerpts
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import history, sightings

_LONGEST_QUOTE = 1000
_FIXED = " Fixed"
# Two titles name one symptom if they share this many terms, and this much of the shorter one.
_LEAST_SHARED = 3
_SAME_SYMPTOM = 0.7


def draft_of(lesson: Lesson) -> Draft:
    found_in = lesson.found_in
    source = Source(
        found_in.time, "agent", found_in.agent, found_in.session_id, branch=found_in.branch, quote=_quote(lesson)
    )
    return Draft(
        f"{lesson.text}{_FIXED}." if lesson.fixed else lesson.text,
        lesson.entry_type,
        "capture",
        lesson.title,
        tags=(FIXED_TAG,) if lesson.fixed else (),
        confidence=lesson.confidence,
        source=source,
    )


def _quote(lesson: Lesson) -> str:
    """The line that the lesson was read in, as it stands. `forget` finds each of the two from the other by it."""
    subject = subject_of(lesson.core)
    lines = reversed(lesson.found_in.reply.splitlines())
    return max(lines, key=lambda line: len(subject & subject_of(line))).strip()[:_LONGEST_QUOTE]


def with_commit(content: str, commit: str | None) -> str:
    """The text of a fixed bug, naming the commit."""
    if commit and content.endswith(f"{_FIXED}."):
        return f"{content.removesuffix('.')} in {commit[:7]}."
    return content


def untouched(tx: Tx, found: Sequence[Entry]) -> list[Entry]:
    """Those that are still as capture left them. One that was published, edited or said again is somebody's now."""
    raw = [one for one in found if one.claim_class == "evidence" and one.live and not one.pinned]
    changes = entry_history.of_entries(tx, (one.id for one in raw))
    return [one for one in raw if not any(past.action in ("edited", "repeated") for past in changes.get(one.id, ()))]


def keep_lessons(tx: Tx, lessons: Sequence[tuple[Lesson, Draft]], tally: Tally) -> None:
    """Add the new ones, and bring the others up to date. One that was forgotten or taken back stays away."""
    known = sightings.known(tx, (lesson.key for lesson, _ in lessons))
    ours = {one.id: one for one in untouched(tx, list(entries.get_many(tx, known.values()).values()))}
    stored = excerpts.get_many(tx, (lesson.found_in.id for lesson, _ in lessons))
    barred = forgotten(tx)
    told = history.overheard(tx)
    for lesson, draft in lessons:
        if lesson.found_in.id not in stored or barred.bars(draft):
            continue
        entry = ours.get(known.get(lesson.key, 0))
        if lesson.fixed and not lesson.disproved:
            replaced = [one.id for one in told if one != entry and _replaces(lesson, one)]
            entries.delete_many(tx, [one.id for one in untouched(tx, list(entries.get_many(tx, replaced).values()))])
        if lesson.key not in known and not lesson.disproved:
            told += _add(tx, lesson, draft, tally)
        elif entry and entry.session_id == lesson.found_in.session_id:
            _update(tx, entry, lesson, draft)


def _replaces(later: Lesson, earlier: Entry) -> bool:
    """Whether a fixed bug is the last word on an earlier account of the same symptom.

    That account left it open, as when a fix is planned in one session and made in the next. Or it is of the same
    session, whose first fix was then not enough.
    """
    if earlier.entry_type != "bug" or earlier.created_at >= later.found_in.time:
        return False
    if earlier.fixed and earlier.session_id != later.found_in.session_id:
        return False
    ours, theirs = subject_of(later.title), subject_of(earlier.title)
    return len(ours & theirs) >= max(_LEAST_SHARED, _SAME_SYMPTOM * min(len(ours), len(theirs)))


def _add(tx: Tx, lesson: Lesson, draft: Draft, tally: Tally) -> list[Entry]:
    """Returns the new entry, or none if it was there already."""
    # An agent that says a thing twice has not confirmed it.
    added = add(tx, draft, AddOptions(repeats=False))
    if added.entry:
        sightings.record(tx, {lesson.key: added.entry.id})
    if added.entry is None or added.outcome != "added":
        return []
    tally.evidence.add(added.entry.id)
    return [added.entry]


def _update(tx: Tx, entry: Entry, lesson: Lesson, draft: Draft) -> None:
    if lesson.disproved:
        entries.delete_many(tx, [entry.id])
        return
    commit = entry.sources[0].commit
    content = tx.redactor(with_commit(draft.content, commit))
    if content == entry.content or not draft.source:
        return
    source = replace(draft.source, commit=commit, quote=tx.redactor(draft.source.quote or ""))
    values = {"content": content, "title": tx.redactor(lesson.title), "sources": (source,), "anchors": draft.anchors}
    entries.save(tx, lifecycle.changed(tx, entry, tags=draft.tags, confidence=lesson.confidence, **values))


def take_back(tx: Tx, thoughts: Sequence[SecondThought]) -> None:
    """Delete the lessons that an agent has since found wrong or undone. Their excerpts stay."""
    if thoughts:
        told = [one for one in history.overheard(tx) if one.sources[0].speaker == "agent"]
        wrong = [one for one in told if any(thought.takes_back(one) for thought in thoughts)]
        entries.delete_many(tx, [one.id for one in untouched(tx, wrong)])
