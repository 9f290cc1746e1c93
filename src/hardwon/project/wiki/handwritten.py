"""Hand-written texts on their way between stores: for the team exchange, export and import."""

from dataclasses import dataclass, replace
from typing import Literal

from hardwon.checkout.page_files import checked_slug
from hardwon.project.workspace import Workspace
from hardwon.store.wiki.texts import ABSENT, CONTEXT, Text, changed_since, earlier_versions, get
from hardwon.wiki import file_copies, handwritten_texts, text_changes

__all__ = ["ABSENT", "CONTEXT", "Text"]


@dataclass(frozen=True)
class Applied:
    """In a conflict, `kept_as` is the slug of the page that holds the text that gave way."""

    outcome: Literal["applied", "unchanged", "conflict"]
    version: str
    kept_as: str | None = None


def _copy_files(ws: Workspace) -> None:
    with ws.db.read() as tx:
        if ws.checkout is None or file_copies.is_copied(tx, ws.checkout):
            return
    with ws.db.write() as tx:
        file_copies.copy_files(tx, ws.checkout)


def changed_texts(ws: Workspace, since: int) -> tuple[list[Text], int]:
    """What was written or deleted after revision `since`, in files too, and the revision to ask from next time."""
    _copy_files(ws)
    with ws.db.read() as tx:
        return changed_since(tx, since), tx.revision


def hand_written(ws: Workspace) -> list[Text]:
    """Every manual page and the context's own part, redacted."""
    return [text for text in changed_texts(ws, -1)[0] if not text.deleted]


def apply_text(
    ws: Workspace,
    slug: str,
    title: str,
    content: str,
    base_version: str | None = None,
    *,
    deleted: bool = False,
    theirs_wins: bool = False,
) -> Applied:
    """Take in a text from another store, where it replaced `base_version`.

    If the text here is not that one, both are kept: the one here keeps the slug, unless `theirs_wins`, and the other
    becomes a page beside it. A deletion never wins over an edit, and an old version never comes back.
    """
    slug = slug and checked_slug(slug)
    _copy_files(ws)
    with ws.db.read() as tx:
        theirs = (
            Text(slug, deleted=True)
            if deleted
            else handwritten_texts.prepared(tx, slug, content, title, written_here=False)[0]
        )
    with ws.db.write() as tx:
        if ws.checkout:
            handwritten_texts.read(tx, ws.checkout, slug)  # Refuses to go on if the file cannot be read.
            file_copies.copy_files(tx, ws.checkout)
        ours = get(tx, slug)
        follows = ours.version == (base_version or ABSENT)
        known = theirs.version in earlier_versions(tx, slug)
        if theirs.version == ours.version or (known and (not follows or base_version is None)):
            return Applied("unchanged", ours.version)
        if follows or ours.deleted:
            file_copies.write(tx, ws.checkout, theirs)
            return Applied("applied", theirs.version)
        if theirs.deleted:
            return Applied("unchanged", ours.version)
        winner, loser = (theirs, ours) if theirs_wins else (ours, theirs)
        kept_as = text_changes.conflict_slug(loser)
        if not earlier_versions(tx, kept_as):
            file_copies.write(tx, ws.checkout, replace(loser, slug=kept_as, title=loser.title or "Context"))
        if theirs_wins:
            file_copies.write(tx, ws.checkout, theirs)
        return Applied("conflict", winner.version, kept_as)
