"""Personal settings, which are the machine's and each project's; and those that a team server has handed down."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, or_, select

from hardwon.settings import is_machine_wide
from hardwon.store.engine.database import Store
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.projects import marks, settings

MACHINE = ""
# The key, among a project's marks, of the settings from its team server.
FROM_SERVER = "team.settings"

_IN_FORCE = select(settings.c.key, settings.c.value).where(
    or_(settings.c.scope == MACHINE, settings.c.scope == bindparam("project"))
)
_FROM_SERVER = select(marks.c.value).filter_by(project_id=bindparam("project"), key=FROM_SERVER)


def _scope(project_id: str, key: str) -> str:
    return MACHINE if is_machine_wide(key) else project_id


def load(store: Store, project_id: str = MACHINE) -> dict[str, object]:
    with store.reading() as connection:
        return {row.key: row.value for row in connection.execute(_IN_FORCE, {"project": project_id})}


def from_server(store: Store, project_id: str) -> dict[str, object]:
    with store.reading() as connection:
        return dict(connection.scalar(_FROM_SERVER, {"project": project_id}) or {})


def save(store: Store, project_id: str, values: Mapping[str, object]) -> None:
    rows = [{"scope": _scope(project_id, key), "key": key, "value": value} for key, value in values.items()]
    with store.writing() as connection:
        upsert(connection, settings, rows)


def remove(store: Store, project_id: str, key: str) -> None:
    with store.writing() as connection:
        connection.execute(delete(settings).filter_by(scope=_scope(project_id, key), key=key))
