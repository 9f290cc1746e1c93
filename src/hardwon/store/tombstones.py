"""Digests of what was forgotten."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.knowledge import tombstones

Kind = Literal["session", "excerpt", "uid", "text", "phrase"]


@dataclass(frozen=True)
class Tombstone:
    kind: Kind
    digest: str
    time: datetime
    length: int = 0
    checksum: int = 0


def every(tx: Tx) -> list[Tombstone]:
    query = select(*(tombstones.c[name] for name in Tombstone.__annotations__)).filter_by(project_id=tx.project_id)
    return [Tombstone(*row) for row in tx.conn.execute(query.order_by(tombstones.c.kind, tombstones.c.digest))]


def save(tx: Tx, stones: Iterable[Tombstone]) -> None:
    rows = {(stone.kind, stone.digest): vars(stone) | {"project_id": tx.project_id} for stone in stones}
    upsert(tx.conn, tombstones, list(rows.values()))
