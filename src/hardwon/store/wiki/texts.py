"""Hand-written texts to rows and back. Text must be redacted before it gets here."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.wiki import text_versions, texts

CONTEXT = ""
ABSENT = "none"
_VERSIONS_KEPT = 200


@dataclass(frozen=True)
class Text:
    """A manual page, or with the slug `CONTEXT` the hand-written part of the context document."""

    slug: str
    title: str = ""
    content: str = ""
    deleted: bool = False

    @property
    def version(self) -> str:
        """A digest of the title and content, which is the same on every machine."""
        if self.deleted:
            return ABSENT
        return hashlib.sha256(f"{self.title}\n{self.content}".encode()).hexdigest()[:16]


def _where(tx: Tx, condition: ColumnElement[bool]) -> list[Text]:
    query = select(texts.c.slug, texts.c.title, texts.c.content, texts.c.deleted).filter_by(project_id=tx.project_id)
    return [Text(*row) for row in tx.conn.execute(query.where(condition).order_by(texts.c.revision, texts.c.slug))]


def get(tx: Tx, slug: str) -> Text:
    """The text with this slug. One that was never written counts as deleted."""
    return next(iter(_where(tx, texts.c.slug == slug)), Text(slug, deleted=True))


def every(tx: Tx) -> list[Text]:
    return _where(tx, ~texts.c.deleted)


def slugs_changed_since(tx: Tx, revision: int) -> list[str]:
    query = select(texts.c.slug).filter_by(project_id=tx.project_id).where(texts.c.revision > revision)
    return list(tx.conn.scalars(query.order_by(texts.c.revision, texts.c.slug)))


def earlier_versions(tx: Tx, slug: str) -> list[str]:
    return list(tx.conn.scalar(select(texts.c.earlier).filter_by(project_id=tx.project_id, slug=slug)) or ())


def save(tx: Tx, text: Text, earlier: Sequence[str] | None = None) -> None:
    """`earlier` are the versions that it replaced, oldest first; by default those of the stored text, and that."""
    if earlier is None:
        replaced = get(tx, text.slug).version
        if replaced == text.version:
            return
        earlier = [*earlier_versions(tx, text.slug), replaced]
    stamp = {"project_id": tx.project_id, "author": tx.author.name, "updated_at": tx.now, "revision": tx.revision}
    upsert(tx.conn, texts, [vars(text) | stamp | {"earlier": list(earlier[-_VERSIONS_KEPT:])}])


def clear(tx: Tx) -> None:
    """Their histories stay."""
    tx.conn.execute(delete(texts).filter_by(project_id=tx.project_id))


def slugs(tx: Tx, *, deleted: bool = False) -> list[str]:
    return list(tx.conn.scalars(select(texts.c.slug).filter_by(project_id=tx.project_id, deleted=deleted)))


def rewrite(tx: Tx, change: Callable[[str], str]) -> None:
    """Pass every text and its whole history through `change`. That makes no new version, so a member sends nothing."""
    for table, key in ((texts, texts.c.slug), (text_versions, text_versions.c.uid)):
        rows = tx.conn.execute(select(key, table.c.title, table.c.content).filter_by(project_id=tx.project_id))
        changed = {}
        for name, title, content in rows:
            new = {"title": change(title), "content": change(content)}
            if new != {"title": title, "content": content}:
                changed[name] = new
        for name, new in changed.items():
            row = update(table).filter_by(project_id=tx.project_id).where(key == name)
            tx.conn.execute(row.values(**new, revision=tx.revision))
