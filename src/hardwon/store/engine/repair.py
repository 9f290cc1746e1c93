"""Replacing a damaged SQLite store. The old file is always kept."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import select

from hardwon.errors import StoreDamaged, Unavailable
from hardwon.model import SYSTEM, Clock
from hardwon.store import index, projects
from hardwon.store.engine import backups, engines, losses, schema
from hardwon.store.engine.database import STORE_FILE, ProjectStore, Store
from hardwon.store.reindex import reindex
from hardwon.store.tables.index import documents, vectors
from hardwon.store.tables.projects import project_keys
from hardwon.text.redaction.redactor import Redactor

REPLACED = "replaced"


def every_project(store: Store, clock: Clock) -> list[ProjectStore]:
    return [ProjectStore(store, record.id, SYSTEM, clock, Redactor()) for record in projects.every(store)]


def rebuild_index(store: Store, clock: Clock) -> None:
    """Make every project's index again. If this is cut short, each project that is left makes its own at next use."""
    with store.writing() as connection:
        index.reset(connection)
    for db in every_project(store, clock):
        with db.write() as tx:
            reindex(tx)


def _format_of(damaged: Path) -> str | None:
    """The revision that a damaged store has, if that much can be read. Raises if it is a newer release's."""
    engine = engines.sqlite_engine(damaged)
    try:
        with engines.transaction(engine, writes=False) as connection:
            return schema.revision_of(connection)
    except StoreDamaged:
        return None
    finally:
        engine.dispose()


def _make_empty(store: Path, revision: str) -> None:
    engine = engines.sqlite_engine(store)
    try:
        with engines.transaction(engine, writes=True, foreign_keys=False) as connection:
            schema.upgrade(connection, revision)
    finally:
        engine.dispose()


def _copy_knowledge(damaged: Path, fresh: Path) -> bool:
    """Copy every table but the index into a store of the same format. Says whether all could be read whole."""
    try:
        with closing(sqlite3.connect(fresh)) as connection, connection:
            connection.execute("ATTACH ? AS old", (str(damaged),))
            for (table,) in connection.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall():
                is_index = table in (documents.name, vectors.name) or table.startswith("keywords")
                if is_index or table == "alembic_version" or table.startswith("sqlite_"):
                    continue
                columns = connection.execute(f'PRAGMA main.table_info("{table}")')
                names = ", ".join(f'"{column[1]}"' for column in columns)
                rows = f'SELECT {names} FROM old."{table}" NOT INDEXED'
                connection.execute(f'INSERT INTO main."{table}" ({names}) {rows}')
            return connection.execute("PRAGMA main.foreign_key_check").fetchone() is None
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY):
            raise Unavailable(f"The store cannot be repaired: {error}.", "Free some disk space.") from None
        return False


def _salvage(damaged: Path, revision: str | None, workshop: Path, clock: Clock) -> bool:
    """Make a sound store in `workshop`: with all the damaged one's knowledge if that can be read, and else empty."""
    is_whole = False
    if revision:
        attempt = workshop / "attempt.db"
        # Damage may be found before a migration, so the copy is made in the old format and migrated afterwards.
        _make_empty(attempt, revision)
        is_whole = _copy_knowledge(damaged, attempt)
        if is_whole:
            attempt.replace(workshop / STORE_FILE)
    with closing(Store.in_folder(workshop)) as store:
        rebuild_index(store, clock)
    return is_whole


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
            with (workshop / STORE_FILE).open("r+b") as made:
                os.fsync(made.fileno())
            if os.name == "nt":  # Windows does not move open files.
                writer.close()
            aside.mkdir(parents=True, exist_ok=True)
            # Not moved, so that there is no moment at which another process finds no store and makes an empty one.
            losses.link_or_copy(store, aside / STORE_FILE)
            for journal in home.glob(f"{STORE_FILE}-*"):
                journal.replace(aside / journal.name)
            (workshop / STORE_FILE).replace(store)
    except OSError as error:
        raise Unavailable(f"The store {store} cannot be replaced: {error.strerror}.") from None
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def replace_damaged(home: Path, clock: Clock) -> tuple[Path, bool]:
    """Set the store aside. Returns where, and whether the new one holds all its knowledge or is empty."""
    store, aside = home / STORE_FILE, home / losses.DAMAGED / backups.stamp(clock())
    revision = _format_of(store)
    with _replacing(home, aside) as workshop:
        is_whole = _salvage(store, revision, workshop, clock)
        # Before the empty store is in place, so that no crash can leave that without the note.
        if not is_whole:
            losses.record(store, aside)
    return aside, is_whole


@contextmanager
def restoring(home: Path, backup: Path, aside: Path) -> Iterator[Store]:
    """Gives a copy of the backup to add to. That then takes the store's place, and the store goes to `aside`."""
    with _replacing(home, aside) as workshop:
        shutil.copyfile(backup, workshop / STORE_FILE)
        with closing(Store.in_folder(workshop)) as restored:
            yield restored


def keys_of(store: Store, project_id: str) -> list[str]:
    """The keys by which a project is known, the most telling first."""
    with store.reading() as connection:
        keys = connection.scalars(select(project_keys.c.key).filter_by(project_id=project_id)).all()
    return sorted(keys, key=lambda key: (not key.startswith("remote:"), key))
