"""Rendering the generated pages: one section page for each type, and an article for each topic."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from hardwon.model import ENTRY_TYPES, MAX_PAGE_BYTES, Entry, EntryType
from hardwon.store.wiki.renderings import Prose, Topic
from hardwon.text.plain import counted
from hardwon.wiki import claim_lines
from hardwon.wiki.context import by_value
from hardwon.wiki.prose_rules import joined, surviving

PageType = Literal["section", "concept", "manual"]

# Leaves room for K numbers to grow into node ids, should somebody edit the page.
_MOST_BYTES = MAX_PAGE_BYTES * 2 // 3
_ARTICLE_CLAIMS = 60


@dataclass(frozen=True)
class Article:
    slug: str
    title: str
    page_type: PageType
    content: str
    word_count: int
    members: tuple[int, ...]


def _size(parts: Iterable[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _listing(claims: Sequence[Entry], kind: EntryType) -> list[str]:
    """Every claim in full if the page can hold that; else a line each; else as many short lines as fit."""
    brief = [claim_lines.line(claim) for claim in claims if claim_lines.is_brief(claim)]
    long = [claim for claim in claims if not claim_lines.is_brief(claim)]
    if sum(len(claim.content) for claim in long) < _MOST_BYTES:
        parts = ["\n".join(brief), *(claim_lines.in_full(claim, 2) for claim in long)]
        if _size(parts) <= _MOST_BYTES:
            return parts
    rows, room = [], _MOST_BYTES
    for claim in claims:
        row = claim_lines.line(claim, 30 if len(claims) < 2000 else 12)
        if (room := room - _size([row])) < 0:
            break
        rows.append(row)
    more = len(claims) - len(rows)
    note = f"_{counted(more, 'more claim')} would not fit; see `hardwon entries --type {kind}`._" if more else ""
    return ["\n".join(rows), note]


def _article(slug: str, title: str, page_type: PageType, parts: Iterable[str], claims: Sequence[Entry]) -> Article:
    content = "\n\n".join(filter(None, (f"# {title}", *parts)))
    return Article(
        slug, title, page_type, content, claim_lines.word_count(content), tuple(claim.id for claim in claims)
    )


def _see_also(slugs: Sequence[str]) -> str:
    return f"See also: {', '.join(f'[[{slug}]]' for slug in slugs)}" if slugs else ""


def _touching(topics: Sequence[Topic], members: set[int], least: int) -> list[str]:
    shared = [(len(members.intersection(topic.members)), topic.slug) for topic in topics]
    return [slug for count, slug in sorted(shared, key=lambda pair: (-pair[0], pair[1])) if count >= least][:8]


def told_in_article(claims: Iterable[Entry], now: datetime) -> list[Entry]:
    return by_value(claims, now)[:_ARTICLE_CLAIMS]


def _concept(
    topic: Topic, claims: Sequence[Entry], others: Sequence[Topic], prose: Prose | None, now: datetime
) -> Article:
    passages = surviving(prose, claims)
    cited = {number for passage in passages for number in passage.cites}
    listed = [claim for claim in told_in_article(claims, now) if claim.id not in cited]
    parts = [joined(passages, 2)]
    for kind, traits in ENTRY_TYPES.items():
        if rows := [claim_lines.line(claim) for claim in listed if claim.entry_type == kind]:
            parts += [f"## {traits.heading}", "\n".join(rows)]
    if more := len(claims) - len(listed) - len(cited):
        parts.append(f"_{counted(more, 'more claim')} on this topic are on the section pages._")
    kinds = {claim.entry_type for claim in claims}
    sections = [traits.page for kind, traits in ENTRY_TYPES.items() if kind in kinds]
    parts.append(_see_also([*_touching(others, set(topic.members), 2), *sections]))
    return _article(topic.slug, topic.title, "concept", parts, claims)


def articles(
    claims: Sequence[Entry], topics: Sequence[Topic], prose: Mapping[str, Prose], now: datetime
) -> dict[str, Article]:
    made = []
    ranked, by_id = by_value(claims, now), {claim.id: claim for claim in claims}
    topics = [topic for topic in topics if not by_id.keys().isdisjoint(topic.members)]
    for kind, traits in ENTRY_TYPES.items():
        if own := [claim for claim in ranked if claim.entry_type == kind]:
            related = _see_also(_touching(topics, {claim.id for claim in own}, 1))
            made.append(_article(traits.page, traits.heading, "section", [*_listing(own, kind), related], own))
    for topic in topics:
        others = [other for other in topics if other is not topic]
        members = [by_id[number] for number in topic.members if number in by_id]
        made.append(_concept(topic, members, others, prose.get(topic.slug), now))
    return {article.slug: article for article in made}
