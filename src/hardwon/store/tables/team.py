from sqlalchemy import JSON, BigInteger, Boolean, Column, Table, Text

from hardwon.store.tables.base import metadata, project_column

# Where this machine and its team server last stood on each shared item. It holds digests, never text.
agreements = Table(
    "agreements",
    metadata,
    project_column(primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("ours", JSON, nullable=False),
    Column("theirs", JSON, nullable=False),
)

# What every member must learn once: the commits that the team has taken in, and what an admin has had forgotten.
# It too holds only digests.
team_notices = Table(
    "team_notices",
    metadata,
    project_column(primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("unsent", Boolean, nullable=False),
    Column("revision", BigInteger, nullable=False),
)
