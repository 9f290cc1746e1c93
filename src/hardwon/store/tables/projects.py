from sqlalchemy import JSON, BigInteger, Column, Integer, Table, Text

from hardwon.store.tables.base import Time, metadata, project_column

projects = Table(
    "projects",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("git_remote", Text),
    Column("created_at", Time, nullable=False),
    # Raised first in every write, which locks this row: a project's revisions therefore commit in order.
    Column("revision", BigInteger, nullable=False, default=0),
    Column("last_entry", Integer, nullable=False, default=0),
    Column("last_excerpt", Integer, nullable=False, default=0),
)

# The names that a project is known by: "remote:…", "root:<commit>" and "clone:<birthmark>".
project_keys = Table(
    "project_keys",
    metadata,
    Column("key", Text, primary_key=True),
    project_column(),
)

# Personal settings. `scope` is a project's id, or empty for the whole machine.
settings = Table(
    "settings",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

# Small values that a part keeps between runs, such as the last commit read.
marks = Table(
    "marks",
    metadata,
    project_column(primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)
