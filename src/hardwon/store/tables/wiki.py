from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, Table, Text

from hardwon.store.tables.base import Time, metadata, project_column
from hardwon.store.tables.entries import entries

# Hand-written text: manual pages, and under the empty slug the context's own part. A deletion keeps its row.
texts = Table(
    "texts",
    metadata,
    project_column(primary_key=True),
    Column("slug", Text, primary_key=True),
    Column("title", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("deleted", Boolean, nullable=False),
    # The versions that this one replaced, so that checking out an old branch is not taken for an edit.
    Column("earlier", JSON, nullable=False),
    Column("author", Text, nullable=False),
    Column("updated_at", Time, nullable=False),
    Column("revision", BigInteger, nullable=False),
)

# Every text that a page or the context has had. `store.wiki.text_history.Record` explains the columns.
text_versions = Table(
    "text_versions",
    metadata,
    project_column(primary_key=True),
    Column("uid", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("slug", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("base", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("aside", Boolean, nullable=False),
    Column("author", Text, nullable=False),
    Column("time", Time, nullable=False),
    Column("state", Text, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Index(None, "project_id", "slug"),
    Index(None, "project_id", "number"),
)

compilations = Table(
    "compilations",
    metadata,
    project_column(primary_key=True),
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("compiled_at", Time, nullable=False),
    Column("author", Text, nullable=False),
    Column("entries_compiled", Integer, nullable=False),
    Column("entries_retired", Integer, nullable=False),
    Column("context_before", Text, nullable=False),
    Column("context_after", Text, nullable=False),
    Column("recent", JSON, nullable=False),
    Column("cited", JSON, nullable=False),
)

# What a model wrote for the context (the empty slug) or for a concept article, and the claims it was written from.
prose = Table(
    "prose",
    metadata,
    project_column(primary_key=True),
    Column("slug", Text, primary_key=True),
    Column("claims", JSON, nullable=False),
    Column("passages", JSON, nullable=False),
)

topics = Table(
    "topics",
    metadata,
    project_column(primary_key=True),
    Column("slug", Text, primary_key=True),
    Column("title", Text, nullable=False),
    Column("members", JSON, nullable=False),
)

# Lets the best compiled claims of a type be read, and all be counted, without touching the entries' text.
Index(
    "ix_entries_compiled",
    *(entries.c[name] for name in ("project_id", "entry_type", "pinned", "confidence", "last_relevant_at", "id")),
    *(entries.c[name] for name in ("claim_class", "dismissed", "superseded_by", "compiled_at")),
    sqlite_where=entries.c.compiled_at.is_not(None),
    postgresql_where=entries.c.compiled_at.is_not(None),
)
