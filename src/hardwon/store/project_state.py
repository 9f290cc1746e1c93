"""Small JSON values that a part keeps per project between runs."""

from typing import Any

from sqlalchemy import bindparam, delete, select

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.projects import marks

_VALUE = select(marks.c.value).where(marks.c.project_id == bindparam("project"), marks.c.key == bindparam("name"))


def get(tx: Tx, key: str, default: Any = None) -> Any:
    value = tx.conn.scalar(_VALUE, {"project": tx.project_id, "name": key})
    return default if value is None else value


def put(tx: Tx, key: str, value: object) -> None:
    upsert(tx.conn, marks, [{"project_id": tx.project_id, "key": key, "value": value}])


def remove(tx: Tx, key: str) -> None:
    tx.conn.execute(delete(marks).filter_by(project_id=tx.project_id, key=key))
