"""Taking forgotten text out of all that the wiki stores."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

from hardwon.store import entries, project_state
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import compilations, renderings, texts
from hardwon.store.wiki.renderings import Prose
from hardwon.text import fences
from hardwon.wiki import generated_pages
from hardwon.wiki.context import MARKER
from hardwon.wiki.prose_rules import cited_in

# A list item or paragraph, with the indented lines and code that belong to it.
_BLOCK = re.compile(
    rf"^(?!#).+\n?(?:(?:\n*[ \t].*|\n*{fences.BLOCK_PATTERN}|(?![-*+] |#|\d+[.)] ).+)\n?)*", re.MULTILINE
)


def _without(snapshot: str, ids: Collection[int]) -> str:
    own, marker, generated = snapshot.partition(MARKER)
    kept = _BLOCK.sub(lambda block: "" if any(n in ids for n in cited_in(block[0])) else block[0], generated)
    # A model's subheadings cite nothing, but were made from the claims.
    return own + marker + (kept if kept == generated else re.sub(r"(?m)^###+ .*\n+", "", kept))


def _holding(tx: Tx, rewrite: Callable[[str], str]) -> set[int]:
    """Rendered claims that lose some text. A line may have it shortened or reworded, where no search would find it."""
    rendered = {number for snapshot in compilations.snapshots(tx) for number in cited_in(snapshot)}
    rendered.update(*(prose.claims for prose in renderings.all_prose(tx).values()))
    return {
        entry.id
        for entry in entries.get_many(tx, rendered).values()
        if any(rewrite(text) != text for text in (entry.title, entry.content, *(fact.text for fact in entry.facts)))
    }


def forget(tx: Tx, entry_ids: Collection[int], rewrite: Callable[[str], str] | None = None) -> None:
    """Remove what was rendered from these entries, and pass all other text through `rewrite`. Call it first."""
    ids, scrubbed = set(entry_ids) | (_holding(tx, rewrite) if rewrite else set()), rewrite or str
    compilations.rewrite_snapshots(tx, lambda snapshot: scrubbed(_without(snapshot, ids)))

    topics = renderings.all_topics(tx)
    kept = [t for t in topics if ids.isdisjoint(t.members) and scrubbed(t.title) == t.title]
    if kept != topics:
        renderings.replace_topics(tx, kept)
        project_state.remove(tx, generated_pages.TOPICS_FROM)
        project_state.remove(tx, generated_pages.HIDDEN)

    for slug, prose in renderings.all_prose(tx).items():
        if slug and slug not in {topic.slug for topic in kept}:
            renderings.remove_prose(tx, slug)
        elif not ids.isdisjoint(prose.claims) or rewrite:
            passages = [p for p in prose.passages if ids.isdisjoint(p.cites or prose.claims)]
            touched = not ids.isdisjoint(prose.claims)
            clean = (
                replace(p, text=scrubbed(p.text), heading="" if touched else scrubbed(p.heading)) for p in passages
            )
            renderings.save_prose(
                tx, slug, Prose({n: d for n, d in prose.claims.items() if n not in ids}, tuple(clean))
            )

    if rewrite:
        texts.rewrite(tx, rewrite)
