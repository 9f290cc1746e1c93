"""The projects in a store, and the keys by which each is found."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from hardwon.store.engine.database import Store, Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.nodes import checkouts
from hardwon.store.tables.projects import project_keys, projects

# The key in a project's state of what its next command tells the user, once.
NOTICE = "notice"


@dataclass(frozen=True)
class ProjectRecord:
    id: str
    name: str
    git_remote: str | None
    created_at: datetime


_RECORDS = select(projects.c.id, projects.c.name, projects.c.git_remote, projects.c.created_at)


def every(store: Store) -> list[ProjectRecord]:
    with store.reading() as connection:
        return [ProjectRecord(*row) for row in connection.execute(_RECORDS.order_by(projects.c.name, projects.c.id))]


def get(store: Store, project_id: str) -> ProjectRecord | None:
    with store.reading() as connection:
        row = connection.execute(_RECORDS.filter_by(id=project_id)).first()
    return ProjectRecord(*row) if row else None


def every_remote(tx: Tx) -> list[str]:
    """The project's remote, and those that it had before and that no other project has taken since."""
    keys = tx.conn.scalars(select(project_keys.c.key).filter_by(project_id=tx.project_id))
    return [key.removeprefix("remote:") for key in keys if key.startswith("remote:")]


def remote_of(tx: Tx) -> str | None:
    remote: str | None = tx.conn.scalar(select(projects.c.git_remote).filter_by(id=tx.project_id))
    return remote


def revision_of(connection: Connection, project_id: str) -> int | None:
    """The project's revision, which then stays as it is until the transaction ends."""
    revision: int | None = connection.scalar(select(projects.c.revision).filter_by(id=project_id).with_for_update())
    return revision


def with_remote(connection: Connection, remote: str) -> str | None:
    """The project that has this remote now, or one of whose clones has. One that only had it once does not count."""
    of_a_clone = select(checkouts.c.project_id).filter_by(remote=remote)
    query = select(projects.c.id).where((projects.c.git_remote == remote) | projects.c.id.in_(of_a_clone))
    having: list[str] = list(connection.scalars(query.order_by(projects.c.created_at)))
    keyed = _known(connection, [f"remote:{remote}"]).get(f"remote:{remote}")
    return keyed if keyed in having else next(iter(having), None)


def chosen_for(connection: Connection, birthmark: str) -> str | None:
    """The project in which a person has placed a clone, with `split` or `join`."""
    return _known(connection, [f"clone:{birthmark}"]).get(f"clone:{birthmark}")


def choose_for(connection: Connection, birthmark: str, project_id: str) -> None:
    upsert(connection, project_keys, [{"key": f"clone:{birthmark}", "project_id": project_id}])


def rename(connection: Connection, project_id: str, name: str, git_remote: str | None) -> None:
    connection.execute(update(projects).filter_by(id=project_id).values(name=name, git_remote=git_remote))


def create(connection: Connection, name: str, git_remote: str | None, now: datetime) -> str:
    project_id = uuid.uuid4().hex[:16]
    connection.execute(insert(projects).values(id=project_id, name=name, git_remote=git_remote, created_at=now))
    return project_id


def ensure(store: Store, project_id: str, name: str, now: datetime) -> None:
    """Make a project whose id is fixed, unless it is there."""
    with store.writing() as connection:
        if connection.execute(_RECORDS.filter_by(id=project_id)).first() is None:
            connection.execute(insert(projects).values(id=project_id, name=name, created_at=now))


def _known(connection: Connection, keys: Sequence[str]) -> dict[str, str]:
    return {
        row.key: row.project_id for row in connection.execute(select(project_keys).where(project_keys.c.key.in_(keys)))
    }


def find(store: Store, keys: Sequence[str]) -> str | None:
    """The id of the project that the first known key names."""
    with store.reading() as connection:
        known = _known(connection, keys)
    return next((known[key] for key in keys if key in known), None)


def add_keys(connection: Connection, project_id: str, keys: Sequence[str]) -> None:
    """A key that already names a project goes on naming that one."""
    known = _known(connection, keys)
    upsert(connection, project_keys, [{"key": key, "project_id": project_id} for key in keys if key not in known])


def find_or_create(store: Store, keys: Sequence[str], name: str, git_remote: str | None, now: datetime) -> str:
    """The id of the project that the first known key names; a new project if none is known."""
    with store.writing() as connection:
        known = _known(connection, keys)
        project_id = next((known[key] for key in keys if key in known), None) or create(
            connection, name, git_remote, now
        )
        add_keys(connection, project_id, keys)
    return project_id
