"""Choosing entries by their state, in SQL. What is "active" and what is "pending" is defined here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from typing import Any

from sqlalchemy import ColumnElement, Select, Text, and_, func, literal_column, or_, select

from hardwon.model import ENTRY_TYPES, ClaimClass, Entry, EntryType, Excerpt, Freshness, Ref
from hardwon.store import conflicts, feedback
from hardwon.store import excerpts as excerpt_rows
from hardwon.store.engine.database import Tx
from hardwon.store.entries import where
from hardwon.store.tables.entries import entries
from hardwon.store.tables.excerpts import excerpts

MIN_CONFIDENCE = 0.5
MIN_LENGTH = 30
_AT_A_TIME = 500
_LISTS_AS_TEXT = {
    "sqlite": (
        "(SELECT group_concat(json_extract(value, '$.text'), ' ') FROM json_each(entries.facts))",
        "(SELECT group_concat(value, ' ') FROM json_each(entries.tags))",
    ),
    "postgresql": (
        "(SELECT string_agg(fact ->> 'text', ' ') FROM json_array_elements(entries.facts) AS fact)",
        "(SELECT string_agg(tag, ' ') FROM json_array_elements_text(entries.tags) AS tag)",
    ),
}

STANDING = and_(entries.c.claim_class != "note", ~entries.c.dismissed, entries.c.superseded_by.is_(None))


@dataclass(frozen=True)
class Filter:
    """Which entries to list. What is left unset does not matter.

    Each of `words` must name the entry or occur in its text, in any case.
    """

    entry_type: EntryType | None = None
    claim_class: ClaimClass | None = None
    freshness: Freshness | None = None
    pending: bool | None = None
    live: bool | None = None
    dismissed: bool | None = None
    superseded: bool | None = None
    compiled: bool | None = None
    words: tuple[str, ...] = ()


ACTIVE = Filter(claim_class="claim", freshness="current", live=True)
PENDING = Filter(pending=True)
STALE = Filter(claim_class="claim", freshness="stale", live=True)


def _within(windows: int, now: datetime) -> ColumnElement[bool]:
    recent = (
        and_(entries.c.entry_type == name, entries.c.last_relevant_at >= now - windows * traits.window)
        for name, traits in ENTRY_TYPES.items()
    )
    return or_(entries.c.pinned, *recent)


def fresh(freshness: Freshness, now: datetime) -> ColumnElement[bool]:
    current, unarchived = _within(1, now), _within(2, now)
    return {"current": current, "stale": and_(~current, unarchived), "archived": ~unarchived}[freshness]


def _not_to_promote(tx: Tx) -> list[Select[Any]]:
    return [*conflicts.in_conflict(tx), feedback.withheld(tx)]


def kept_back(tx: Tx) -> list[Select[Any]]:
    """Queries for the ids that a conflict or a complaint can keep from being pending."""
    return [*_not_to_promote(tx), *conflicts.between_claims(tx)]


def is_pending(tx: Tx) -> ColumnElement[bool]:
    """What the next compile would take in: uncompiled active claims, and the evidence that it would promote."""
    promotable = and_(
        entries.c.confidence >= MIN_CONFIDENCE,
        entries.c.length >= MIN_LENGTH,
        entries.c.held.is_(None),
        *(entries.c.id.not_in(ids) for ids in _not_to_promote(tx)),
    )
    uncompiled_claim = and_(
        entries.c.claim_class == "claim",
        entries.c.compiled_at.is_(None),
        entries.c.id.not_in(feedback.withheld(tx)),
        # The wiki must not state both sides of a conflict.
        *(entries.c.id.not_in(ids) for ids in conflicts.between_claims(tx)),
    )
    evidence = and_(entries.c.claim_class == "evidence", promotable)
    return and_(STANDING, fresh("current", tx.now), or_(uncompiled_claim, evidence))


def _whole_text(tx: Tx) -> ColumnElement[str]:
    """The title, content, facts and tags."""
    parts: list[ColumnElement[str]] = [entries.c.title, entries.c.content]
    parts += [func.coalesce(literal_column(sql, Text), "") for sql in _LISTS_AS_TEXT[tx.conn.dialect.name]]
    return reduce(lambda text, part: text + " " + part, parts)


def _in_any_case(letter: str) -> str:
    cases = sorted({case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1})
    return f"[{''.join(cases)}]" if len(cases) > 1 else re.escape(letter)


def _holds(tx: Tx, word: str) -> ColumnElement[bool]:
    text = _whole_text(tx)
    if word.isascii():
        occurs = text.icontains(word, autoescape=True)
    else:
        # Neither database can be relied on to know the cases of other letters.
        occurs = text.regexp_match("".join(map(_in_any_case, word)))
    name = word.strip("[]").lower()
    ways = [occurs, entries.c.node_id == name, entries.c.uid == name]
    ref = Ref.parse(name)
    if ref and name.startswith("k"):
        ways.append(entries.c.id == ref.id)
    return or_(*ways)


def conditions(tx: Tx, wanted: Filter) -> list[ColumnElement[bool]]:
    """The SQL conditions that a filter stands for. This is for the store's other query modules."""
    found = [entries.c[name] == value for name in ("entry_type", "claim_class") if (value := getattr(wanted, name))]
    if wanted.freshness:
        found.append(fresh(wanted.freshness, tx.now))
    if wanted.pending is not None:
        found.append(is_pending(tx) if wanted.pending else ~is_pending(tx))
    switches: list[tuple[bool | None, ColumnElement[bool]]] = [
        (wanted.live, STANDING),
        (wanted.dismissed, entries.c.dismissed),
        (wanted.superseded, entries.c.superseded_by.is_not(None)),
        (wanted.compiled, entries.c.compiled_at.is_not(None)),
    ]
    for is_wanted, condition in switches:
        if is_wanted is not None:
            found.append(condition if is_wanted else ~condition)
    return found + [_holds(tx, word) for word in wanted.words]


