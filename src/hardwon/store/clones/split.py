"""Moving part of a project to a new one. Entries and excerpts keep their numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Table, bindparam, delete, insert, select, update

from hardwon.store import entries, excerpts, project_state
from hardwon.store.clones import folder_history, made_in
from hardwon.store.clones.references import item_columns, project_tables, serial_column
from hardwon.store.engine.database import Tx
from hardwon.store.reindex import reindex
from hardwon.store.tables.projects import marks, projects, settings

# The keys of a project's state that hold the last number given to a conflict, and to each entry's facts.
_LAST_NUMBERS = (marks.c.key == "last_conflict") | marks.c.key.startswith("last_fact:")


@dataclass(frozen=True)
class Part:
    """Some of a project: entries and excerpts by number, pages by slug, and sessions by id."""

    entries: frozenset[int] = frozenset()
    excerpts: frozenset[int] = frozenset()
    slugs: frozenset[str] = frozenset()
    sessions: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Belongings:
    """What goes with the worktrees at `roots`. The new project gets `taken`, and the old one loses `given_up` of it.

    `transcripts` are the paths and parts of the bookmarks that go.
    """

    roots: frozenset[str]
    taken: Part
    given_up: Part
    transcripts: frozenset[tuple[str, str]]


def move(source: Tx, target: Tx, belongings: Belongings) -> None:
    """Fill the new project `target` from `source`. Both are of one database transaction."""
    copies = {table: _rows_of(source, table, belongings, belongings.taken) for table in project_tables()}
    _delete_given_up(source, belongings)
    for table, rows in copies.items():
        left_out = ("project_id", serial_column(table))
        values = [{name: row[name] for name in row if name not in left_out} for row in rows]
        if values:
            target.conn.execute(insert(table).values(project_id=target.project_id), values)
    _copy_state(source, target, belongings)
    reindex(target)


def _rows_of(tx: Tx, table: Table, belongings: Belongings, part: Part) -> list[Mapping[Any, Any]]:
    query = select(table).filter_by(project_id=tx.project_id).order_by(*table.primary_key)
    references = item_columns(table)
    return [row for row in tx.conn.execute(query).mappings() if _is_of(row, table, references, belongings, part)]


def _is_of(
    row: Mapping[Any, Any], table: Table, references: dict[str, str], belongings: Belongings, part: Part
) -> bool:
    """Whether a row is about this part. Its columns tell, so that a new table needs no line here.

    A row that is about the whole project, such as a compilation or what a team server knows, stays behind.
    """
    if "root" in row and row["root"] not in belongings.roots:
        return False
    items = {"entries": part.entries, "excerpts": part.excerpts}
    about = [row[column] in items[kind] for column, kind in references.items() if row[column] is not None]
    if about or "root" in row:
        return all(about)
    if table.name == "transcripts":
        return (row["path"], row["part"]) in belongings.transcripts
    # What was forgotten, or said with hardwon off, must stay out of both projects.
    if table.name == "tombstones" or (table.name == "sessions" and row["off"]):
        return part is belongings.taken
    if "slug" in row:
        return row["slug"] in part.slugs
    return row.get("id" if table.name == "sessions" else "session_id") in part.sessions


def _delete_given_up(tx: Tx, belongings: Belongings) -> None:
    entries.delete_many(tx, belongings.given_up.entries)
    excerpts.delete_many(tx, belongings.given_up.excerpts)
    for table in reversed(project_tables()):
        rows = _rows_of(tx, table, belongings, belongings.given_up)
        if rows:
            its_key = [column == bindparam(f"key_{column.name}") for column in table.primary_key]
            keys = [{f"key_{column.name}": row[column.name] for column in table.primary_key} for row in rows]
            tx.conn.execute(delete(table).where(*its_key), keys)


def _copy_state(source: Tx, target: Tx, belongings: Belongings) -> None:
    """Copy the personal settings, the numbers in use, and what is known of the folders."""
    connection = source.conn
    for row in connection.execute(select(settings).filter_by(scope=source.project_id)).all():
        connection.execute(insert(settings).values(scope=target.project_id, key=row.key, value=row.value))
    used = select(projects.c.last_entry, projects.c.last_excerpt).filter_by(id=source.project_id)
    numbers = connection.execute(used).mappings().one()
    connection.execute(update(projects).filter_by(id=target.project_id).values(**numbers, revision=target.revision))
    for key, number in connection.execute(
        select(marks.c.key, marks.c.value).filter_by(project_id=source.project_id).where(_LAST_NUMBERS)
    ).all():
        project_state.put(target, key, number)
    made_in.copy(source, target)
    for root, since in folder_history.taken_over(source).items():
        if root in belongings.roots:
            folder_history.note_taken_over(target, root, since)
