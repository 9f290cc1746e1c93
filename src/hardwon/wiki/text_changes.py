"""Changing the store's copy of a page or of the context, so that edits merge and no replaced text is lost."""

import re
import uuid
from dataclasses import dataclass, replace

from hardwon.checkout.page_files import implied_title, tidied
from hardwon.model import MAX_PAGE_BYTES
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import text_history, texts
from hardwon.store.wiki.text_history import Action, Record
from hardwon.store.wiki.texts import ABSENT, Text
from hardwon.text import three_way
from hardwon.text.plain import digest

# Set once the store's texts are a team's. Until then, a checkout's files are all there is.
SHARED = "wiki.shared"


def is_shared(tx: Tx) -> bool:
    return bool(project_state.get(tx, SHARED))


@dataclass(frozen=True)
class MergedText:
    """Where the two sides conflict, `text` has our title, and both sides' lines between markers."""

    text: Text
    content_conflict: bool = False
    title_conflict: bool = False

    @property
    def clean(self) -> bool:
        return not (self.content_conflict or self.title_conflict)


def own_title(text: Text) -> str:
    """Empty if the title only follows from the text's heading or its slug."""
    return "" if text.title == implied_title(text.slug, text.content) else text.title


def merge(base: Text, ours: Text, theirs: Text) -> MergedText:
    """Both edits of `base` in one text. An edit and a deletion conflict, and so do two texts that share no base."""
    if theirs.version in (base.version, ours.version):
        return MergedText(ours)
    if ours.version == base.version:
        return MergedText(theirs)
    if ours.deleted or theirs.deleted:
        return MergedText(ours, content_conflict=True)
    lines = three_way.merge(base.content, ours.content, theirs.content)
    content = tidied(lines.text)
    old_title, our_title, their_title = own_title(base), own_title(ours), own_title(theirs)
    title = their_title if our_title == old_title else our_title
    if ours.slug and not title:
        title = implied_title(ours.slug, content if lines.clean else ours.content)
    fits = 0 < len(content.encode()) <= MAX_PAGE_BYTES
    return MergedText(
        Text(ours.slug, title, content),
        content_conflict=not (lines.clean and fits),
        title_conflict=len({old_title, our_title, their_title}) == 3,
    )


def record_of(tx: Tx, text: Text, action: Action, base: str = ABSENT) -> Record:
    """A text as this transaction's author writes it now. On a team it is yet to be sent."""
    return Record(
        uid=uuid.uuid4().hex,
        slug=text.slug,
        version=text.version,
        title=text.title,
        content=text.content,
        base=base,
        action=action,
        aside=False,
        author=tx.author.name,
        time=tx.now,
        state="unsent" if is_shared(tx) else "local",
    )


def remember(tx: Tx, text: Text, version: str | None = None) -> None:
    """Keep a text that is about to be replaced, unless the history has it. `version` is that of its unredacted form."""
    version = version or text.version
    if not text.deleted and not text_history.find(tx, text.slug, version):
        text_history.add(tx, replace(record_of(tx, text, "found"), version=version, author="", state="local"))


def earlier_text(tx: Tx, slug: str, version: str) -> Text | None:
    """The text that had this version, if the store has it."""
    if version == ABSENT:
        return Text(slug, deleted=True)
    current = texts.get(tx, slug)
    if current.version == version:
        return current
    record = text_history.find(tx, slug, version)
    return record.text if record else None


def _make_current(tx: Tx, record: Record) -> None:
    remember(tx, texts.get(tx, record.slug))
    texts.save(tx, record.text)
    if not text_history.by_uid(tx, [record.uid]):
        text_history.add(tx, record)


def put(tx: Tx, text: Text, action: Action) -> None:
    """Make this the store's text."""
    current = texts.get(tx, text.slug)
    record = record_of(tx, text, action, current.version)
    if text.version == current.version:
        # The team has nothing to learn, but a file here may have said otherwise since.
        record = replace(record, state="local")
    past = text_history.of(tx, text.slug) if record.state == "local" else []
    if past and past[-1].version == text.version and past[-1].action != "found":
        record = past[-1]
    _make_current(tx, record)


def _following(tx: Tx, cause: Record, text: Text, action: Action, base: str) -> Record:
    """Its uid follows from its cause, so that taking the cause in again after a restore doubles nothing."""
    made = replace(record_of(tx, text, action, base), uid=digest(f"{cause.uid} {text.slug} {text.version}"))
    return replace(made, author=cause.author, time=cause.time, state=cause.state)


def take_in(tx: Tx, record: Record, base: Text | None) -> str | None:
    """Take in an edit of `base`, which may no longer be the store's text; None stands for a base that is unknown.

    Edits to different lines merge, and a deletion gives way to an edit. Of two that conflict, the store's stays and
    the other becomes a page beside it, whose slug is returned.
    """
    current, new = texts.get(tx, record.slug), record.text
    if record.aside or new.version == current.version:
        text_history.add(tx, record)
        return None
    if current.deleted or (base is not None and base.version == current.version):
        _make_current(tx, record)
        return None
    text_history.add(tx, replace(record, aside=True))
    if new.deleted:
        return None
    merged = merge(base or Text(new.slug, deleted=True), new, current)
    if merged.clean:
        if merged.text.version != current.version:
            _make_current(tx, _following(tx, record, merged.text, "merged", current.version))
        return None
    beside = conflict_page(new)
    if not texts.earlier_versions(tx, beside.slug):
        _make_current(tx, _following(tx, record, beside, "conflict", ABSENT))
    return beside.slug


def conflict_page(text: Text) -> Text:
    """Where a text is kept that was edited in two places at once, and gave way."""
    stem = (text.slug or "context").encode()[:100].decode(errors="ignore").rstrip("/")
    return Text(f"{stem}-conflict-{text.version[:6]}", text.title or "Context", text.content)


def is_conflict_slug(slug: str) -> bool:
    return re.search(r"-conflict-[0-9a-f]{6}$", slug) is not None
