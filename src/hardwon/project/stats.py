"""What injection has cost, beside what it may have saved."""

import statistics
from collections import Counter
from dataclasses import dataclass

from hardwon.model import Ref
from hardwon.project.workspace import Workspace
from hardwon.recall.items import load, title_of
from hardwon.store.sessions import injections

ESTIMATE = (
    "This is an estimate: tokens are counted as four characters each, and an agent might not have "
    "repeated the research that a finding stood in for."
)
_MOST_USED = 5


@dataclass(frozen=True)
class TriggerStats:
    trigger: str
    firings: int
    injections: int
    tokens: int
    median_milliseconds: float


@dataclass(frozen=True)
class Use:
    id: str
    title: str
    times: int


@dataclass(frozen=True)
class Stats:
    """Over the `days` that the injection log keeps. `tokens_injected` includes the `reminder_tokens`."""

    days: int
    firings: int
    injections: int
    tokens_injected: int
    research_tokens: int
    estimate: str
    triggers: tuple[TriggerStats, ...]
    most_injected: tuple[Use, ...]
    reminders: int = 0
    reminder_tokens: int = 0


def stats(ws: Workspace) -> Stats:
    by_trigger: dict[str, list[tuple[int, float]]] = {}
    uses: Counter[Ref] = Counter()
    research = 0
    with ws.db.read() as tx:
        for trigger, injected, tokens, research_tokens, milliseconds in injections.costs(tx):
            by_trigger.setdefault(trigger, []).append((tokens, milliseconds))
            uses.update(filter(None, map(Ref.parse, injected)))
            research += research_tokens
        items = load(tx, dict(uses.most_common(_MOST_USED)))
    reminders = [tokens for tokens, _ in by_trigger.pop(injections.REMINDER, [])]
    triggers = tuple(
        TriggerStats(
            trigger,
            firings=len(rows),
            injections=sum(tokens > 0 for tokens, _ in rows),
            tokens=sum(tokens for tokens, _ in rows),
            median_milliseconds=round(statistics.median(milliseconds for _, milliseconds in rows), 1),
        )
        for trigger, rows in sorted(by_trigger.items())
    )
    return Stats(
        days=injections.KEPT.days,
        firings=sum(each.firings for each in triggers),
        injections=sum(each.injections for each in triggers),
        tokens_injected=sum(each.tokens for each in triggers) + sum(reminders),
        research_tokens=research,
        estimate=ESTIMATE,
        triggers=triggers,
        most_injected=tuple(
            Use(str(ref), title_of(items[ref]), times) for ref, times in uses.most_common(_MOST_USED) if ref in items
        ),
        reminders=len(reminders),
        reminder_tokens=sum(reminders),
    )
