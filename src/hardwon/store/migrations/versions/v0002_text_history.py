"""A history for pages and the context, and the notices that a team shares."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    history = op.create_table(
        "text_versions",
        sa.Column("project_id", sa.Text, nullable=False),
        sa.Column("uid", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("slug", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("base", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("aside", sa.Boolean, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_text_versions_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", "uid", name="pk_text_versions"),
    )
    op.create_index("ix_text_versions_project_id_slug", "text_versions", ["project_id", "slug"])
    op.create_index("ix_text_versions_project_id_number", "text_versions", ["project_id", "number"])
    op.create_table(
        "team_notices",
        sa.Column("project_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("unsent", sa.Boolean, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_team_notices_project_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("project_id", "kind", "key", name="pk_team_notices"),
    )
    _begin_each_history(history)


def _begin_each_history(history: sa.Table) -> None:
    """Each stored text becomes its own first version, under a uid that a server and its members arrive at alike."""
    texts = sa.table(
        "texts",
        *(sa.column(name) for name in ("project_id", "slug", "title", "content", "author", "revision")),
        sa.column("deleted", sa.Boolean),
        sa.column("earlier", sa.JSON),
        sa.column("updated_at", sa.DateTime),
    )
    connection = op.get_bind()
    rows = connection.execute(sa.select(texts).order_by(texts.c.revision, texts.c.slug)).all()
    for number, row in enumerate(rows, 1):
        version = "none" if row.deleted else hashlib.sha256(f"{row.title}\n{row.content}".encode()).hexdigest()[:16]
        first_version = {
            "project_id": row.project_id,
            "uid": hashlib.sha256(f"{row.slug}\n{version}".encode()).hexdigest()[:32],
            "number": number,
            "slug": row.slug,
            "version": version,
            "title": row.title,
            "content": row.content,
            "base": row.earlier[-1] if row.earlier else "none",
            "action": "deleted" if row.deleted else "saved",
            "aside": False,
            "author": row.author,
            "time": row.updated_at,
            "state": "local",
            "revision": row.revision,
        }
        connection.execute(history.insert().values(first_version))
