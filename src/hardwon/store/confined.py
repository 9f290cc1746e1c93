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
    """The globs of each entry that has any, by its id. Call it only in a read transaction.

    A deleted entry may linger here, so load an entry before using it.
    """
    revision, known = _known.get(tx.project_id) or (-1, {})
    if revision == tx.revision:
        return known
    if 0 <= revision < tx.revision:
        rows = tx.conn.execute(_CHANGED, {"project": tx.project_id, "after": revision})
    else:
        known = {}
        rows = tx.conn.execute(_EVER, {"project": tx.project_id, "after": -1})
    merged = known | {row.id: row.paths for row in rows}
    found = {entry_id: paths for entry_id, paths in merged.items() if paths}
    _known.put(tx.project_id, (tx.revision, found))
    return found
