"""The queries that only export and import need."""

from dataclasses import fields

from sqlalchemy import select, update

from hardwon.store.engine.database import Tx
from hardwon.store.tables.projects import projects
from hardwon.store.tables.wiki import compilations
from hardwon.store.wiki.compilations import Outline


def outlines(tx: Tx) -> list[Outline]:
    """The outline of every compilation, oldest first."""
    query = select(*(compilations.c[field.name] for field in fields(Outline))).filter_by(project_id=tx.project_id)
    return [Outline(*row) for row in tx.conn.execute(query.order_by(compilations.c.id))]


def skip_excerpt_ids(tx: Tx, last: int) -> None:
    """Have the next excerpt's number come after this one."""
    behind = update(projects).filter_by(id=tx.project_id).where(projects.c.last_excerpt < last)
    tx.conn.execute(behind.values(last_excerpt=last))
