"""The injection log, and what each session has been shown. Text must be redacted before it gets here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, func, insert, select

from hardwon.model import Ref
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.injections import injections, shown

KEPT = timedelta(days=30)
# The trigger under which a reminder is logged, beside the firing that carried it.
REMINDER = "reminder"


@dataclass(frozen=True)
class Candidate:
    """An item that was weighed. `score` is set against the firing's floor, and `verdict` says what became of it."""

    id: str
    title: str
    score: float
    verdict: str
    meaning: float | None = None
    shared_terms: tuple[str, ...] = ()


@dataclass(frozen=True)
class InjectionRecord:
    """One call of a hook. `prompt` is what was matched: a prompt, a failed command or a file's path."""

    time: datetime
    agent: str
    session_id: str
    trigger: str
    prompt: str
    reason: str
    floor: float | None
    candidates: tuple[Candidate, ...]
    injected: tuple[str, ...]
    text: str
    tokens: int
    research_tokens: int
    milliseconds: float


_COLUMNS = [injections.c[field.name] for field in fields(InjectionRecord)]
_SHOWN = select(shown.c.label).where(
    shown.c.project_id == bindparam("project"),
    shown.c.session_id == bindparam("session"),
    shown.c.subagent == bindparam("subagent"),
)
_PRUNE = [
    delete(table).where(table.c.project_id == bindparam("project"), table.c.time < bindparam("before"))
    for table in (injections, shown)
]


def record(tx: Tx, firing: InjectionRecord) -> None:
    row = vars(firing) | {"project_id": tx.project_id, "candidates": [vars(each) for each in firing.candidates]}
    tx.conn.execute(insert(injections), row)
    for statement in _PRUNE:
        tx.conn.execute(statement, {"project": tx.project_id, "before": tx.now - KEPT})


def recent(
    tx: Tx,
    limit: int,
    offset: int = 0,
    session_id: str | None = None,
    injected_only: bool = False,
    since: datetime | None = None,
) -> list[InjectionRecord]:
    query = select(*_COLUMNS).filter_by(project_id=tx.project_id).where(injections.c.time >= tx.now - KEPT)
    if session_id:
        query = query.where(injections.c.session_id.startswith(session_id, autoescape=True))
    if since:
        query = query.where(injections.c.time >= since)
    if injected_only:
        query = query.where(injections.c.tokens > 0)
    found = []
    for row in tx.conn.execute(
        query.order_by(injections.c.time.desc(), injections.c.id.desc()).limit(limit).offset(offset)
    ):
        candidates = tuple(Candidate(**each | {"shared_terms": tuple(each["shared_terms"])}) for each in row.candidates)
        found.append(replace(InjectionRecord(*row), candidates=candidates, injected=tuple(row.injected)))
    return found


def count(tx: Tx, session_id: str, trigger: str) -> int:
    query = select(func.count()).select_from(injections)
    return tx.conn.scalar(query.filter_by(project_id=tx.project_id, session_id=session_id, trigger=trigger)) or 0


def costs(tx: Tx) -> Iterator[tuple[str, list[str], int, int, float]]:
    """Each firing's trigger, injected ids, tokens, research tokens and milliseconds."""
    names = "trigger", "injected", "tokens", "research_tokens", "milliseconds"
    query = select(*(injections.c[name] for name in names)).filter_by(project_id=tx.project_id)
    return (tuple(row) for row in tx.conn.execute(query.where(injections.c.time >= tx.now - KEPT)))


def forget(tx: Tx, refs: Iterable[Ref], session_id: str | None, is_forgotten: Callable[[str], bool]) -> int:
    """Delete every record that weighed one of the items, was made in the session, or holds forgotten text."""
    labels = {str(Ref(ref.kind, ref.id)) for ref in refs}
    doomed = []
    for row in tx.conn.execute(select(injections).filter_by(project_id=tx.project_id)):
        named = {*row.injected, *(each["id"] for each in row.candidates)}
        words = (word for each in row.candidates for word in (each["title"], *each["shared_terms"]))
        in_session = session_id is not None and row.session_id == session_id
        if in_session or named & labels or is_forgotten(" ".join((row.prompt, row.text, *words))):
            doomed.append(row.id)
    for batch in in_batches(doomed):
        tx.conn.execute(delete(injections).where(injections.c.id.in_(batch)))
    return len(doomed)


def shown_in(tx: Tx, session_id: str, subagent: str) -> set[str]:
    return set(tx.conn.scalars(_SHOWN, {"project": tx.project_id, "session": session_id, "subagent": subagent}))


def shown_at(tx: Tx, session_id: str, label: str) -> datetime | None:
    context = {"project_id": tx.project_id, "session_id": session_id, "subagent": "", "label": label}
    found: datetime | None = tx.conn.scalar(select(shown.c.time).filter_by(**context))
    return found


def note_shown(tx: Tx, session_id: str, subagent: str, labels: Iterable[str]) -> None:
    context = {"project_id": tx.project_id, "session_id": session_id, "subagent": subagent, "time": tx.now}
    upsert(tx.conn, shown, [context | {"label": label} for label in set(labels)])


def clear_shown(tx: Tx, session_id: str) -> None:
    tx.conn.execute(delete(shown).filter_by(project_id=tx.project_id, session_id=session_id))
