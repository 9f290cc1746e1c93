"""What people and agents said about entries, facts and excerpts."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, bindparam, insert, select, update

from hardwon.model import FeedbackType, Ref
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.tables.knowledge import feedback

WITHHOLDING = ("outdated", "wrong")
COMPLAINTS = ("needs_update", *WITHHOLDING)


@dataclass(frozen=True)
class Feedback:
    uid: str
    about: Ref
    type: FeedbackType
    content: str
    time: datetime
    author_kind: str
    author: str
    session_id: str | None = None
    settled: bool = False

    @property
    def is_open_complaint(self) -> bool:
        return self.type in COMPLAINTS and not self.settled


_PLAIN = [name for name in Feedback.__annotations__ if name != "about"]
_ABOUT = {
    kind: select(feedback)
    .where(feedback.c.project_id == bindparam("project"))
    .where(feedback.c[f"{kind}_id"].in_(bindparam("ids", expanding=True)))
    .order_by(feedback.c.id)
    for kind in ("entry", "excerpt")
}


def _from_row(row: Row[Any]) -> Feedback:
    about = Ref("entry", row.entry_id, row.fact) if row.entry_id else Ref("excerpt", row.excerpt_id)
    return Feedback(about=about, **{name: getattr(row, name) for name in _PLAIN})


def _where(tx: Tx, *conditions: ColumnElement[bool]) -> list[Feedback]:
    rows = tx.conn.execute(select(feedback).filter_by(project_id=tx.project_id).where(*conditions))
    return [_from_row(row) for row in sorted(rows, key=lambda row: row.id)]


def about(tx: Tx, refs: Iterable[Ref]) -> list[Feedback]:
    """All feedback on these entries, with their facts, and on these excerpts."""
    refs = list(refs)
    found: list[Feedback] = []
    for kind in ("entry", "excerpt"):
        for batch in in_batches({ref.id for ref in refs if ref.kind == kind}):
            found += map(_from_row, tx.conn.execute(_ABOUT[kind], {"project": tx.project_id, "ids": batch}))
    return found


def since(tx: Tx, revision: int = -1) -> list[Feedback]:
    """What was given or settled after that revision of the project; by default everything."""
    return _where(tx, feedback.c.revision > revision)


def known(tx: Tx, uids: Iterable[str]) -> set[str]:
    return {found.uid for batch in in_batches(uids) for found in _where(tx, feedback.c.uid.in_(batch))}


def unsettled(tx: Tx) -> list[Feedback]:
    return _where(tx, feedback.c.type.in_(COMPLAINTS), ~feedback.c.settled)


def withheld(tx: Tx) -> Select[Any]:
    """A query for the ids of entries called wrong or outdated as a whole. For the store's other query modules."""
    whole = (feedback.c.entry_id.is_not(None), feedback.c.fact.is_(None))
    query = select(feedback.c.entry_id).filter_by(project_id=tx.project_id, settled=False)
    return query.where(feedback.c.type.in_(WITHHOLDING), *whole)


def save(tx: Tx, given: Feedback) -> None:
    target = {f"{given.about.kind}_id": given.about.id, "fact": given.about.fact}
    plain = {name: getattr(given, name) for name in _PLAIN}
    tx.conn.execute(insert(feedback).values(project_id=tx.project_id, revision=tx.revision, **target, **plain))


def settle(tx: Tx, ref: Ref) -> None:
    """Close the complaints about an excerpt, a fact, or an entry as a whole."""
    query = update(feedback).filter_by(project_id=tx.project_id, settled=False, **{f"{ref.kind}_id": ref.id})
    query = query.filter_by(fact=ref.fact).where(feedback.c.type.in_(COMPLAINTS))
    tx.conn.execute(query.values(settled=True, revision=tx.revision))
