"""Opening a store, and the transactions in which a project is read and changed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, Engine, bindparam, select, update

from hardwon.errors import NotFound
from hardwon.model import Author, Clock
from hardwon.store.engine import engines
from hardwon.store.engine.schema import bring_up_to_date
from hardwon.store.tables.projects import projects
from hardwon.text.redaction.redactor import Redactor

STORE_FILE = engines.STORE_FILE

_THIS_PROJECT = projects.c.id == bindparam("project")
_REVISION = select(projects.c.revision).where(_THIS_PROJECT)
_NEXT_REVISION = (
    update(projects).where(_THIS_PROJECT).values(revision=projects.c.revision + 1).returning(projects.c.revision)
)


class Store:
    """One database at the current schema, shared by any number of threads and processes."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        try:
            bring_up_to_date(engine)
        except BaseException:
            engine.dispose()
            raise

    @classmethod
    def in_folder(cls, home: Path) -> "Store":
        return cls(engines.sqlite_engine(home / STORE_FILE))

    @classmethod
    def at_url(cls, url: str) -> "Store":
        return cls(engines.engine_at(url))

    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one state of the database throughout."""
        return engines.transaction(self.engine, writes=False)

    def writing(self) -> AbstractContextManager[Connection]:
        return engines.transaction(self.engine, writes=True)

    def close(self) -> None:
        self.engine.dispose()


@dataclass(frozen=True)
class Tx:
    """A transaction on one project, with who is acting and when. Only the store's own modules use `conn`."""

    conn: Connection
    project_id: str
    revision: int
    now: datetime
    author: Author
    redactor: Redactor


@dataclass(frozen=True)
class ProjectStore:
    """One project's part of a store, for work that takes more than one transaction."""

    store: Store
    project_id: str
    author: Author
    clock: Clock
    redactor: Redactor

    def _tx(self, connection: Connection, revision: int | None) -> Tx:
        if revision is None:
            raise NotFound(f"There is no project {self.project_id}.")
        return Tx(connection, self.project_id, revision, self.clock(), self.author, self.redactor)

    def _current(self, connection: Connection) -> Tx:
        return self._tx(connection, connection.scalar(_REVISION, {"project": self.project_id}))

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self.store.reading() as connection:
            yield self._current(connection)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """Change the project's knowledge. Writers take turns, and each gets the next revision."""
        with self.store.writing() as connection:
            yield self._tx(connection, connection.scalar(_NEXT_REVISION, {"project": self.project_id}))

    @contextmanager
    def record(self) -> Iterator[Tx]:
        """Write what is not knowledge, such as a log line, leaving the revision as it is."""
        with self.store.writing() as connection:
            yield self._current(connection)
