"""The history of a page or of the context's hand-written part: listing its versions, showing one and restoring it.

Every function takes the page's slug, or None for the context.
"""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from hardwon.checkout.page_files import checked_slug
from hardwon.errors import BadInput, NotFound, Refused
from hardwon.knowledge.forgotten import forgotten
from hardwon.project.workspace import Workspace
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import text_history
from hardwon.store.wiki.text_history import Record
from hardwon.store.wiki.texts import ABSENT, CONTEXT, Text
from hardwon.wiki import handwritten_texts, text_changes, text_saves
from hardwon.wiki.claim_lines import word_count

_SHORTEST_NAME = 4


@dataclass(frozen=True)
class VersionSummary:
    """One step of a history. `version` is the same on every machine, and is `ABSENT` for a deletion.

    `current` marks the text that is served here. One is `set_aside` if somebody else had changed the page meanwhile,
    so that it was merged or became a page of its own. The `author` of a text that hardwon only found is empty.
    """

    version: str
    action: str
    author: str
    time: datetime
    title: str
    word_count: int
    current: bool
    set_aside: bool


@dataclass(frozen=True)
class Version(VersionSummary):
    """`diff` is what it changed in the text that it was made from, as a unified diff."""

    content: str
    diff: str


@dataclass(frozen=True)
class Restored:
    """`version` is that of the text which is served now."""

    version: str
    changed: bool
    notices: tuple[str, ...]


def _checked(slug: str | None) -> str:
    return checked_slug(slug) if slug else CONTEXT


def _named(slug: str) -> str:
    return f"The page {slug}" if slug else "The context's hand-written part"


def _history(tx: Tx, slug: str) -> list[Record]:
    """Newest first. Forgetting words gives a text a new version, and a record that only repeats it is left out."""
    records = text_history.of(tx, slug)
    written = {record.text for record in records if record.action != "found"}
    return [record for record in reversed(records) if record.action != "found" or record.text not in written]


def _served_versions(tx: Tx, ws: Workspace, slug: str) -> set[str]:
    """The names that the served text may have in a history. There are none while its file cannot be read."""
    try:
        text = handwritten_texts.read(tx, ws.checkout, slug)
    except BadInput:
        return set()
    return {text.version, handwritten_texts.redacted(tx, text).version}


def _summaries(tx: Tx, ws: Workspace, slug: str, records: Sequence[Record]) -> list[VersionSummary]:
    """Newest first, as `records` are."""
    served = _served_versions(tx, ws, slug)
    current = next((record for record in records if served & {record.version, record.text.version}), None)
    return [
        VersionSummary(
            version=record.version,
            action=record.action,
            author=record.author,
            time=record.time,
            title=tx.redactor(record.title),
            word_count=word_count(record.content),
            current=record is current,
            set_aside=record.aside and bool(record.author),
        )
        for record in records
    ]


def list_versions(ws: Workspace, slug: str | None = None) -> list[VersionSummary]:
    """Newest first. A deleted page keeps its history."""
    slug = _checked(slug)
    with ws.db.read() as tx:
        records = _history(tx, slug)
        if slug and not records and slug not in handwritten_texts.manual_slugs(tx, ws.checkout):
            raise NotFound(f"There has never been a hand-written page {slug}.", "`hardwon pages` lists the pages.")
        return _summaries(tx, ws, slug, records)


def served_version(ws: Workspace, slug: str | None = None) -> str:
    """The version to give `restore_version` as the expected one. It is `ABSENT` while there is no text."""
    with ws.db.read() as tx:
        return handwritten_texts.read(tx, ws.checkout, _checked(slug)).version


def deleted_pages(ws: Workspace) -> list[str]:
    """The slugs of the pages that are gone, and that can be restored from their history."""
    with ws.db.read() as tx:
        return sorted(text_history.slugs(tx) - handwritten_texts.manual_slugs(tx, ws.checkout) - {CONTEXT})


def _place_of(records: Sequence[Record], slug: str, name: str) -> int:
    """Where the first record is of the version that begins with `name`."""
    name = name.strip().lower()
    if name == ABSENT:
        raise BadInput("That step deleted the text, so it has none.", "Name the version before it.", field="version")
    places = [place for place, record in enumerate(records) if record.version.startswith(name)]
    if len(name) < _SHORTEST_NAME or not places:
        hint = f"`{f'hardwon versions {slug}'.strip()}` lists them."
        raise NotFound(f"{_named(slug)} has no version {name[:40]!r}.", hint, field="version")
    if len({records[place].version for place in places}) > 1:
        raise BadInput(f"Several versions begin with {name}.", "Give more of it.", field="version")
    return places[0]


def get_version(ws: Workspace, slug: str | None, version: str) -> Version:
    """The first four or more characters are enough to name a version."""
    slug = _checked(slug)
    with ws.db.read() as tx:
        records = _history(tx, slug)
        place = _place_of(records, slug, version)
        record, summary = records[place], _summaries(tx, ws, slug, records)[place]
        base = text_changes.earlier_text(tx, slug, record.base) or Text(slug, deleted=True)
        before, after = (handwritten_texts.redacted(tx, text).content for text in (base, record.text))
    diff = difflib.unified_diff(before.splitlines(), after.splitlines(), "before", "after", n=1, lineterm="")
    return Version(**vars(summary), content=after, diff="\n".join(diff))


def restore_version(ws: Workspace, slug: str | None, version: str, expected_version: str | None = None) -> Restored:
    """Save an earlier text again. The text that it replaces stays in the history, even if it was edited by hand.

    With `expected_version`, this is refused if the text is no longer the one that was read.
    """
    slug = _checked(slug)
    with ws.db.write() as tx:
        records = _history(tx, slug)
        record, barred = records[_place_of(records, slug, version)], forgotten(tx)
        title, content = barred.scrub(record.title), barred.scrub(record.content)
        text, rules = handwritten_texts.prepared(tx, slug, content, title, written_here=False)
        if not text.content:
            raise BadInput("That version is empty.", "Name another.", field="version")
        old = handwritten_texts.read(tx, ws.checkout, slug)
        if expected_version is not None and (expected_version or ABSENT) != old.version:
            hint = "Nothing was changed. Read it again first."
            raise Refused(f"{_named(slug)} has changed since you read it.", hint, version=old.version)
        outcome = text_saves.save(tx, ws.checkout, text, "restored")
        now = handwritten_texts.read(tx, ws.checkout, slug)
    if outcome.dropped_unshown:
        rules = tuple(dict.fromkeys((*rules, *ws.db.redactor.redact(old.content).rules)))
    notices = (f"Redacted before saving: {', '.join(rules)}.",) if rules else ()
    return Restored(now.version, now.version != old.version, notices)
