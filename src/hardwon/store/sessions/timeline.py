"""The project's sessions in order of their last exchange, and which of them are jobs.

A job is a scheduled or headless run: nobody speaks after its first prompt, and that prompt opens other such
sessions too. Every prompt needs this, so it is kept in memory, and only new excerpts are read.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from sqlalchemy import bindparam, func, select

from hardwon.lru import Lru
from hardwon.store.engine.database import Tx
from hardwon.store.tables.excerpts import excerpts
from hardwon.text.plain import digest
from hardwon.text.wrappers import is_scheduled

LEAST_RUNS = 3
_COMPARED = 300
# A statement takes only so many values.
_MOST_LISTED = 20_000
_NUMBERS = re.compile(r"[0-9a-f]*[0-9][0-9a-f]*")
_column = excerpts.c
_SAID = func.substr(_column.said, 1, _COMPARED).label("said")
_CHANGED = (
    select(_column.session_id, _column.position, _column.time, _column.branch, _SAID)
    .where(_column.project_id == bindparam("project"), _column.revision > bindparam("after"))
    .where(_column.session_id.is_not(None), _column.kind == "exchange")
)


@dataclass(frozen=True)
class Span:
    """One session. `branches` says when it last worked on each; None stands for a branch that was not recorded.

    `only_prompt` is a digest of its first prompt, less dates and other numbers.
    """

    session_id: str
    began: datetime
    ended: datetime
    last_position: int = 0
    branches: Mapping[str | None, datetime] = field(default_factory=dict)
    only_prompt: str | None = None
    is_conversation: bool = False
    is_scheduled: bool = False


@dataclass(frozen=True)
class Timeline:
    spans: Mapping[str, Span]
    revision: int

    @cached_property
    def _runs(self) -> list[list[Span]]:
        """The sessions of each job, oldest first."""
        by_prompt: dict[str, list[Span]] = {}
        for span in sorted(self.spans.values(), key=lambda span: span.ended):
            if span.only_prompt and not span.is_conversation:
                by_prompt.setdefault(span.only_prompt, []).append(span)
        return [runs for runs in by_prompt.values() if len(runs) >= LEAST_RUNS or runs[0].is_scheduled]

    @cached_property
    def jobs(self) -> frozenset[str]:
        """The ids of the sessions that are runs of a job."""
        return frozenset(span.session_id for runs in self._runs for span in runs)

    @cached_property
    def earlier_runs(self) -> tuple[str, ...]:
        """The runs that a later run of the same job has outdated."""
        return tuple(span.session_id for runs in self._runs for span in runs[:-1])[-_MOST_LISTED:]

    @cached_property
    def _endings(self) -> list[datetime]:
        return sorted(span.ended for span in self.spans.values() if span.session_id not in self.jobs)

    def sessions_since(self, moment: datetime) -> int:
        """How many sessions of people went on after this moment."""
        return len(self._endings) - bisect_right(self._endings, moment)


def _extended(span: Span, position: int, time: datetime, branch: str | None, said: str) -> Span:
    span = replace(
        span,
        began=min(span.began, time),
        ended=max(span.ended, time),
        last_position=max(span.last_position, position),
        branches={**span.branches, branch: max(time, span.branches.get(branch, time))},
    )
    if not said:
        return span
    if position:
        return replace(span, is_conversation=True)
    wording = " ".join(_NUMBERS.sub("0", said.lower()).split())
    return replace(span, only_prompt=digest(wording), is_scheduled=is_scheduled(said))


_known: Lru[tuple[str, str], Timeline] = Lru(16)


def of(tx: Tx, *, writes: bool = False) -> Timeline:
    """The timeline as the transaction sees it. A forgotten session lingers, wordless, until the process ends.

    What a transaction that `writes` sees is not remembered, because it may yet grow or be rolled back.
    """
    # A store restored from a backup is another file under the same name.
    key = f"{tx.conn.engine.url} {tx.conn.info.get('inode')}", tx.project_id
    known = _known.get(key)
    if known is None or known.revision > tx.revision:
        known = Timeline({}, -1)
    if known.revision == tx.revision:
        return known
    spans = dict(known.spans)
    for row in tx.conn.execute(_CHANGED, {"project": tx.project_id, "after": known.revision}):
        span = spans.get(row.session_id) or Span(row.session_id, row.time, row.time)
        spans[row.session_id] = _extended(span, row.position, row.time, row.branch, row.said)
    timeline = Timeline(spans, tx.revision)
    if not writes:
        _known.put(key, timeline)
    return timeline
