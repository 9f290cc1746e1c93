"""The few statements that are spelt differently, or limited, on one of the two engines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, Insert, Table
from sqlalchemy.dialects import sqlite

T = TypeVar("T")

# Well under both engines' limits on the parameters of a statement.
_PARAMETERS = 5000


def in_batches(values: Iterable[T], size: int = _PARAMETERS) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def _insert_into(dialect: str, table: Table) -> Any:
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


@cache
def _upsert_of(dialect: str, table: Table, names: tuple[str, ...]) -> Insert:
    statement = _insert_into(dialect, table)
    key = [column.name for column in table.primary_key]
    if changes := {name: statement.excluded[name] for name in names if name not in key}:
        return cast(Insert, statement.on_conflict_do_update(index_elements=key, set_=changes))
    return cast(Insert, statement.on_conflict_do_nothing())


def insert_missing(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows whose keys are not taken."""
    if rows:
        connection.execute(_insert_into(connection.dialect.name, table).on_conflict_do_nothing(), list(rows))


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, replacing the given columns of those whose primary key is taken."""
    if rows:
        connection.execute(_upsert_of(connection.dialect.name, table, tuple(rows[0])), list(rows))
