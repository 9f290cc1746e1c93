"""The search index. All of it can be made again from the entries and excerpts."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    event,
)
from sqlalchemy.types import UserDefinedType

from hardwon.store.tables.base import Time, metadata, project_column

_SERIAL = BigInteger().with_variant(Integer, "sqlite")


class PgVector(UserDefinedType[str]):
    """pgvector's type, passed as text. It has no fixed size, because the model is a setting."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "vector"


# One row for each version of an item's text, with what filters ask about. Ids are never reused, so a cached
# vector whose document has gone can never be taken for another's.
documents = Table(
    "documents",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    project_column(),
    Column("kind", Text, nullable=False),
    Column("item_id", Integer, nullable=False),
    Column("digest", BigInteger, nullable=False),
    Column("standing", Text, nullable=False),
    Column("entry_type", Text),
    Column("origin", Text, nullable=False),
    Column("session_id", Text),
    Column("time", Time, nullable=False),
    Column("current_until", Time),
    # The label of the model that made its vectors; empty until one has.
    Column("model", Text, nullable=False),
    UniqueConstraint("project_id", "kind", "item_id"),
    Index(None, "project_id", "model"),
    sqlite_autoincrement=True,
)

vectors = Table(
    "vectors",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("project_id", Text, nullable=False),
    Column("document_id", _SERIAL, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False),
    Column("passage", Integer, nullable=False),
    Column("model", Text, nullable=False),
    Column("vector", LargeBinary().with_variant(PgVector(), "postgresql"), nullable=False),
    Index(None, "document_id"),
    Index(None, "project_id", "id"),
    sqlite_autoincrement=True,
)

_KEYWORDS = {
    "sqlite": (
        """CREATE VIRTUAL TABLE IF NOT EXISTS keywords USING fts5(terms, tokenize="ascii tokenchars '_+#'")""",
        "CREATE VIRTUAL TABLE IF NOT EXISTS keywords_vocabulary USING fts5vocab(keywords, 'row')",
        """CREATE TRIGGER IF NOT EXISTS documents_gone AFTER DELETE ON documents
           BEGIN DELETE FROM keywords WHERE rowid = old.id; END""",
    ),
    "postgresql": (
        """CREATE TABLE IF NOT EXISTS keywords (
           rowid bigint PRIMARY KEY REFERENCES documents (id) ON DELETE CASCADE, terms tsvector NOT NULL)""",
        # Every search would scan the pending list, which holds all projects' recent writes.
        "CREATE INDEX IF NOT EXISTS keywords_terms ON keywords USING gin (terms) WITH (fastupdate = off)",
    ),
}


def create_keywords(connection: Connection) -> None:
    """The part of the schema that SQLAlchemy cannot describe. Its objects' names begin with `keywords`."""
    for statement in _KEYWORDS[connection.dialect.name]:
        connection.exec_driver_sql(statement)


event.listen(documents, "after_create", lambda _, connection, **__: create_keywords(connection))
