"""Pages and the context on the wire. Their histories are exchanged record by record, and the server merges."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.checkout.page_files import checked_slug
from hardwon.checkout.repository import Checkout
from hardwon.knowledge.forgotten import forgotten
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import text_history, texts
from hardwon.store.wiki.text_history import Record
from hardwon.store.wiki.texts import ABSENT, Text
from hardwon.team.wire import SharedText, SharedVersion
from hardwon.wiki import handwritten_texts, text_changes


def _arrived(tx: Tx, slug: str, title: str, content: str, deleted: bool) -> Text:
    """A text from another store, as it may be kept in this one."""
    slug = slug and checked_slug(slug)
    if deleted:
        return Text(slug, deleted=True)
    barred = forgotten(tx)
    return handwritten_texts.prepared(tx, slug, barred.scrub(content), barred.scrub(title), written_here=False)[0]


def _text_in(tx: Tx, shared: SharedText) -> Text:
    return _arrived(tx, shared.slug, shared.title, shared.content, shared.deleted)


def _record_in(tx: Tx, shared: SharedVersion) -> Record:
    text = _arrived(tx, shared.slug, shared.title, shared.content, shared.version == ABSENT)
    said = (shared.base, shared.action, shared.aside, shared.author, shared.time)
    return Record(shared.uid, text.slug, shared.version, text.title, text.content, *said, "shared")


def as_shared(record: Record) -> SharedVersion:
    return SharedVersion(**{name: value for name, value in vars(record).items() if name != "state"})


def current(tx: Tx, slug: str) -> SharedText:
    return SharedText(**vars(texts.get(tx, slug)), earlier=texts.earlier_versions(tx, slug))


def to_send(tx: Tx, checkout: Checkout | None, record: Record) -> SharedVersion:
    """On a member's machine. Redacted once more, because a term may have been listed since the text was stored."""

    def leaving(text: Text) -> Text:
        return handwritten_texts.without_local_paths(checkout, handwritten_texts.redacted(tx, text))

    safe = leaving(record.text)
    if safe != record.text and record.state != "lost":
        record = replace(record, version=safe.version)
    shared = as_shared(replace(record, title=safe.title, content=safe.content, author=""))
    if record.state == "lost":
        return shared.model_copy(update={"resent": True, "author": record.author})
    base = text_changes.earlier_text(tx, record.slug, record.base)
    if base is None or base.deleted:
        return shared
    # Where our copy of the base differs from the team's, say by a forgotten word, the difference is not our edit.
    base_there = leaving(base)
    if base_there.version in text_history.team_versions(tx, record.slug, only_shared=True):
        return shared.model_copy(update={"base": base_there.version})
    return shared.model_copy(update={"base": base_there.version, "base_text": SharedText(**vars(base_there))})


def take_versions(tx: Tx, versions: Sequence[SharedVersion]) -> None:
    """On a member's machine: add the server's records to the history, and note which of ours it has."""
    ours = text_history.by_uid(tx, (one.uid for one in versions))
    for one in versions:
        if one.uid not in ours:
            text_history.add(tx, _record_in(tx, one))
        elif ours[one.uid].state != "shared" or ours[one.uid].time != one.time:
            text_history.set_values(tx, one.uid, state="shared", aside=one.aside, author=one.author, time=one.time)


def take_current(tx: Tx, shared: SharedText) -> bool:
    """On a member's machine: make the server's text ours, unless we have more to send. Says whether it changed."""
    if shared.slug in text_history.slugs_to_send(tx):
        return False
    ours, theirs = texts.get(tx, shared.slug), _text_in(tx, shared)
    if (ours.version, texts.earlier_versions(tx, shared.slug)) == (theirs.version, shared.earlier):
        return False
    if ours.version != theirs.version:
        text_changes.remember(tx, ours)
    texts.save(tx, theirs, shared.earlier)
    return ours.version != theirs.version


def take_offered(tx: Tx, offered: SharedVersion) -> str | None:
    """On the server: take in a member's record. If it conflicts, returns the page that holds it."""
    if text_history.by_uid(tx, [offered.uid]):
        return None
    record = _record_in(tx, offered)
    if not offered.resent:
        record = replace(record, author=tx.author.name, time=tx.now)
    elif offered.author != tx.author.name:
        record = replace(record, author=f"{tx.redactor(offered.author)[:100]} (sent again by {tx.author.name})")
    if offered.base_text:
        base: Text | None = _text_in(tx, offered.base_text)
    else:
        base = text_changes.earlier_text(tx, record.slug, offered.base)
    return text_changes.take_in(tx, replace(record, time=min(record.time, tx.now)), base)


def take_from_first_release(tx: Tx, offered: SharedText) -> None:
    """On the server: take in a text from a client of the first release, which sends whatever its files say.

    A stash or an old checkout looks like a deletion or an edit there, so a deletion or an old text is passed over.
    """
    text = _text_in(tx, offered)
    if text.deleted or text.version in handwritten_texts.team_versions(tx, text.slug):
        return
    base = offered.base or ABSENT
    record = replace(text_changes.record_of(tx, text, "saved", base), state="shared")
    text_changes.take_in(tx, record, text_changes.earlier_text(tx, text.slug, base))
