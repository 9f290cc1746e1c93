"""The entries that `paths` confines to part of a repository."""

from collections.abc import Mapping

from sqlalchemy import Text, bindparam, cast, select

from hardwon.lru import Lru
from hardwon.store.engine.database import Tx
from hardwon.store.tables.entries import entries

_CHANGED = select(entries.c.id, entries.c.paths).where(
    entries.c.project_id == bindparam("project"), entries.c.revision > bindparam("after")
)
_EVER = _CHANGED.where(cast(entries.c.paths, Text) != "[]")
_MOST_PROJECTS = 64

_known: Lru[str, tuple[int, dict[int, list[str]]]] = Lru(_MOST_PROJECTS)


def globs(tx: Tx) -> Mapping[int, list[str]]:
    """By entry id, for read transactions. An erased entry may linger here, so load an entry before using it."""
    revision, found = _known.get(tx.project_id) or (-1, {})
    if revision != tx.revision:
        if not 0 <= revision < tx.revision:
            revision, found = -1, {}
        rows = tx.conn.execute(_EVER if revision < 0 else _CHANGED, {"project": tx.project_id, "after": revision})
        found = {id_: paths for id_, paths in (found | {row.id: row.paths for row in rows}).items() if paths}
        _known.put(tx.project_id, (tx.revision, found))
    return found
