"""Counts of a project's entries that cost the same at any size, and the hooks' firings. For read transactions.

Entries are counted in blocks of ids, and the counts are kept in memory. After a write, only the blocks that it touched
are counted again.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import bindparam, case, func, select

from hardwon.model import ClaimClass, EntryType, Freshness
from hardwon.store import entry_lists
from hardwon.store.engine.database import Tx
from hardwon.store.entries import last_deletion, last_id
from hardwon.store.tables.entries import entries
from hardwon.store.tables.injections import injections

BLOCK = 1000
# Claims go stale with no write to mark it, after a month at the soonest.
_LIFETIME_SECONDS = 600
_IN_BLOCK = entries.c.id.between(bindparam("first"), bindparam("last"))

# Counts the block that its parameters name.
_Count = Callable[[Mapping[str, int]], Counter[Any]]
_Survey = Callable[[Tx], _Count]
# Entries' ids, each with the number of a query that keeps it from being pending.
_KeptBack = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class _Census:
    """The counts of each block at one revision. They can be brought up to date for as long as `stamp` holds.

    `kept_back` is remembered because it makes entries pending, or not, without any change to them.
    """

    stamp: Hashable = None
    revision: int = -1
    kept_back: _KeptBack = frozenset()
    blocks: Mapping[int, Counter[Any]] = field(default_factory=dict)
    total: Counter[Any] = field(default_factory=Counter)


@lru_cache(512)
def _last(database: Hashable, project_id: str, survey: _Survey) -> list[_Census]:
    """A one-item list that holds the latest census. That is replaced and never changed, so threads can share it."""
    return [_Census()]


def _touched(tx: Tx, old: _Census, kept_back: _KeptBack) -> set[int]:
    changed = select(entries.c.id).filter_by(project_id=tx.project_id).where(entries.c.revision > old.revision)
    flipped = (entry_id for entry_id, _ in kept_back ^ old.kept_back)
    return {entry_id // BLOCK for entry_id in (*tx.conn.scalars(changed), *flipped)}


def _counted(tx: Tx, survey: _Survey) -> Counter[Any]:
    """The totals of a survey, for which only the blocks that have changed are counted again."""
    slot = _last(tx.conn.engine.url, tx.project_id, survey)
    old, stamp = slot[0], (tx.now.timestamp() // _LIFETIME_SECONDS, last_deletion(tx))
    if (old.stamp, old.revision) == (stamp, tx.revision):
        return old.total
    queries = enumerate(entry_lists.kept_back(tx))
    kept_back = frozenset((entry_id, number) for number, ids in queries for entry_id in tx.conn.scalars(ids))
    if old.stamp == stamp and old.revision < tx.revision:
        touched = _touched(tx, old, kept_back)
    else:
        old, touched = _Census(), set(range(last_id(tx) // BLOCK + 1))
    count, blocks, total = survey(tx), dict(old.blocks), old.total.copy()
    for block in touched:
        total.subtract(blocks.get(block, ()))
        blocks[block] = count({"first": block * BLOCK, "last": (block + 1) * BLOCK - 1})
        total.update(blocks[block])
    slot[0] = new = _Census(stamp, tx.revision, kept_back, blocks, +total)
    return new.total


@dataclass(frozen=True)
class Counts:
    total: int = 0
    compiled: int = 0
    dismissed: int = 0
    pending: int = 0
    stale: int = 0


def _states(tx: Tx) -> _Count:
    query = select(
        func.count().label("total"),
        func.count().filter(entries.c.compiled_at.is_not(None), ~entries.c.dismissed).label("compiled"),
        func.count().filter(entries.c.dismissed).label("dismissed"),
        func.count().filter(entry_lists.is_pending(tx)).label("pending"),
        func.count().filter(*entry_lists.conditions(tx, entry_lists.STALE)).label("stale"),
    ).where(entries.c.project_id == tx.project_id, _IN_BLOCK)
    return lambda block: Counter(tx.conn.execute(query, block).one()._asdict())


def counts(tx: Tx) -> Counts:
    return Counts(**_counted(tx, _states))


def _live_by(tx: Tx, *traits: Any) -> _Count:
    each = select(*traits).where(entries.c.project_id == tx.project_id, _IN_BLOCK, entry_lists.STANDING).subquery()
    query = select(*each.c, func.count()).group_by(*each.c)
    return lambda block: Counter({row[:-1]: row[-1] for row in tx.conn.execute(query, block)})


def _kinds(tx: Tx) -> _Count:
    current, stale = entry_lists.fresh("current", tx.now), entry_lists.fresh("stale", tx.now)
    freshness = case((current, "current"), (stale, "stale"), else_="archived")
    return _live_by(tx, entries.c.entry_type, entries.c.claim_class, freshness.label("freshness"))


def by_kind(tx: Tx) -> Mapping[tuple[EntryType, ClaimClass, Freshness], int]:
    """How many live entries there are of each type, class and freshness."""
    return _counted(tx, _kinds)


def _days(tx: Tx) -> _Count:
    return _live_by(tx, func.date(entries.c.created_at).label("day"), entries.c.claim_class)


def by_day(tx: Tx) -> Mapping[tuple[date, ClaimClass], int]:
    """How many live entries of each class were first said on each day (UTC)."""
    return {(date.fromisoformat(str(day)), kind): size for (day, kind), size in _counted(tx, _days).items()}


def firings_since(tx: Tx, start: datetime) -> list[tuple[datetime, int, float]]:
    """The time, injected tokens and milliseconds of each hook call since `start`."""
    query = select(injections.c.time, injections.c.tokens, injections.c.milliseconds)
    rows = tx.conn.execute(query.filter_by(project_id=tx.project_id).where(injections.c.time >= start))
    return [(row.time, row.tokens, row.milliseconds) for row in rows]
