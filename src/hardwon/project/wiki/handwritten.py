"""Hand-written texts and their histories on their way out to an export, and in again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hardwon.checkout.page_files import checked_slug
from hardwon.checkout.repository import Checkout
from hardwon.knowledge.forgotten import forgotten
from hardwon.project.workspace import Workspace
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import text_history, texts
from hardwon.store.wiki.text_history import Record
from hardwon.store.wiki.texts import Text
from hardwon.wiki import handwritten_texts, text_changes, text_saves

__all__ = ["Record", "Text"]


@dataclass(frozen=True)
class ImportedText:
    """`kept_as` is the page that holds the text if the project has another under its slug."""

    is_new: bool
    kept_as: str | None = None


def hand_written(tx: Tx, checkout: Checkout | None) -> list[Text]:
    """Every manual page and the context's own part, redacted."""
    return [handwritten_texts.redacted(tx, text) for text in handwritten_texts.shelf(tx, checkout).texts.values()]


def import_history(tx: Tx, records: Sequence[Record]) -> int:
    """Add the records that are new here, and return how many they are. None of them goes to a team."""
    known, barred = set(text_history.by_uid(tx, (record.uid for record in records))), forgotten(tx)
    new = {record.uid: record for record in records if record.uid not in known}
    for record in new.values():
        slug = record.slug and checked_slug(record.slug)
        text = handwritten_texts.redacted(tx, Text(slug, barred.scrub(record.title), barred.scrub(record.content)))
        handwritten_texts.check_size(text.content)
        text_history.add(tx, replace(record, slug=slug, title=text.title, content=text.content, state="local"))
    return len(new)


def import_text(ws: Workspace, text: Text) -> ImportedText:
    """Take in a text from an export. It replaces nothing, and one that was replaced or deleted here does not return."""
    slug = text.slug and checked_slug(text.slug)
    with ws.db.read() as tx:
        new, _ = handwritten_texts.prepared(tx, slug, text.content, text.title, written_here=False)
    with ws.db.write() as tx:
        ours = handwritten_texts.redacted(tx, handwritten_texts.read(tx, ws.checkout, slug))
        if new.version == ours.version or new.version in texts.earlier_versions(tx, slug):
            return ImportedText(is_new=False)
        if ours.deleted:
            text_saves.save(tx, ws.checkout, new, "imported")
            return ImportedText(is_new=True)
        beside = text_changes.conflict_page(new)
        if not texts.earlier_versions(tx, beside.slug):
            text_saves.save(tx, ws.checkout, beside, "imported")
        return ImportedText(is_new=True, kept_as=beside.slug)
