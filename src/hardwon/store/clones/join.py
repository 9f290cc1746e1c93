"""The last step of joining two projects: moving what an export does not carry, and deleting the emptied project."""

from dataclasses import replace

from sqlalchemy import select, update

from hardwon.store import delete_text
from hardwon.store.clones import folder_history
from hardwon.store.clones.references import item_columns, project_tables, serial_column
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import insert_missing
from hardwon.store.tables.entries import entries
from hardwon.store.tables.excerpts import excerpts
from hardwon.store.tables.projects import settings
from hardwon.store.tables.transcripts import sessions
from hardwon.store.wiki import text_history

# An import has merged these already.
_IMPORTED = frozenset(
    {
        *("entries", "anchors", "likeness", "sightings", "changes", "conflicts", "feedback", "flags"),
        *("excerpts", "tombstones", "texts", "compilations"),
    }
)
# These are numbered within a project, so they are added one by one.
_RENUMBERED = frozenset({"text_versions"})
# These hold the old numbers where no schema shows them, or tell of a team server. None holds knowledge.
_DROPPED = frozenset({"agreements", "injections", "marks", "prose", "shown", "team_notices", "topics"})


def absorb(target: Tx, source_id: str) -> None:
    """Move the rest of a project whose export `target` has imported. Any table not named above is moved whole."""
    source, connection = replace(target, project_id=source_id), target.conn
    numbers = _new_numbers(source, target)
    copies = {}
    for table in project_tables():
        if table.name in _IMPORTED | _RENUMBERED | _DROPPED:
            continue
        rows, references = [], item_columns(table)
        for stored in connection.execute(select(table).filter_by(project_id=source_id)).mappings():
            row = {name: value for name, value in stored.items() if name != serial_column(table)}
            about = {column: numbers[kind].get(row[column]) for column, kind in references.items() if row[column]}
            if None not in about.values():
                rows.append(row | about | {"project_id": target.project_id})
        copies[table] = rows
    own_settings = connection.execute(select(settings).filter_by(scope=source_id)).mappings()
    copies[settings] = [{**row, "scope": target.project_id} for row in own_settings]
    turned_off = connection.scalars(select(sessions.c.id).filter_by(project_id=source_id, off=True)).all()
    for root, last_seen in folder_history.former_roots(source).items():
        folder_history.note_left(target, root, last_seen)
    for root, since in folder_history.taken_over(source).items():
        folder_history.note_taken_over(target, root, since)
    page_history = text_history.every(source)
    known_versions = text_history.by_uid(target, (record.uid for record in page_history))
    for record in page_history:
        if record.uid not in known_versions:
            # Whatever server the source once had, the target's team has not seen this version.
            text_history.add(target, replace(record, state="local"))
    # First, because a working tree and a key can each be only one project's.
    delete_text.delete_project(source)
    for table, rows in copies.items():
        insert_missing(connection, table, rows)
    for session_id in turned_off:
        connection.execute(update(sessions).filter_by(project_id=target.project_id, id=session_id).values(off=True))


def _new_numbers(source: Tx, target: Tx) -> dict[str, dict[int, int]]:
    """What each entry's and each excerpt's number has become."""
    numbers = {}
    for table, name in ((entries, "uid"), (excerpts, "key")):
        old, new = table.alias(), table.alias()
        pairs = select(old.c.id, new.c.id).join_from(old, new, old.c[name] == new.c[name])
        pairs = pairs.where(old.c.project_id == source.project_id, new.c.project_id == target.project_id)
        numbers[table.name] = dict(target.conn.execute(pairs).all())
    return numbers
