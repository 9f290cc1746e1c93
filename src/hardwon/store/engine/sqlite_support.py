"""Whether the SQLite that this Python was built with can hold a store."""

import sqlite3
from contextlib import closing

from hardwon.errors import Unavailable

# The first version with RETURNING.
OLDEST = (3, 35)

_PROBES = {
    "FTS5": "CREATE VIRTUAL TABLE probe USING fts5(words)",
    "JSON": "SELECT * FROM json_each('[]')",
}
_HINT = "Install hardwon with another Python, such as one from uv or python.org. The store has not been changed."


def require_usable_sqlite() -> str:
    """Raise unless SQLite is new enough and has the extensions that we use. Returns a description of it."""
    ours = f"This Python has SQLite {sqlite3.sqlite_version}"
    if sqlite3.sqlite_version_info < OLDEST:
        raise Unavailable(f"{ours}, and hardwon needs {OLDEST[0]}.{OLDEST[1]} or newer.", _HINT)
    with closing(sqlite3.connect(":memory:")) as connection:
        for extension, statement in _PROBES.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError:
                raise Unavailable(f"{ours} without its {extension} extension, which hardwon needs.", _HINT) from None
    return f"SQLite {sqlite3.sqlite_version} with FTS5"
