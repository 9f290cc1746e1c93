"""Bringing a database to the current schema: once, after a backup, and all or nothing."""

import threading
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect
from sqlalchemy.exc import DBAPIError

from hardwon.errors import Unavailable, first_line
from hardwon.model import utc_now
from hardwon.store.engine import backups
from hardwon.store.engine.engines import transaction

# The latest revision. It stands here too so that opening a current store does not import Alembic.
HEAD = "0002"
MIGRATIONS = Path(__file__).parents[1] / "migrations"

_ADVISORY_LOCK = 0x68776F6E
# Alembic keeps the running migration in a global.
_one_at_a_time = threading.Lock()


def _revision(connection: Connection) -> str | None:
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


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _one_at_a_time:
        command.upgrade(config, HEAD)


def bring_up_to_date(engine: Engine) -> None:
    with transaction(engine, writes=False) as connection:
        if _revision(connection) == HEAD:
            return
    is_sqlite = engine.dialect.name == "sqlite"
    # SQLite changes a table by making it again, and dropping the old one would cascade.
    with transaction(engine, writes=True, foreign_keys=False) as connection:
        if not is_sqlite:
            _prepare_postgresql(connection)
        if (found := _revision(connection)) != HEAD:
            if found and is_sqlite:
                backups.back_up(Path(str(engine.url.database)), utc_now())
            _upgrade(connection)
    engine.dispose()
