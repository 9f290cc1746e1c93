"""Reasons, found by hardwon itself, for a person to look at an entry."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.knowledge import flags


@dataclass(frozen=True)
class Flag:
    entry_id: int
    reason: str
    detail: str
    time: datetime
    settled: bool = False


def every(tx: Tx, entry_id: int | None = None) -> list[Flag]:
    query = select(*(flags.c[name] for name in Flag.__annotations__)).filter_by(project_id=tx.project_id)
    query = query if entry_id is None else query.filter_by(entry_id=entry_id)
    return [Flag(*row) for row in tx.conn.execute(query.order_by(flags.c.entry_id, flags.c.reason))]


def save(tx: Tx, flag: Flag) -> None:
    upsert(tx.conn, flags, [vars(flag) | {"project_id": tx.project_id}])


def settle(tx: Tx, entry_id: int) -> None:
    tx.conn.execute(update(flags).filter_by(project_id=tx.project_id, entry_id=entry_id).values(settled=True))


def remove(tx: Tx, entry_id: int, reason: str) -> None:
    tx.conn.execute(delete(flags).filter_by(project_id=tx.project_id, entry_id=entry_id, reason=reason))
