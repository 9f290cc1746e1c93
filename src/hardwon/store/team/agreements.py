"""The team exchange's memory, and its queries for what has changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import delete, or_, select, tuple_, update

from hardwon.model import Entry
from hardwon.store import entries as entry_rows
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.entries import entries
from hardwon.store.tables.knowledge import feedback
from hardwon.store.tables.team import agreements

LEFT = "team.left"

# The first release kept a "text" for each page. `team.stamps` explains "stamps" and "resent".
# "committed" has digests of what a claim's node has said on the default branch.
Kind = Literal["claim", "feedback", "conflict", "text", "stamps", "resent", "committed"]


@dataclass(frozen=True)
class Agreement:
    """A digest of each part of an item, here and on the server, from when the two were last in step.

    They can differ even then, as when a personal redaction term changes a text on its way in.
    """

    ours: Mapping[str, str] = field(default_factory=dict)
    theirs: Mapping[str, str] = field(default_factory=dict)


def of(tx: Tx, kind: Kind, keys: Iterable[str]) -> dict[str, Agreement]:
    query = select(agreements).filter_by(project_id=tx.project_id, kind=kind)
    return {
        row.key: Agreement(row.ours, row.theirs)
        for batch in in_batches(keys)
        for row in tx.conn.execute(query.where(agreements.c.key.in_(batch)))
    }


def save(tx: Tx, kind: Kind, by_key: Mapping[str, Agreement]) -> None:
    rows = [{"project_id": tx.project_id, "kind": kind, "key": key} | vars(agreed) for key, agreed in by_key.items()]
    upsert(tx.conn, agreements, rows)


def has_left(tx: Tx) -> bool:
    """Whether this machine has logged out, after which its files have the last word again."""
    return bool(project_state.get(tx, LEFT))


def keys(tx: Tx, kind: Kind) -> set[str]:
    return set(tx.conn.scalars(select(agreements.c.key).filter_by(project_id=tx.project_id, kind=kind)))


def clear(tx: Tx, *kinds: Kind) -> None:
    tx.conn.execute(delete(agreements).filter_by(project_id=tx.project_id).where(agreements.c.kind.in_(kinds)))


def claims_changed(tx: Tx, since: int, after: tuple[int, int], limit: int) -> list[tuple[int, Entry]]:
    """Claims and dismissed entries changed since a revision, each with its own, from `after` (a revision and id)."""
    place = (entries.c.revision, entries.c.id)
    query = select(*place).filter_by(project_id=tx.project_id).where(entries.c.revision > since)
    query = query.where(entries.c.revision >= after[0], tuple_(*place) > after)
    rows = tx.conn.execute(
        query.where(or_(entries.c.claim_class == "claim", entries.c.dismissed)).order_by(*place).limit(limit)
    ).all()
    found = entry_rows.get_many(tx, (row.id for row in rows))
    return [(row.revision, found[row.id]) for row in rows]


def superseded_by_any(tx: Tx, ids: Iterable[int]) -> list[Entry]:
    return [entry for batch in in_batches(ids) for entry in entry_rows.where(tx, entries.c.superseded_by.in_(batch))]


def settle_feedback(tx: Tx, uids: Iterable[str]) -> None:
    query = update(feedback).filter_by(project_id=tx.project_id, settled=False)
    for batch in in_batches(uids):
        tx.conn.execute(query.where(feedback.c.uid.in_(batch)).values(settled=True, revision=tx.revision))
