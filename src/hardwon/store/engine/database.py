"""Opening a store, and the transactions in which a project is read and changed."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol, cast

from sqlalchemy import Connection, Engine, Table, UpdateBase, bindparam, event, select, update

from hardwon.errors import HardwonError, NotFound
from hardwon.model import Author, Clock
from hardwon.store.engine import engines
from hardwon.store.engine.schema import bring_up_to_date
from hardwon.store.tables.projects import projects
from hardwon.text.redaction.redactor import Redactor

STORE_FILE = engines.STORE_FILE

_THIS_PROJECT = projects.c.id == bindparam("project")
_REVISION = select(projects.c.revision).where(_THIS_PROJECT)
_LOCKED_REVISION = _REVISION.with_for_update(key_share=True)
_NEXT_REVISION = update(projects).where(_THIS_PROJECT).values(revision=projects.c.revision + 1)
# Tables that no cache is made from. A change to any other table counts as a change of knowledge.
_BOOKKEEPING = frozenset(
    {"agreements", "injections", "marks", "model_calls", "sessions", "shown", "topics", "transcripts", "vectors"}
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
    # The birthmark of the clone in which this happens.
    clone: str | None = None


class NodeFiles(Protocol):
    """The node files of the checkout in which a write happens."""

    def read_in(self, db: "ProjectStore") -> None:
        """Take in what has changed in the files."""

    def assign(self, tx: Tx) -> bool:
        """Tie the transaction's pending writes to this checkout, and say whether there are any."""

    def write_pending(self, db: "ProjectStore") -> None:
        """Write the files that are pending."""


@dataclass(frozen=True)
class ProjectStore:
    """One project's part of a store, for work that takes more than one transaction.

    While its redactor has a refusal, any attempt to store knowledge raises it.
    """

    store: Store
    project_id: str
    author: Author
    clock: Clock
    redactor: Redactor
    node_files: NodeFiles | None = None
    clone: str | None = None

    def _tx(self, connection: Connection, revision: int | None, redactor: Redactor) -> Tx:
        if revision is None:
            raise NotFound(f"There is no project {self.project_id}.")
        return Tx(connection, self.project_id, revision, self.clock(), self.author, redactor, self.clone)

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self.store.reading() as connection:
            revision = connection.scalar(_REVISION, {"project": self.project_id})
            yield self._tx(connection, revision, self.redactor.for_display)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """The one way to change anything of a project. Writers wait for each other.

        If knowledge changed, the project moves on to the transaction's revision, which outdates every cache. Node files
        are read in before, and those that the change concerns are written after it has committed.
        """
        if self.node_files:
            self.node_files.read_in(self)
        with self.store.writing() as connection:
            current = connection.scalar(_LOCKED_REVISION, {"project": self.project_id})
            tx = self._tx(connection, None if current is None else current + 1, self.redactor)
            changed = _watch_changes(connection, self.redactor.refusal)
            yield tx
            has_pending_files = bool(changed) and self.node_files is not None and self.node_files.assign(tx)
            if changed:
                connection.execute(_NEXT_REVISION, {"project": self.project_id})
        if self.node_files and has_pending_files:
            self.node_files.write_pending(self)


def _is_bookkeeping(statement: UpdateBase) -> bool:
    table = cast(Table, statement.table).name
    # An update of `documents` only notes which model made its vectors, or follows a change to its entry.
    return table in _BOOKKEEPING or (table == "documents" and statement.is_update)


def _watch_changes(connection: Connection, refusal: HardwonError | None) -> set[str]:
    """A set that gathers the names of the tables of knowledge that this connection goes on to change."""
    changed: set[str] = set()

    @event.listens_for(connection, "before_execute")
    def note(_connection: Connection, statement: object, *_arguments: object) -> None:
        if not isinstance(statement, UpdateBase) or _is_bookkeeping(statement):
            return
        table = cast(Table, statement.table).name
        if refusal and not statement.is_delete and table != "projects":
            raise refusal
        changed.add(table)

    return changed
