"""Choosing entries by their state, in SQL. What is "active" and what is "pending" is defined here."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_, select

from hardwon.model import ENTRY_TYPES, ClaimClass, Entry, EntryType, Excerpt, Freshness
from hardwon.store import conflicts, feedback
from hardwon.store import excerpts as excerpt_rows
from hardwon.store.engine.database import Tx
from hardwon.store.entries import where
from hardwon.store.tables.entries import entries
from hardwon.store.tables.excerpts import excerpts

MIN_CONFIDENCE = 0.5
MIN_LENGTH = 30
_AT_A_TIME = 500

STANDING = and_(entries.c.claim_class != "note", ~entries.c.dismissed, entries.c.superseded_by.is_(None))


@dataclass(frozen=True)
class Filter:
    """What is left unset does not matter. `words` must all occur in the title or content, in any case."""

    entry_type: EntryType | None = None
    claim_class: ClaimClass | None = None
    freshness: Freshness | None = None
    pending: bool | None = None
    standing: bool | None = None
    dismissed: bool | None = None
    compiled: bool | None = None
    words: tuple[str, ...] = ()


ACTIVE = Filter(claim_class="claim", freshness="current", standing=True)
PENDING = Filter(pending=True)
STALE = Filter(claim_class="claim", freshness="stale", standing=True)


def _within(windows: int, now: datetime) -> ColumnElement[bool]:
    recent = (
        and_(entries.c.entry_type == name, entries.c.last_relevant_at >= now - windows * traits.window)
        for name, traits in ENTRY_TYPES.items()
    )
    return or_(entries.c.pinned, *recent)


def fresh(freshness: Freshness, now: datetime) -> ColumnElement[bool]:
    current, unarchived = _within(1, now), _within(2, now)
    return {"current": current, "stale": and_(~current, unarchived), "archived": ~unarchived}[freshness]


def kept_back(tx: Tx) -> list[Select[Any]]:
    """Queries for the ids that a conflict or a complaint keeps from being promoted."""
    return [*conflicts.disputed(tx), feedback.withheld(tx)]


def is_pending(tx: Tx) -> ColumnElement[bool]:
    """What the next compile would take in: uncompiled active claims, and the evidence that it would promote."""
    promotable = and_(
        entries.c.confidence >= MIN_CONFIDENCE,
        entries.c.length >= MIN_LENGTH,
        entries.c.held.is_(None),
        *(entries.c.id.not_in(ids) for ids in kept_back(tx)),
    )
    uncompiled_claim = and_(entries.c.claim_class == "claim", entries.c.compiled_at.is_(None))
    evidence = and_(entries.c.claim_class == "evidence", promotable)
    return and_(STANDING, fresh("current", tx.now), or_(uncompiled_claim, evidence))


def conditions(tx: Tx, wanted: Filter) -> list[ColumnElement[bool]]:
    """For the store's other query modules."""
    found = [entries.c[name] == value for name in ("entry_type", "claim_class") if (value := getattr(wanted, name))]
    if wanted.freshness:
        found.append(fresh(wanted.freshness, tx.now))
    if wanted.pending is not None:
        found.append(is_pending(tx) if wanted.pending else ~is_pending(tx))
    switches: list[tuple[bool | None, ColumnElement[bool]]] = [
        (wanted.standing, STANDING),
        (wanted.dismissed, entries.c.dismissed),
        (wanted.compiled, entries.c.compiled_at.is_not(None)),
    ]
    found += [condition if on else ~condition for on, condition in switches if on is not None]
    text = entries.c.title + " " + entries.c.content
    return found + [text.icontains(word, autoescape=True) for word in wanted.words]


def matching(
    tx: Tx, wanted: Filter, *, newest_first: bool = False, limit: int | None = None, offset: int = 0
) -> list[Entry]:
    return where(tx, *conditions(tx, wanted), newest_first=newest_first, limit=limit, offset=offset)


def count(tx: Tx, wanted: Filter) -> int:
    query = select(func.count()).select_from(entries).filter_by(project_id=tx.project_id)
    return tx.conn.execute(query.where(*conditions(tx, wanted))).scalar_one()


def doubtful(tx: Tx, irrelevant_since: datetime) -> list[Entry]:
    long_ago = entries.c.last_relevant_at < irrelevant_since
    return where(tx, ~entries.c.dismissed, ~entries.c.pinned, entries.c.confidence < MIN_CONFIDENCE, long_ago)


def every_entry(tx: Tx) -> Iterator[Entry]:
    """In order of id, a few at a time."""
    last = 0
    while batch := where(tx, entries.c.id > last, limit=_AT_A_TIME):
        yield from batch
        last = batch[-1].id


def every_excerpt(tx: Tx) -> Iterator[tuple[str, Excerpt]]:
    """Each with its key, in order of id, a few at a time."""
    last = 0
    keys = select(excerpts.c.id, excerpts.c.key).filter_by(project_id=tx.project_id)
    while batch := excerpt_rows.where(tx, excerpts.c.id > last, limit=_AT_A_TIME):
        key_of = {row.id: row.key for row in tx.conn.execute(keys.where(excerpts.c.id.between(last, batch[-1].id)))}
        yield from ((key_of[excerpt.id], excerpt) for excerpt in batch)
        last = batch[-1].id
