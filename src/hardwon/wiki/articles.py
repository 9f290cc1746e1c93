"""Rendering the generated pages: a page for each section, and an article for each topic."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from hardwon.model import MAX_PAGE_BYTES, Entry, EntryType
from hardwon.store.wiki.renderings import Prose, Topic
from hardwon.text.plain import counted
from hardwon.wiki import claim_lines
from hardwon.wiki.caveats import NO_CAVEAT, Caveats, Vetted
from hardwon.wiki.context import by_value
from hardwon.wiki.prose_rules import joined, surviving
from hardwon.wiki.sections import SECTIONS, section_of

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


def _line(claim: Entry, caveats: Caveats, words: int = claim_lines.LINE_WORDS) -> str:
    return claim_lines.line(claim, words, caveats.get(claim.id, NO_CAVEAT))


def _listing(claims: Sequence[Entry], kind: EntryType, caveats: Caveats) -> list[str]:
    """Every claim in full if the page can hold that; else a line each; else as many short lines as fit."""
    brief = [_line(claim, caveats) for claim in claims if claim_lines.is_brief(claim)]
    long = [claim for claim in claims if not claim_lines.is_brief(claim)]
    if sum(len(claim.content) for claim in long) < _MOST_BYTES:
        parts = ["\n".join(brief), *(claim_lines.in_full(claim, 2, caveats.get(claim.id, NO_CAVEAT)) for claim in long)]
        if _size(parts) <= _MOST_BYTES:
            return parts
    rows, room = [], _MOST_BYTES
    for claim in claims:
        row = _line(claim, caveats, 30 if len(claims) < 2000 else 12)
        room -= _size([row])
        if room < 0:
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
    topic: Topic, claims: Sequence[Entry], caveats: Caveats, others: Sequence[Topic], prose: Prose | None, now: datetime
) -> Article:
    passages = surviving(prose, [claim for claim in claims if claim.id not in caveats])
    cited = {number for passage in passages for number in passage.cites}
    listed = [claim for claim in told_in_article(claims, now) if claim.id not in cited]
    parts = [joined(passages, 2)]
    for section in SECTIONS:
        if rows := [_line(claim, caveats) for claim in listed if section_of(claim) == section]:
            parts += [f"## {section.heading}", "\n".join(rows)]
    if more := len(claims) - len(listed) - len(cited):
        parts.append(f"_{counted(more, 'more claim')} on this topic are on the section pages._")
    used = {section_of(claim) for claim in claims}
    section_pages = [section.page for section in SECTIONS if section in used]
    parts.append(_see_also([*_touching(others, set(topic.members), 2), *section_pages]))
    return _article(topic.slug, topic.title, "concept", parts, claims)


def articles(vetted: Vetted, topics: Sequence[Topic], prose: Mapping[str, Prose], now: datetime) -> dict[str, Article]:
    made = []
    ranked, by_id = by_value(vetted.claims, now), {claim.id: claim for claim in vetted.claims}
    topics = [topic for topic in topics if not by_id.keys().isdisjoint(topic.members)]
    for section in SECTIONS:
        if own := [claim for claim in ranked if section_of(claim) == section]:
            listing = _listing(own, section.entry_type, vetted.caveats)
            related = _see_also(_touching(topics, {claim.id for claim in own}, 1))
            made.append(_article(section.page, section.heading, "section", [*listing, related], own))
    for topic in topics:
        others = [other for other in topics if other is not topic]
        members = [by_id[number] for number in topic.members if number in by_id]
        made.append(_concept(topic, members, vetted.caveats, others, prose.get(topic.slug), now))
    return {article.slug: article for article in made}
