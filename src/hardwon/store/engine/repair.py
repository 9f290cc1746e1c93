"""Replacing a damaged SQLite store. The old file is always kept."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from sqlalchemy import select

from hardwon.errors import Unavailable
from hardwon.model import SYSTEM, Clock
from hardwon.store import index, projects
from hardwon.store.engine import backups
from hardwon.store.engine.database import STORE_FILE, ProjectStore, Store
from hardwon.store.reindex import reindex
from hardwon.store.tables import whole_schema
from hardwon.store.tables.index import documents, vectors
from hardwon.store.tables.projects import project_keys
from hardwon.text.redaction.redactor import Redactor

DAMAGED = "damaged"
REPLACED = "replaced"
# Lies beside a damaged store until its backup has been restored.
_NOT_RESTORED = "not-restored"


def every_project(store: Store, clock: Clock) -> list[ProjectStore]:
    return [ProjectStore(store, record.id, SYSTEM, clock, Redactor()) for record in projects.every(store)]


def rebuild_index(store: Store, clock: Clock) -> None:
    with store.writing() as connection:
        index.reset(connection)
    for db in every_project(store, clock):
        with db.write() as tx:
            reindex(tx)


def _copy_knowledge(damaged: Path, fresh: Path) -> bool:
    """Whether every table but the index could be read whole."""
    try:
        with closing(sqlite3.connect(fresh)) as connection, connection:
            connection.execute("ATTACH ? AS old", (str(damaged),))
            for table in whole_schema().sorted_tables:
                if table not in (documents, vectors):
                    names = ", ".join(f'"{column.name}"' for column in table.columns if not column.computed)
                    source = f'SELECT {names} FROM old."{table.name}" NOT INDEXED'
                    connection.execute(f'INSERT INTO main."{table.name}" ({names}) {source}')
            return connection.execute("PRAGMA main.foreign_key_check").fetchone() is None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY):
            raise Unavailable(f"The store cannot be repaired: {error}.", "Free some disk space.") from None
        return False


@contextmanager
def _replacing(home: Path, aside: Path) -> Iterator[Path]:
    """Gives a folder in which to make the next store, and keeps writers out until that one is in place."""
    store, workshop = home / STORE_FILE, home / "repairing"
    shutil.rmtree(workshop, ignore_errors=True)
    try:
        workshop.mkdir()
        with closing(sqlite3.connect(store, timeout=60, isolation_level=None)) as writer:
            with suppress(sqlite3.DatabaseError):
                writer.execute("BEGIN IMMEDIATE")
            yield workshop
            if os.name == "nt":  # Windows does not move open files.
                writer.close()
            aside.mkdir(parents=True)
            # A link, so that there is no moment at which another process finds no store and makes an empty one.
            (aside / STORE_FILE).hardlink_to(store)
            for journal in home.glob(f"{STORE_FILE}-*"):
                journal.replace(aside / journal.name)
            (workshop / STORE_FILE).replace(store)
    except OSError as error:
        raise Unavailable(f"The store {store} cannot be replaced: {error.strerror}.") from None
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def replace_damaged(home: Path, clock: Clock) -> tuple[Path, bool]:
    """Set the store aside. Returns where, and whether the new one holds all its knowledge or is empty."""
    aside = home / DAMAGED / backups.stamp(clock())
    with _replacing(home, aside) as workshop:
        Store.in_folder(workshop).close()
        if whole := _copy_knowledge(home / STORE_FILE, workshop / STORE_FILE):
            with closing(Store.in_folder(workshop)) as store:
                rebuild_index(store, clock)
    if not whole:
        # Out of reach of the daily rotation, which from now on copies a store that has lost its past.
        for newest in backups.backups_of(home / STORE_FILE)[:1]:
            (aside / newest.name).hardlink_to(newest)
        (aside / _NOT_RESTORED).touch()
    return aside, whole


def unrestored(home: Path) -> tuple[Path, Path | None] | None:
    """The folder of a damaged store whose knowledge is still missing, and the backup taken before the damage."""
    for marker in sorted((home / DAMAGED).glob(f"*/{_NOT_RESTORED}"), reverse=True):
        return marker.parent, next(marker.parent.glob("*Z.db"), None)
    return None


def restore(home: Path, backup: Path, now: datetime) -> Path:
    """Put a backup in the store's place, and return the folder that holds the store it displaced."""
    aside = home / REPLACED / backups.stamp(now)
    with _replacing(home, aside) as workshop:
        shutil.copyfile(backup, workshop / STORE_FILE)
    settle(home)
    return aside


def settle(home: Path) -> None:
    for marker in (home / DAMAGED).glob(f"*/{_NOT_RESTORED}"):
        marker.unlink()


def keys_of(store: Store, project_id: str) -> list[str]:
    """The keys by which a project is known, the most telling first."""
    with store.reading() as connection:
        keys = connection.scalars(select(project_keys.c.key).filter_by(project_id=project_id)).all()
    return sorted(keys, key=lambda key: (not key.startswith("remote:"), key))
