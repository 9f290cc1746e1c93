"""Small JSON values that a part keeps per project between runs."""

from typing import Any

from sqlalchemy import delete, select

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.projects import marks


def get(tx: Tx, key: str, default: Any = None) -> Any:
    value = tx.conn.scalar(select(marks.c.value).filter_by(project_id=tx.project_id, key=key))
    return default if value is None else value


def put(tx: Tx, key: str, value: object) -> None:
    upsert(tx.conn, marks, [{"project_id": tx.project_id, "key": key, "value": value}])


def remove(tx: Tx, key: str) -> None:
    tx.conn.execute(delete(marks).filter_by(project_id=tx.project_id, key=key))
