"""What every member of a team must learn once. A notice is a digest, and is never taken back."""

from collections.abc import Iterable
from typing import Literal

from sqlalchemy import delete, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.team import team_notices

# A "commit" of the default branch has been taken in. What is "forgotten", an admin has had forgotten everywhere.
Kind = Literal["commit", "forgotten"]


def known(tx: Tx, kind: Kind, keys: Iterable[str]) -> set[str]:
    query = select(team_notices.c.key).filter_by(project_id=tx.project_id, kind=kind)
    return {key for batch in in_batches(keys) for key in tx.conn.scalars(query.where(team_notices.c.key.in_(batch)))}


def any_known(tx: Tx, kind: Kind) -> bool:
    return (
        tx.conn.scalar(select(team_notices.c.key).filter_by(project_id=tx.project_id, kind=kind).limit(1)) is not None
    )


def add(tx: Tx, kind: Kind, keys: Iterable[str], *, unsent: bool = False) -> None:
    """Store notices. Those that are here already stay as they are."""
    new = set(keys)
    new -= known(tx, kind, new)
    row = {"project_id": tx.project_id, "kind": kind, "unsent": unsent, "revision": tx.revision}
    upsert(tx.conn, team_notices, [row | {"key": key} for key in sorted(new)])


def since(tx: Tx, kind: Kind, revision: int) -> list[str]:
    query = select(team_notices.c.key).filter_by(project_id=tx.project_id, kind=kind)
    return list(tx.conn.scalars(query.where(team_notices.c.revision > revision)))


def unsent(tx: Tx, kind: Kind) -> list[str]:
    return list(tx.conn.scalars(select(team_notices.c.key).filter_by(project_id=tx.project_id, kind=kind, unsent=True)))


def note_sent(tx: Tx, kind: Kind, keys: Iterable[str]) -> None:
    query = update(team_notices).filter_by(project_id=tx.project_id, kind=kind).values(unsent=False)
    for batch in in_batches(set(keys).intersection(unsent(tx, kind))):
        tx.conn.execute(query.where(team_notices.c.key.in_(batch)))


def send_again(tx: Tx) -> None:
    tx.conn.execute(update(team_notices).filter_by(project_id=tx.project_id).values(unsent=True))


def clear(tx: Tx) -> None:
    tx.conn.execute(delete(team_notices).filter_by(project_id=tx.project_id))
