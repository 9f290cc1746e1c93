"""What an agent is told when a session starts: the gist of the context, the pages, and when to use the tools."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hardwon.checkout.repository import Checkout
from hardwon.model import Entry
from hardwon.settings import Settings
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import renderings
from hardwon.text import fences
from hardwon.wiki import claim_lines, document, handwritten_texts
from hardwon.wiki.context import Generated
from hardwon.wiki.topics.find import LEAST_CLAIMS

MOST_CHARACTERS = 2000
_CLAIMS_WEIGHED = 30
_LINE_WORDS = 32
_PAGES_CHARACTERS = 330

_ADVICE = (
    "Before researching something here, try hardwon's `search` or `ask_project`; `detail` opens an id or page. "
    "Record a lasting decision, rule or fix with `add_knowledge`, and report a wrong note with `feedback`."
)


@dataclass(frozen=True)
class Briefing:
    """`entry_ids` are the claims given whole, which the session need not be shown again."""

    text: str
    entry_ids: tuple[int, ...] = ()


def _opening(hand_written: str, room: int) -> str:
    kept = ""
    for row in filter(str.strip, re.sub(r"(?s)<!--.*?-->", "", hand_written).splitlines()):
        if len(kept) + len(row) >= room:
            if room - len(kept) > 80:
                kept += claim_lines.shortened(claim_lines.one_line(row), room, room - len(kept) - 3)
            break
        kept += f"{row.rstrip()}\n"
    return fences.closed(re.sub(r"(?:^#.*\n?)+\Z", "", kept, flags=re.MULTILINE).strip())


def _page_list(tx: Tx, checkout: Checkout | None, generated: Generated) -> str:
    sections = [section.page for section in generated.sections]
    topics = sorted(renderings.all_topics(tx) if sections else [], key=lambda topic: -len(topic.members))
    if not generated.left_out:
        here = {claim.id for claim in generated.claims}
        topics = [topic for topic in topics if len(here.intersection(topic.members)) >= LEAST_CLAIMS]
    manual = sorted(handwritten_texts.manual_slugs(tx, checkout))
    slugs = list(dict.fromkeys([*manual[:6], *sections, *manual[6:], *(topic.slug for topic in topics)]))
    shown = len(slugs)
    while shown and sum(len(slug) + 2 for slug in slugs[:shown]) > _PAGES_CHARACTERS:
        shown = min(shown - 1, 40)
    more = f" and {len(slugs) - shown} more (`list_wiki_pages`)" if shown < len(slugs) else ""
    return f"Wiki pages: {', '.join(slugs[:shown])}{more}." if slugs else ""


def _claim_lines(claims: Sequence[Entry], room: int) -> tuple[list[str], tuple[int, ...]]:
    rows, whole = [], []
    for claim in claims:
        # A long claim's title is its gist, unless it is a mere label. A prompt that needs more will be given more.
        says_enough = not claim_lines.is_brief(claim) and claim_lines.word_count(claim.title) > 4
        text = claim_lines.one_line(claim.title) if says_enough else claim_lines.gist(claim, _LINE_WORDS)
        row = f"- {text} {claim_lines.citation(claim)}"
        if len(row) < room:
            room -= len(row) + 1
            rows.append(row)
            if claim_lines.is_brief(claim) and text == claim_lines.gist(claim):
                whole.append(claim.id)
    return rows, tuple(whole)


def briefing(
    tx: Tx,
    checkout: Checkout | None,
    settings: Settings,
    servable: Callable[[list[Entry]], Sequence[Entry]] | None = None,
    limit: int = MOST_CHARACTERS,
) -> Briefing:
    """For read transactions: the briefing, if there is a wiki. `servable` keeps the claims that may be injected."""
    generated = document.generated(tx, checkout, settings.kb_max_context_words)
    hand_written = document.with_hand_written(tx, checkout, "").hand_written
    claims = [claim for claim in generated.claims if claim.entry_type in settings.knowledge_types]
    claims = [claim for claim in claims if claim.id not in generated.caveats and not claim.fixed][:_CLAIMS_WEIGHED]
    claims = list(servable(claims)) if servable and claims else claims
    pages = _page_list(tx, checkout, generated)
    if not (hand_written or claims or pages):
        return Briefing("")
    room = limit - len(pages) - len(_ADVICE) - 110
    needed = min(room // 2, sum(len(claim.title) + 20 for claim in claims))
    opening = _opening(hand_written, room - needed) if hand_written else ""
    rows, whole = _claim_lines(claims, room - len(opening))
    total = sum(generated.totals.values())
    of_all = f" ({len(rows)} of {total:,}; `get_project_context` has more)" if len(rows) < total else ""
    known = "\n".join([f"What this project has learnt{of_all}:", *rows]) if rows else ""
    return Briefing("\n\n".join(filter(None, (opening, known, pages, _ADVICE)))[:limit], whole)
