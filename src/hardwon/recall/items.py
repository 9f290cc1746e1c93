"""Entries and excerpts, as the one kind of thing that recall ranks and shows."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from hardwon.knowledge import conflicts
from hardwon.model import Entry, Excerpt, Ref
from hardwon.store import entries, excerpts, index
from hardwon.store.engine.database import Tx
from hardwon.text.plain import counted
from hardwon.text.sentences import clip
from hardwon.text.tokens import terms

Item = Entry | Excerpt

_TITLE = 80


def ref_of(item: Item) -> Ref:
    if isinstance(item, Entry):
        return Ref("entry", item.id, personal=item.personal)
    return Ref("excerpt", item.id)


def load(tx: Tx, refs: Iterable[Ref]) -> dict[Ref, Item]:
    wanted = list(refs)
    found: list[Item] = [
        *entries.get_many(tx, {ref.id for ref in wanted if ref.kind == "entry"}).values(),
        *excerpts.get_many(tx, {ref.id for ref in wanted if ref.kind == "excerpt"}).values(),
    ]
    return {ref_of(item): item for item in found}


@lru_cache(maxsize=64)
def distinct_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def terms_of(tx: Tx, items: Iterable[Item]) -> dict[Ref, frozenset[str]]:
    """Each item's terms: from the index, or from its text while the index lacks it."""
    by_ref = {ref_of(item): item for item in items}
    stored = index.terms_of_items(tx, by_ref)
    return {ref: stored.get(ref) or distinct_terms(index.text_of(item)) for ref, item in by_ref.items()}


def is_research(item: Item) -> bool:
    return isinstance(item, Entry) and bool(item.facts)


def title_of(item: Item) -> str:
    return item.title if isinstance(item, Entry) else clip(item.said or item.reply, _TITLE)


def said_at(item: Item) -> datetime:
    """When it was last said, which is not when it was read."""
    return item.time if isinstance(item, Excerpt) else conflicts.said_at(item)


def age(then: datetime, now: datetime) -> str:
    days = (now - then).days
    if days < 1:
        return "today"
    if days < 60:
        return f"{counted(days, 'day')} ago"
    return f"{days // 30} months ago" if days < 730 else f"{days // 365} years ago"


_ENTRY_SOURCES = {
    "person": "from a person",
    "agent": "from an agent",
    "finding": "research",
    "fix": "a fix",
    "memory": "agent memory",
    "narrative": "session summary",
    "pipeline": "from a model",
    "node": "team wiki",
    "server": "team server",
}


def source_of(item: Item) -> str:
    if isinstance(item, Entry) and item.personal:
        return "personal rule"
    if isinstance(item, Entry):
        return f"{item.entry_type}, {_ENTRY_SOURCES.get(item.origin, 'from a session')}"
    if item.kind == "commit":
        return f"commit {(item.commit or '')[:7]}".strip()
    return f"{item.agent or 'agent'} session"