def matching(
    tx: Tx, wanted: Filter, *, newest_first: bool = False, limit: int | None = None, offset: int = 0
) -> list[Entry]:
    return where(tx, *conditions(tx, wanted), newest_first=newest_first, limit=limit, offset=offset)


def count(tx: Tx, wanted: Filter) -> int:
    query = select(func.count()).select_from(entries).filter_by(project_id=tx.project_id)
    return tx.conn.execute(query.where(*conditions(tx, wanted))).scalar_one()


def is_listed(tx: Tx, entry_id: int, wanted: Filter) -> bool:
    return bool(where(tx, entries.c.id == entry_id, *conditions(tx, wanted)))


def doubtful(tx: Tx, irrelevant_since: datetime) -> list[Entry]:
    long_ago = entries.c.last_relevant_at < irrelevant_since
    return where(tx, ~entries.c.dismissed, ~entries.c.pinned, entries.c.confidence < MIN_CONFIDENCE, long_ago)


def every_entry(tx: Tx) -> Iterator[Entry]:
    """Every entry in order of id, read a few hundred at a time."""
    last = 0
    while batch := where(tx, entries.c.id > last, limit=_AT_A_TIME):
        yield from batch
        last = batch[-1].id


def every_excerpt(tx: Tx) -> Iterator[tuple[str, Excerpt]]:
    """Every excerpt with its key, in order of id, read a few hundred at a time."""
    last = 0
    keys = select(excerpts.c.id, excerpts.c.key).filter_by(project_id=tx.project_id)
    while batch := excerpt_rows.where(tx, excerpts.c.id > last, limit=_AT_A_TIME):
        key_of = {row.id: row.key for row in tx.conn.execute(keys.where(excerpts.c.id.between(last, batch[-1].id)))}
        yield from ((key_of[excerpt.id], excerpt) for excerpt in batch)
        last = batch[-1].id
