"""Reading the project's excerpts as a history, to find lessons in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Text, cast, func, or_, select

from hardwon.model import Entry, Excerpt
from hardwon.store import entries, excerpts
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.entry_lists import STANDING, fresh
from hardwon.store.tables.entries import entries as entry_table
from hardwon.store.tables.excerpts import excerpts as table
from hardwon.store.tables.transcripts import transcripts

_AT_ONCE = 500


@dataclass(frozen=True)
class Said:
    """A person's part of an exchange."""

    session_id: str
    position: int
    time: datetime
    text: str
    agent: str | None = None
    branch: str | None = None


def every_excerpt(tx: Tx, since: datetime | None = None) -> Iterator[Excerpt]:
    """Every excerpt, or those said since a time, read a few hundred at once."""
    recent = [table.c.time >= since] if since else []
    last_id = 0
    while batch := excerpts.where(tx, table.c.id > last_id, *recent, limit=_AT_ONCE):
        yield from batch
        last_id = batch[-1].id


def grown_since(tx: Tx, revision: int) -> tuple[dict[str, int], int]:
    """The first changed position of each session that has changed since a revision, and the last change's revision."""
    query = select(table.c.session_id, func.min(table.c.position), func.max(table.c.revision))
    query = query.filter_by(project_id=tx.project_id, kind="exchange").where(table.c.revision > revision)
    rows = tx.conn.execute(query.group_by(table.c.session_id).order_by(func.min(table.c.time))).all()
    return {row[0]: row[1] for row in rows if row[0]}, max((row[2] for row in rows), default=revision)


def exchanges_from(tx: Tx, session_id: str, position: int) -> list[Excerpt]:
    found = excerpts.where(tx, table.c.session_id == session_id, table.c.position >= position)
    return sorted(found, key=lambda excerpt: excerpt.position)


def last_exchanges(tx: Tx, session_id: str, count: int) -> list[Excerpt]:
    query = select(func.max(table.c.position)).filter_by(project_id=tx.project_id, session_id=session_id)
    last = tx.conn.scalar(query)
    return [] if last is None else exchanges_from(tx, session_id, last + 1 - count)


def said_since(tx: Tx, since: datetime, longest: int, after_revision: int = -1) -> list[Said]:
    """People's messages of at most `longest` characters, in the order in which they were said."""
    query = select(table.c.session_id, table.c.position, table.c.time, table.c.said, table.c.agent, table.c.branch)
    query = query.filter_by(project_id=tx.project_id, kind="exchange").where(
        table.c.time >= since, table.c.revision > after_revision, func.length(table.c.said).between(1, longest)
    )
    return [Said(*row) for row in tx.conn.execute(query.order_by(table.c.time, table.c.id))]


def overheard(tx: Tx) -> list[Entry]:
    """The live and current entries that capture made from what was said."""
    return entries.where(tx, entry_table.c.origin == "capture", STANDING, fresh("current", tx.now))


def recorded_in(tx: Tx, session_ids: Iterable[str]) -> dict[str, list[Entry]]:
    """The live claims that the agents of these sessions added themselves, by session."""
    found: dict[str, list[Entry]] = {}
    by_agent = entry_table.c.origin == "agent", entry_table.c.claim_class == "claim", STANDING
    for batch in in_batches(session_ids):
        for claim in entries.where(tx, entry_table.c.session_id.in_(batch), *by_agent):
            found.setdefault(claim.session_id or "", []).append(claim)
    return found


def overheard_rules(tx: Tx) -> list[Entry]:
    """The conventions that capture made, in any state."""
    return entries.where(tx, entry_table.c.origin == "capture", entry_table.c.entry_type == "convention")


def conventions_holding(tx: Tx, pieces: Iterable[str], most: int) -> list[Entry]:
    """The newest live conventions whose text or tags hold any of these lower-case pieces of text."""
    text = func.lower(entry_table.c.content + cast(entry_table.c.tags, Text))
    holds = or_(*(text.contains(piece) for piece in pieces))
    return entries.where(tx, entry_table.c.entry_type == "convention", STANDING, holds, newest_first=True, limit=most)


def threads_holding(tx: Tx, texts: Iterable[str]) -> list[str]:
    """The bookmarks' threads, as saved, that hold any of these texts."""
    query = select(transcripts.c.thread).filter_by(project_id=tx.project_id)
    found: list[str] = []
    for batch in in_batches(texts, 50):
        mentions = (transcripts.c.thread.contains(text, autoescape=True) for text in batch)
        found += tx.conn.scalars(query.where(or_(*mentions)))
    return found


def first_prompts(tx: Tx, session_ids: Iterable[str]) -> dict[str, str]:
    query = select(table.c.session_id, table.c.said).filter_by(project_id=tx.project_id, position=0)
    batches = (tx.conn.execute(query.where(table.c.session_id.in_(batch))) for batch in in_batches(session_ids))
    return {row.session_id: row.said for rows in batches for row in rows}
