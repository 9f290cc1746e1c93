"""What rendering keeps between runs: a model's prose, which was paid for, and the topics, whose slugs must last."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select

from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.wiki import prose, topics


@dataclass(frozen=True)
class Passage:
    """A paragraph or list item of a model's answer, the subheading above it, and the claims it cites."""

    text: str
    cites: tuple[int, ...]
    heading: str = ""


@dataclass(frozen=True)
class Prose:
    """What a model wrote for one page.

    `claims` has a digest of each claim as the model saw it. An answer that was discarded has no passages.
    """

    claims: Mapping[int, str]
    passages: tuple[Passage, ...] = ()


@dataclass(frozen=True)
class Topic:
    slug: str
    title: str
    members: tuple[int, ...]


def all_prose(tx: Tx, only: str | None = None) -> dict[str, Prose]:
    query = select(prose).filter_by(project_id=tx.project_id)
    return {
        row.slug: Prose(
            dict(row.claims), tuple(Passage(text, tuple(cites), heading) for text, cites, heading in row.passages)
        )
        for row in tx.conn.execute(query if only is None else query.filter_by(slug=only))
    }


def save_prose(tx: Tx, slug: str, written: Prose) -> None:
    passages = [[passage.text, passage.cites, passage.heading] for passage in written.passages]
    row = {"project_id": tx.project_id, "slug": slug, "claims": list(written.claims.items()), "passages": passages}
    upsert(tx.conn, prose, [row])


def all_topics(tx: Tx) -> list[Topic]:
    rows = tx.conn.execute(select(topics).filter_by(project_id=tx.project_id).order_by(topics.c.slug))
    return [Topic(row.slug, row.title, tuple(row.members)) for row in rows]


def replace_topics(tx: Tx, found: Sequence[Topic]) -> None:
    tx.conn.execute(delete(topics).filter_by(project_id=tx.project_id))
    upsert(tx.conn, topics, [vars(topic) | {"project_id": tx.project_id} for topic in found])


def remove_prose(tx: Tx, slug: str) -> None:
    tx.conn.execute(delete(prose).filter_by(project_id=tx.project_id, slug=slug))
