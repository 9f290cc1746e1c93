"""A project at a glance: what waits for a person, how its knowledge has grown and aged, and how injection goes."""

import statistics
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from hardwon.model import ENTRY_TYPES, ClaimClass, EntryType, Freshness
from hardwon.project.entries.check import queue_gone_anchors
from hardwon.project.workspace import Workspace
from hardwon.store import counts
from hardwon.store.engine.database import Tx
from hardwon.text.dates import local_day, midnight
from hardwon.wiki.health_score import Score, score_of, tally

GROWTH_POINTS = 30
ACTIVITY_DAYS = 14


@dataclass(frozen=True)
class Waiting:
    pending: int
    review: int


@dataclass(frozen=True)
class Size:
    """How many of the entries that stand today had been said by the end of `day`."""

    day: date
    claims: int
    evidence: int


@dataclass(frozen=True)
class Holdings:
    """Of the entries that are neither rejected nor replaced."""

    active_claims: int
    growth: tuple[Size, ...]
    freshness: dict[EntryType, Counter[Freshness]]


@dataclass(frozen=True)
class Activity:
    """The hooks' work in the period that begins on `day`."""

    day: date
    firings: int
    injections: int
    tokens: int
    median_milliseconds: float | None


@dataclass(frozen=True)
class Overview:
    health: Score
    holdings: Holdings
    days: tuple[Activity, ...]
    in_all: Activity


def waiting(ws: Workspace) -> Waiting:
    with ws.db.read() as tx:
        counted = tally(tx)
    return Waiting(counted.counts.pending, counted.review_count)


def _growth(said: Mapping[tuple[date, ClaimClass], int], today: date) -> tuple[Size, ...]:
    age = (today - min((day for day, _ in said), default=today)).days
    step = max(1, -(-age // (GROWTH_POINTS - 1)))
    added: Counter[tuple[int, str]] = Counter()
    for (day, claim_class), size in said.items():
        added[max(0, (today - day).days // step), claim_class] += size
    sizes, claims, evidence = [], 0, 0
    for steps_ago in reversed(range(GROWTH_POINTS)):
        claims, evidence = claims + added[steps_ago, "claim"], evidence + added[steps_ago, "evidence"]
        sizes.append(Size(date.fromordinal(max(1, today.toordinal() - steps_ago * step)), claims, evidence))
    return tuple(sizes)


def _holdings(tx: Tx) -> Holdings:
    kinds = counts.by_kind(tx)
    freshness: dict[EntryType, Counter[Freshness]] = {name: Counter() for name in ENTRY_TYPES}
    for (entry_type, _, fresh), size in kinds.items():
        freshness[entry_type][fresh] += size
    active = sum(kinds.get((name, "claim", "current"), 0) for name in ENTRY_TYPES)
    return Holdings(active, _growth(counts.by_day(tx), tx.now.astimezone(UTC).date()), freshness)


def _activity(day: date, firings: list[tuple[datetime, int, float]]) -> Activity:
    tokens = [injected for _, injected, _ in firings]
    median = statistics.median(milliseconds for _, _, milliseconds in firings) if firings else None
    return Activity(day, len(firings), sum(map(bool, tokens)), sum(tokens), median)


def overview(ws: Workspace) -> Overview:
    queue_gone_anchors(ws)
    with ws.db.read() as tx:
        health = score_of(tx, ws.checkout, ws.settings.kb_max_context_words, [str(problem) for problem in ws.problems])
        holdings = _holdings(tx)
        first = local_day(tx.now) - timedelta(days=ACTIVITY_DAYS - 1)
        firings = counts.firings_since(tx, midnight(first))
    days = [first + timedelta(days=number) for number in range(ACTIVITY_DAYS)]
    each_day = tuple(_activity(day, [firing for firing in firings if local_day(firing[0]) == day]) for day in days)
    return Overview(health, holdings, each_day, _activity(first, firings))
