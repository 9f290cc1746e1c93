"""The working trees on this machine, and which project each belongs to."""

from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, select, update
from sqlalchemy.exc import DBAPIError

from hardwon.store import nodes
from hardwon.store import projects as project_rows
from hardwon.store.clones import folder_history
from hardwon.store.engine.database import Store, Tx
from hardwon.store.tables.entries import entries
from hardwon.store.tables.excerpts import excerpts
from hardwon.store.tables.nodes import checkouts, node_files, owed_nodes


@dataclass(frozen=True)
class Identity:
    """A working tree and what tells its repository from others. The rest holds for as long as `stamp` does."""

    root: str
    birthmark: str | None
    remote: str | None
    root_commit: str | None
    stamp: str


@dataclass(frozen=True)
class Known(Identity):
    project_id: str
    used_at: datetime


_KNOWN = select(*(checkouts.c[field.name] for field in fields(Known)))
_HAS_PENDING_WRITES = exists().where(
    owed_nodes.c.project_id == checkouts.c.project_id, nodes.can_be_written_in(bindparam("root"))
)
_AT_ROOT = _KNOWN.add_columns(_HAS_PENDING_WRITES).where(checkouts.c.root == bindparam("root"))
_OF_PROJECT = _KNOWN.where(checkouts.c.project_id == bindparam("project")).order_by(checkouts.c.used_at.desc())


def at(store: Store, root: str) -> tuple[Known | None, bool]:
    """What is known of a working tree, and whether node files are pending in it."""
    with store.reading() as connection:
        row = connection.execute(_AT_ROOT, {"root": root}).first()
    return (Known(*row[:-1]), bool(row[-1])) if row else (None, False)


def of_project(store: Store, project_id: str) -> list[Known]:
    """A project's working trees, the one that was used last first."""
    with store.reading() as connection:
        return [Known(*row) for row in connection.execute(_OF_PROJECT, {"project": project_id})]


def of_clone(store: Store, birthmark: str) -> Known | None:
    """The worktree of this clone that was used last."""
    with store.reading() as connection:
        return next(iter(where(connection, checkouts.c.birthmark == birthmark)), None)


def twin_of(store: Store, known: Known) -> str | None:
    """Another project with a clone of this one's remote and root commit, unless a person has parted the two."""
    alike = (checkouts.c.remote == known.remote) & (checkouts.c.root_commit == (known.root_commit or ""))
    with store.reading() as connection:
        for other in where(connection, alike & (checkouts.c.project_id != known.project_id)):
            if not any(project_rows.chosen_for(connection, one.birthmark or "") for one in (known, other)):
                return other.project_id
    return None


def where(connection: Connection, condition: ColumnElement[bool]) -> list[Known]:
    """The working trees that meet a condition, the one that was used last first."""
    return [Known(*row) for row in connection.execute(_KNOWN.where(condition).order_by(checkouts.c.used_at.desc()))]


def every(tx: Tx) -> list[Known]:
    """The working trees of all projects."""
    return [Known(*row) for row in tx.conn.execute(_KNOWN.order_by(checkouts.c.root))]


def touch_if_free(store: Store, root: str, now: datetime) -> None:
    """Note a use, unless that would mean waiting for another writer."""
    touched = update(checkouts).filter_by(root=root).values(used_at=now)
    with suppress(DBAPIError), store.engine.begin() as connection:
        if not store.is_sqlite:
            connection.execute(touched)
            return
        usual = connection.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        try:
            connection.execute(touched)
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {int(usual)}")


def holds_knowledge(connection: Connection, project_id: str) -> bool:
    """Whether the project has learnt anything. What only came from node files does not count, since it comes again."""
    said_here = exists().where(entries.c.project_id == project_id, entries.c.origin != "node")
    return bool(connection.scalar(select(said_here | exists().where(excerpts.c.project_id == project_id))))


def roots_in_use(store: Store, roots: list[str]) -> set[str]:
    """Those of these folders outside git whose project holds knowledge."""
    with store.reading() as connection:
        rows = connection.execute(_KNOWN.where(checkouts.c.root.in_(roots), checkouts.c.birthmark.is_(None))).all()
        return {row.root for row in rows if holds_knowledge(connection, row.project_id)}


def drop(tx: Tx, root: str) -> None:
    """Forget a worktree that is gone. The store may hold its text of a claim, so other texts are read in again."""
    for known in where(tx.conn, checkouts.c.root == root):
        folder_history.note_left(tx, root, known.used_at)
    theirs = node_files.alias()
    differs = exists().where(
        theirs.c.root == root,
        theirs.c.project_id == tx.project_id,
        theirs.c.entry_id == node_files.c.entry_id,
        theirs.c.digest != node_files.c.digest,
    )
    again = update(node_files).filter_by(project_id=tx.project_id, state="held").where(differs)
    tx.conn.execute(again.values(stamp="unread", digest=""))
    tx.conn.execute(update(owed_nodes).filter_by(project_id=tx.project_id, root=root).values(root=None))
    tx.conn.execute(delete(checkouts).filter_by(project_id=tx.project_id, root=root))
