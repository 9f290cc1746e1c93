"""Bringing a database to the current schema: once, after a backup, and all or nothing."""

import threading
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect
from sqlalchemy.exc import DBAPIError

from hardwon.errors import Unavailable, first_line
from hardwon.model import utc_now
from hardwon.store.engine import backups, losses
from hardwon.store.engine.engines import STORE_FILE, transaction

# The latest revision. It stands here too so that opening a current store does not import Alembic.
HEAD = "0003"
MIGRATIONS = Path(__file__).parents[1] / "migrations"

_ADVISORY_LOCK = 0x68776F6E
# Alembic keeps the running migration in a global.
_one_at_a_time = threading.Lock()


def revision_of(connection: Connection) -> str | None:
    """The format of a database, or None for one without tables. Raises if a newer release wrote it."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found and found > HEAD:
        raise Unavailable(
            f"The store was written by a newer hardwon: its format is {found}, and this one knows up to {HEAD}.",
            "Upgrade hardwon. The store has not been changed.",
        )
    return found


def _prepare_postgresql(connection: Connection) -> None:
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")
    if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
        raise Unavailable(f"The database's encoding is {encoding}, not UTF8.", "Make one with `createdb -E UTF8`.")
    try:
        connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
    except DBAPIError as error:
        raise Unavailable(
            f"The database lacks the pgvector extension: {first_line(error.orig)}.",
            "Install pgvector, and have a superuser run `CREATE EXTENSION vector` in this database.",
        ) from None


def upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _one_at_a_time:
        command.upgrade(config, revision)


def bring_up_to_date(engine: Engine) -> None:
    """Make a new database's tables, or migrate an older one's. A store that has been emptied is reported, once."""
    file = Path(str(engine.url.database)) if engine.dialect.name == "sqlite" else None
    # A server's database may have any name, and lie in a folder that is not ours.
    is_local = file is not None and file.name == STORE_FILE
    if file and is_local:
        losses.forget_use_if_deleted(file)
    with transaction(engine, writes=False) as connection:
        is_current = revision_of(connection) == HEAD
    was_emptied = False
    if not is_current:
        # SQLite changes a table by making it again, and dropping the old one would cascade.
        with transaction(engine, writes=True, foreign_keys=False) as connection:
            if file is None:
                _prepare_postgresql(connection)
            found = revision_of(connection)
            if file and is_local and found is None and losses.was_in_use(file):
                was_emptied = True
                losses.record(file, file.parent / losses.DAMAGED / backups.stamp(utc_now()))
            if found != HEAD:
                if file and found:
                    backups.back_up(file, utc_now())
                upgrade(connection, HEAD)
        engine.dispose()
    if file and is_local:
        losses.note_in_use(file)
    if was_emptied:
        raise Unavailable(
            f"The store {file} is damaged: it was found empty or missing, and a new one has begun.",
            "`hardwon doctor` says how to get its knowledge back.",
        )
