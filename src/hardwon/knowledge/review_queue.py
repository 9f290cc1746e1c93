"""The review queue: stale claims, flagged entries, broken anchors and conflicts."""

from dataclasses import dataclass, replace
from datetime import datetime

from hardwon.knowledge import clean_text
from hardwon.model import ENTRY_TYPES, PERSONAL, Entry, Ref
from hardwon.store import conflicts, counts, entries, entry_lists, excerpts, feedback, flags
from hardwon.store.engine.database import Tx
from hardwon.store.flags import Flag
from hardwon.text.dates import local_day
from hardwon.text.plain import title_of

FOR_EVERY_PROJECT = "for_every_project"


@dataclass(frozen=True)
class ReviewItem:
    """One reason to look at `id`: `conflict`, `stale`, a type of feedback, or a flag such as `broken_anchor`."""

    id: Ref
    title: str
    reason: str
    detail: str
    since: datetime
    conflict_id: int | None = None


def flag(tx: Tx, entry_id: int, reason: str, detail: str = "") -> None:
    """Queue an entry. Once a person has reviewed it, the same reason and detail do not queue it again."""
    detail = clean_text.remark(tx.redactor, detail)
    known = any((old.reason, old.detail) == (reason, detail) for old in flags.every(tx, entry_id))
    if not known and entries.get(tx, entry_id):
        flags.save(tx, Flag(entry_id, reason, detail, tx.now))


def unflag(tx: Tx, entry_id: int, reason: str) -> None:
    """Take a flag back, because its cause has gone by itself."""
    flags.remove(tx, entry_id, reason)


def _stale(entry: Entry) -> ReviewItem:
    since = entry.last_relevant_at + ENTRY_TYPES[entry.entry_type].window
    detail = f"last relevant on {local_day(entry.last_relevant_at)}"
    return ReviewItem(Ref("entry", entry.id, personal=entry.personal), entry.title, "stale", detail, since)


def _titles(tx: Tx, refs: set[Ref]) -> dict[Ref, str]:
    """The titles of the excerpts, and of the live entries and each of their facts."""
    titles = {}
    for entry in entries.get_many(tx, {ref.id for ref in refs if ref.kind == "entry"}).values():
        if entry.live:
            titles[Ref("entry", entry.id)] = entry.title
            titles |= {Ref("entry", entry.id, fact.number): title_of(fact.text) for fact in entry.facts}
    for excerpt in excerpts.get_many(tx, {ref.id for ref in refs if ref.kind == "excerpt"}).values():
        titles[Ref("excerpt", excerpt.id)] = title_of(excerpt.said or excerpt.reply)
    return titles


def raised(tx: Tx) -> list[ReviewItem]:
    """The conflicts, complaints and flags."""

    def ref_to(entry_id: int, fact: int | None = None) -> Ref:
        return Ref("entry", entry_id, fact, personal=tx.project_id == PERSONAL)

    items = []
    for conflict in conflicts.every_open(tx):
        detail = f"with {ref_to(conflict.older_id)}: {conflict.rationale}"
        items.append(ReviewItem(ref_to(conflict.newer_id), "", "conflict", detail, conflict.detected_at, conflict.id))
    for given in feedback.unsettled(tx):
        about = ref_to(given.about.id, given.about.fact) if given.about.kind == "entry" else given.about
        items.append(ReviewItem(about, "", given.type, given.content, given.time))
    for flag in flags.every(tx):
        if not flag.settled:
            items.append(ReviewItem(ref_to(flag.entry_id), "", flag.reason, flag.detail, flag.time))
    titles = _titles(tx, {item.id for item in items})
    return [replace(item, title=titles[item.id]) for item in items if item.id in titles]


def queue(tx: Tx, limit: int | None = None, offset: int = 0) -> list[ReviewItem]:
    """A page of the review queue: conflicts first, then complaints and flags, then stale claims."""
    first = raised(tx)
    page = first[offset:][:limit]
    room = None if limit is None else limit - len(page)
    stale = entry_lists.matching(tx, entry_lists.STALE, limit=room, offset=max(0, offset - len(first)))
    return page + [_stale(entry) for entry in stale]


def queue_length(tx: Tx) -> int:
    """How many items the review queue has. Call it only in a read transaction."""
    return len(raised(tx)) + counts.counts(tx).stale
