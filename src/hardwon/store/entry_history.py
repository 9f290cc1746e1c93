"""The history of each entry: what was done to it, by whom and when, and the values that were replaced."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import func, insert, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.tables.knowledge import changes


@dataclass(frozen=True)
class Change:
    entry_id: int
    action: str
    time: datetime
    author_kind: str
    author: str
    session_id: str | None = None
    detail: str = ""
    before: Mapping[str, Any] = field(default_factory=dict)


def made(tx: Tx, entry_id: int, action: str, detail: str = "", **before: object) -> Change:
    """A change by this transaction's author, now."""
    return Change(entry_id, action, tx.now, tx.author.kind, tx.author.name, tx.author.session_id, detail, before)


def record(tx: Tx, *done: Change) -> None:
    if done:
        tx.conn.execute(insert(changes), [vars(change) | {"project_id": tx.project_id} for change in done])


def drop_reasons(tx: Tx, successors: Collection[str]) -> None:
    """Blank why anything was superseded by the entries with these labels. Such a reason restates the successor."""
    query = select(changes.c.id, changes.c.entry_id, changes.c.detail)
    for row in tx.conn.execute(query.filter_by(project_id=tx.project_id, action="superseded")).all():
        successor, _, reason = row.detail.removeprefix("by ").partition(": ")
        if successor not in successors:
            continue
        tx.conn.execute(update(changes).filter_by(id=row.id).values(detail=""))
        # Undoing a supersession keeps its reason as an earlier value.
        for later in tx.conn.execute(select(changes).filter_by(project_id=tx.project_id, entry_id=row.entry_id)).all():
            if later.before.get("supersession_reason") == reason:
                before = later.before | {"supersession_reason": None}
                tx.conn.execute(update(changes).filter_by(id=later.id).values(before=before))


def of_entries(tx: Tx, ids: Iterable[int]) -> dict[int, list[Change]]:
    """The changes to each of these entries, oldest first."""
    query = select(*(changes.c[name] for name in Change.__annotations__)).filter_by(project_id=tx.project_id)
    found: dict[int, list[Change]] = {}
    for batch in in_batches(ids):
        # Sorted here: asked to order by id, SQLite scans the whole table rather than use the index.
        rows = tx.conn.execute(query.add_columns(changes.c.id).where(changes.c.entry_id.in_(batch)))
        for row in sorted(rows, key=lambda row: row.id):
            found.setdefault(row.entry_id, []).append(Change(*row[:-1]))
    return found


def entries_changed_at(tx: Tx, time: datetime, action: str) -> set[int]:
    """The entries to which the transaction of that time did this. All its changes have the same time."""
    query = select(changes.c.entry_id).filter_by(project_id=tx.project_id, time=time, action=action)
    return set(tx.conn.scalars(query))


def agents_adds(tx: Tx, since: datetime) -> int:
    """How many entries the author, an agent, has added since then."""
    query = select(func.count()).select_from(changes).where(changes.c.time >= since, changes.c.action == "added")
    mine = query.filter_by(project_id=tx.project_id, author_kind="agent", author=tx.author.name)
    return tx.conn.execute(mine).scalar_one()


def agents_claims(tx: Tx, session_id: str | None, since: datetime) -> int:
    """How many claims an agent has added since then in this session; with no session, how many the author has."""
    query = select(func.count()).select_from(changes).where(changes.c.time >= since, changes.c.action == "added")
    query = query.filter_by(project_id=tx.project_id, author_kind="agent", session_id=session_id, detail="claim")
    return tx.conn.execute(query if session_id else query.filter_by(author=tx.author.name)).scalar_one()
