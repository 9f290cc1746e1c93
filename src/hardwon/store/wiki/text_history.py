"""The history of each page and of the context. Text must be redacted before it gets here."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, func, insert, or_, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.tables.wiki import text_versions
from hardwon.store.wiki.texts import ABSENT, Text

# "committed" reached the default branch, and "conflict" made the page that holds the losing text of a conflict.
# "found" is a text that hardwon did not write, such as an edit by hand, as it was when a save replaced it.
Action = Literal["saved", "deleted", "restored", "committed", "merged", "conflict", "imported", "found"]

# "local" never leaves this store. "lost" was on the team server, which has since been restored from a backup.
State = Literal["local", "unsent", "lost", "shared"]


@dataclass(frozen=True)
class Record:
    """One text in a history. `uid` is the same in every store, and `base` is the version that it was made from.

    `version` stays as it is when words are later forgotten. A text is `aside` if it never became the page as it stood,
    because somebody else had changed the page meanwhile.
    """

    uid: str
    slug: str
    version: str
    title: str
    content: str
    base: str
    action: Action
    aside: bool
    author: str
    time: datetime
    state: State = "local"

    @property
    def text(self) -> Text:
        return Text(self.slug, self.title, self.content, deleted=self.version == ABSENT)


_COLUMNS = [text_versions.c[field.name] for field in fields(Record)]
# What the team server has not seen yet comes last, whatever this machine's clock said.
_OLDEST_FIRST = (text_versions.c.state == "unsent", text_versions.c.time, text_versions.c.number)


def _where(tx: Tx, *conditions: ColumnElement[bool]) -> list[Record]:
    query = select(*_COLUMNS).filter_by(project_id=tx.project_id).where(*conditions)
    return [Record(*row) for row in tx.conn.execute(query.order_by(*_OLDEST_FIRST))]


def add(tx: Tx, record: Record) -> None:
    last = tx.conn.scalar(select(func.max(text_versions.c.number)).filter_by(project_id=tx.project_id)) or 0
    place = {"project_id": tx.project_id, "number": last + 1, "revision": tx.revision}
    tx.conn.execute(insert(text_versions).values(vars(record) | place))


def of(tx: Tx, slug: str) -> list[Record]:
    """The history of one page, oldest first."""
    return _where(tx, text_versions.c.slug == slug)


def every(tx: Tx) -> list[Record]:
    return _where(tx)


def slugs(tx: Tx) -> set[str]:
    return set(tx.conn.scalars(select(text_versions.c.slug).filter_by(project_id=tx.project_id).distinct()))


def find(tx: Tx, slug: str, version: str) -> Record | None:
    """The latest record of this version."""
    found = _where(tx, text_versions.c.slug == slug, text_versions.c.version == version)
    return found[-1] if found else None


def by_uid(tx: Tx, uids: Iterable[str]) -> dict[str, Record]:
    return {record.uid: record for batch in in_batches(uids) for record in _where(tx, text_versions.c.uid.in_(batch))}


def team_versions(tx: Tx, slug: str, *, only_shared: bool = False) -> set[str]:
    """The versions that the team has had or is about to have, through the server or on the default branch."""
    query = select(text_versions.c.version).filter_by(project_id=tx.project_id, slug=slug)
    if only_shared:
        return set(tx.conn.scalars(query.filter_by(state="shared")))
    is_the_teams = or_(text_versions.c.state != "local", text_versions.c.action == "committed")
    return set(tx.conn.scalars(query.where(is_the_teams)))


def to_send(tx: Tx) -> list[Record]:
    """The records that the team server lacks, oldest first."""
    return _where(tx, text_versions.c.state.in_(("lost", "unsent")))


def slugs_to_send(tx: Tx) -> set[str]:
    query = select(text_versions.c.slug).filter_by(project_id=tx.project_id)
    return set(tx.conn.scalars(query.where(text_versions.c.state.in_(("lost", "unsent")))))


def set_values(tx: Tx, uid: str, **values: object) -> None:
    tx.conn.execute(update(text_versions).filter_by(project_id=tx.project_id, uid=uid).values(values))


def change_state(tx: Tx, old: State, new: State) -> None:
    tx.conn.execute(update(text_versions).filter_by(project_id=tx.project_id, state=old).values(state=new))


def _added_since(tx: Tx, revision: int) -> tuple[ColumnElement[bool], ...]:
    """What was only found in a file is nobody else's business."""
    here = text_versions.c.project_id == tx.project_id
    return here, text_versions.c.revision > revision, text_versions.c.action != "found"


def slugs_added_since(tx: Tx, revision: int) -> list[str]:
    return sorted(set(tx.conn.scalars(select(text_versions.c.slug).where(*_added_since(tx, revision)))))


def added_since(tx: Tx, revision: int, after: int, most_characters: int) -> tuple[list[Record], int, bool]:
    """The records after a revision and after a number; the number to go on from; and whether more may follow."""
    wanted = (*_added_since(tx, revision), text_versions.c.number > after)
    sizes = select(text_versions.c.number, func.length(text_versions.c.content)).where(*wanted)
    size, last = 0, after
    for last, length in tx.conn.execute(sizes.order_by(text_versions.c.number)).all():
        size += length
        if size > most_characters:
            return _where(tx, *wanted, text_versions.c.number <= last), last, True
    return _where(tx, *wanted), last, False
