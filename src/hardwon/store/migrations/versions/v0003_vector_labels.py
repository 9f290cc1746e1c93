"""Vectors of the default model are labelled with its revision, so that no store has to make them again."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_MODEL = "Xenova/all-MiniLM-L6-v2"
_LABEL = f"{_MODEL}@751bff37182d"


def upgrade() -> None:
    for name in ("documents", "vectors"):
        table = sa.table(name, sa.column("model"))
        op.execute(table.update().where(table.c.model == _MODEL).values(model=_LABEL))
