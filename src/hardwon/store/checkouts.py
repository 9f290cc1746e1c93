"""The working trees on this machine, and which project each belongs to."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, exists, or_, select, update
from sqlalchemy.exc import DBAPIError

from hardwon.store import folder_history, nodes
from hardwon.store import projects as project_rows
from hardwon.store.engine.database import Store, Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.entries import entries
from hardwon.store.tables.excerpts import excerpts
from hardwon.store.tables.nodes import checkouts, node_files, owed_nodes
from hardwon.store.tables.projects import project_keys, projects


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
    """The one that was used last comes first."""
    with store.reading() as connection:
        return [Known(*row) for row in connection.execute(_OF_PROJECT, {"project": project_id})]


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


def _holds_knowledge(connection: Connection, project_id: str) -> bool:
    """What only came from node files does not count, since reading them again brings it back."""
    said_here = exists().where(entries.c.project_id == project_id, entries.c.origin != "node")
    return bool(connection.scalar(select(said_here | exists().where(excerpts.c.project_id == project_id))))


def roots_in_use(store: Store, roots: list[str]) -> set[str]:
    """Those of these folders outside git whose project holds knowledge."""
    with store.reading() as connection:
        rows = connection.execute(_KNOWN.where(checkouts.c.root.in_(roots), checkouts.c.birthmark.is_(None))).all()
        return {row.root for row in rows if _holds_knowledge(connection, row.project_id)}


def _same_repository(known: Known, found: Identity) -> bool:
    """Whether a working tree seen before is this clone, or another of its worktrees."""
    if known.birthmark is not None and known.birthmark == found.birthmark:
        return True
    # A folder that has just been put under git, or whose repository was empty.
    return known.root == found.root and known.remote is None and known.root_commit is None


def _project_for(connection: Connection, found: Identity, earlier: Known | None) -> str | None:
    def named(key: str) -> str | None:
        project_id: str | None = connection.scalar(select(project_keys.c.project_id).filter_by(key=key))
        return project_id

    by_remote = named(f"remote:{found.remote}") if found.remote else None
    if earlier:
        # A clone that has learnt nothing yet loses nothing by joining the project that its new remote names.
        joins = by_remote and earlier.remote != found.remote and not _holds_knowledge(connection, earlier.project_id)
        return by_remote if joins else earlier.project_id
    if by_remote or not found.root_commit:
        return by_remote
    by_root = named(f"root:{found.root_commit}")
    is_fork = found.remote and connection.scalar(select(projects.c.git_remote).filter_by(id=by_root))
    return None if is_fork else by_root


def register(store: Store, found: Identity, name: str, now: datetime, is_there: Callable[[str], bool]) -> Known:
    """Give a working tree that is new, or has changed, its project."""
    with store.writing() as connection:
        near = or_(checkouts.c.root == found.root, checkouts.c.birthmark == (found.birthmark or ""))
        seen = [Known(*row) for row in connection.execute(_KNOWN.where(near).order_by(checkouts.c.used_at.desc()))]
        same = [known for known in seen if _same_repository(known, found)]
        same.sort(key=lambda known: known.root != found.root)
        earlier = same[0] if same else None
        project_id = _project_for(connection, found, earlier) or project_rows.create(connection, name, None, now)
        if not (earlier and earlier.root == found.root and earlier.project_id == project_id):
            connection.execute(delete(checkouts).filter_by(root=found.root))
        if earlier and earlier.project_id == project_id and not is_there(earlier.root):
            connection.execute(update(checkouts).filter_by(root=earlier.root).values(root=found.root))
            connection.execute(update(owed_nodes).filter_by(root=earlier.root).values(root=found.root))
        known = Known(**vars(found), project_id=project_id, used_at=now)
        upsert(connection, checkouts, [vars(known)])
        keys = {"remote": found.remote, "root": found.root_commit}
        project_rows.add_keys(connection, project_id, [f"{kind}:{value}" for kind, value in keys.items() if value])
        if found.remote and not (earlier and earlier.remote == found.remote and earlier.project_id == project_id):
            connection.execute(update(projects).filter_by(id=project_id).values(git_remote=found.remote, name=name))
    return known


def drop(tx: Tx, root: str) -> None:
    """Forget a worktree that is gone. The store may hold its text of a claim, so other texts are read in again."""
    folder_history.note_left(tx, root)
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
