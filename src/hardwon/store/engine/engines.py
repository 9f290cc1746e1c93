"""Connecting to SQLite and PostgreSQL, and naming the cause when either fails."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, DisconnectionError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from hardwon.errors import BadInput, HardwonError, StoreDamaged, Unavailable, first_line
from hardwon.store.engine.sqlite_support import require_usable_sqlite

STORE_FILE = "hardwon.db"
LOCK_WAIT_SECONDS = 60
_EXAMPLE = "It looks like postgresql://user:password@host:5432/database."


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _use_wal(connection: sqlite3.Connection) -> None:
    # Changing a new file's journal mode does not wait for another process that is doing the same.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _replaced(path: str, info: Mapping[Any, Any]) -> bool:
    """Whether the file at `path` is no longer the one that a connection has open."""
    try:
        return bool(os.stat(path).st_ino != info["inode"])  # noqa: PTH116 - runs in every transaction
    except FileNotFoundError:
        return True


def sqlite_engine(path: Path) -> Engine:
    require_usable_sqlite()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(
            f"The data folder {path.parent} cannot be made ({error.strerror}).", "Set HARDWON_HOME to another."
        ) from None
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": LOCK_WAIT_SECONDS},
        json_serializer=_to_json,
        hide_parameters=True,
        max_overflow=-1,
        # The connection used last has the warmest page cache.
        pool_use_lifo=True,
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, record: Any) -> None:
        # The driver's own transactions begin too late to take the write lock first, so we issue BEGIN ourselves.
        connection.isolation_level = None
        _use_wal(connection)
        for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", "journal_size_limit=16777216"):
            connection.execute(f"PRAGMA {pragma}")
        record.info["inode"] = path.stat().st_ino

    @event.listens_for(engine, "checkout")
    def follow_the_path(connection: object, record: Any, proxy: object) -> None:
        # A long-lived process must not go on writing to a file that has been set aside.
        if _replaced(str(path), record.info):
            raise DisconnectionError

    return engine


def engine_at(url: str) -> Engine:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise BadInput("The database address is not a URL.", _EXAMPLE, field="database") from None
    if address.drivername == "sqlite" and address.database:
        return sqlite_engine(Path(address.database).absolute())
    if address.drivername not in ("postgresql", "postgres", "postgresql+psycopg"):
        raise BadInput(f"{address.drivername}:// is not a PostgreSQL address.", _EXAMPLE, field="database")
    try:
        return create_engine(
            address.set(drivername="postgresql+psycopg"),
            connect_args={} if "connect_timeout" in address.query else {"connect_timeout": 10},
            json_serializer=_to_json,
            hide_parameters=True,
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=10,
            pool_timeout=LOCK_WAIT_SECONDS,
        )
    except ImportError:
        raise Unavailable(
            "PostgreSQL support is not installed.", "Install hardwon with its server extra: ./install.sh server."
        ) from None


def read_only(store: Path) -> Unavailable | None:
    """The error to give if this process may not write to a SQLite store, which even reading it needs."""
    for path in (store.parent, store, *store.parent.glob(f"{store.name}-*")):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            hint = "Change its permissions, or set HARDWON_HOME to another folder."
            return Unavailable(f"{path} is read-only or belongs to another user, so hardwon cannot work in it.", hint)
    return None


def _explained(engine: Engine, error: DBAPIError) -> HardwonError:
    cause = first_line(error.orig)
    if engine.dialect.name != "sqlite":
        where = engine.url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
        return Unavailable(
            f"The database {where} failed: {cause}.", "Check the address and that PostgreSQL is running."
        )
    code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
    store = f"The store {engine.url.database}"
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
        refusal = read_only(Path(str(engine.url.database)))
        if refusal:
            return refusal
    # A file that is emptied under a running process has no tables any more.
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or cause.startswith("no such table"):
        return StoreDamaged(f"{store} is damaged: {cause}.", "Run `hardwon doctor`.")
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return Unavailable(f"{store} cannot be written: {cause}.", "Free some disk space; nothing stored is lost.")
    if code == sqlite3.SQLITE_BUSY:
        return Unavailable(f"{store} is locked by another program.", "Close that program, or run `hardwon stop`.")
    return Unavailable(f"{store} failed: {cause}.", "Run `hardwon doctor`.")


@contextmanager
def transaction(engine: Engine, *, writes: bool, foreign_keys: bool = True) -> Iterator[Connection]:
    """Run a transaction, and turn the database's errors into ones that name the cause.

    After one without `foreign_keys`, dispose of the engine: SQLite keeps that setting with the connection.
    """
    try:
        with engine.connect() as connection:
            is_sqlite = engine.dialect.name == "sqlite"
            if not is_sqlite and not writes:
                connection.execution_options(isolation_level="REPEATABLE READ")
            with connection.begin():
                if is_sqlite and not foreign_keys:
                    connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
                if is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                if is_sqlite and writes and _replaced(str(engine.url.database), connection.info):
                    raise Unavailable("The store was repaired while this waited to write.", "Try again.")
                yield connection
    except IntegrityError:
        raise
    except DBAPIError as error:
        raise _explained(engine, error) from error
    except PoolTimeout as error:
        raise Unavailable("The database is too busy to take this request.", "Try again shortly.") from error
