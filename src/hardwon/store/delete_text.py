"""Taking text out of every table that can hold it, and then out of the database's files."""

from collections.abc import Callable, Collection
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.exc import OperationalError

from hardwon.store.engine.database import Store, Tx
from hardwon.store.tables import whole_schema
from hardwon.store.tables.projects import projects, settings

# The columns of free text in rows about entries. Entries, excerpts, the wiki and the logs are deleted by their own
# modules. A test holds that no table is overlooked.
REMARKS = {
    "changes": ("detail", "before"),
    "conflicts": ("rationale",),
    "feedback": ("content",),
    "flags": ("detail",),
    "candidates": ("summary",),
    "node_files": ("says", "removed_text"),
    "node_bases": ("says",),
    "owed_nodes": ("front_matter",),
}

_VOCABULARY = ("entry_type", "claim_class", "origin", "kind", "speaker", "time", "confidence", "uid", "id")


def rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    """A JSON value with `rewrite` applied to its free text. Ids, times and the names of types stay."""
    if isinstance(value, str):
        return rewrite(value)
    if isinstance(value, list):
        return [rewritten(item, rewrite) for item in value]
    if isinstance(value, dict):
        return {
            key: item if key in _VOCABULARY or key.endswith("_at") else rewritten(item, rewrite)
            for key, item in value.items()
        }
    return value


def rewrite_remarks(tx: Tx, rewrite: Callable[[str], str], spared_entries: Collection[int] = ()) -> None:
    for name, columns in REMARKS.items():
        table = whole_schema().tables[name]
        changed = []
        for row in tx.conn.execute(select(table).filter_by(project_id=tx.project_id)).mappings():
            values = {column: rewritten(row[column], rewrite) for column in columns}
            if row.get("entry_id") not in spared_entries and any(values[column] != row[column] for column in columns):
                changed.append(({key.name: row[key.name] for key in table.primary_key}, values))
        for key, values in changed:
            tx.conn.execute(update(table).filter_by(**key).values(values))


def delete_project(tx: Tx) -> None:
    """Delete a project with its settings. The rows of all its other tables go with its own."""
    tx.conn.execute(delete(settings).filter_by(scope=tx.project_id))
    tx.conn.execute(delete(projects).filter_by(id=tx.project_id))


def compact(store: Store) -> bool:
    """Rewrite a SQLite file and empty its journal. False if another program, or a full disk, was in the way."""
    if not store.is_sqlite:
        return True
    # Neither statement may run inside a transaction.
    with store.engine.connect() as connection:
        try:
            connection.exec_driver_sql("VACUUM")
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        except OperationalError:
            return False
