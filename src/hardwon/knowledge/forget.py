"""Working out what has to go when something is forgotten, and taking it out of entries and excerpts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from hardwon.errors import BadInput, NotFound
from hardwon.knowledge import clean_text, consolidation, lifecycle, lookup
from hardwon.knowledge.forgotten import Forgotten, tombstone
from hardwon.model import Entry, Excerpt, Ref
from hardwon.store import delete_text, entries, entry_history, entry_lists, excerpts, tombstones
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import transcripts
from hardwon.store.tombstones import Kind, Tombstone
from hardwon.text.phrase_digests import Phrase, Scrubber
from hardwon.text.plain import fair_length, storable

_LEAST_MATCHED = 3
# A shorter text may occur elsewhere by chance, and is then not the same text.
_LEAST_HUNTED = 20
_SUCCESSOR_GONE = "the entry that superseded it was forgotten"


@dataclass(frozen=True)
class Plan:
    """What to forget: `entries` and `excerpts` go whole, and `texts` are cut out of whatever else holds them.

    `barred` are those of the texts that a transcript read later may not bring in. `phrases` are cut out too,
    and are known only by their digests.
    """

    entries: Sequence[Entry] = ()
    excerpts: dict[str, Excerpt] = field(default_factory=dict)
    fact: Ref | None = None
    session_id: str | None = None
    matching: str | None = None
    texts: Sequence[str] = ()
    barred: Sequence[str] = ()
    phrases: Sequence[Phrase] = ()


def _own_words(entry: Entry) -> list[str | None]:
    named = (name for anchor in entry.anchors for name in (anchor.path, anchor.symbol))
    return [
        entry.title,
        entry.content,
        entry.failure,
        *(f.text for f in entry.facts),
        *entry.tags,
        *entry.paths,
        *named,
    ]


def _long(texts: Sequence[str | None]) -> list[str]:
    return [text.removesuffix("…") for text in texts if text and fair_length(text) >= _LEAST_HUNTED]


def _spoken(doomed: Sequence[Entry]) -> list[str]:
    quotes = (source.quote for entry in doomed for source in entry.sources)
    return _long([*(entry.content.rstrip(".") for entry in doomed), *quotes])


def _texts_of(tx: Tx, doomed: Sequence[Entry]) -> list[str]:
    """All that they say, or once said."""
    history = entry_history.of_entries(tx, (entry.id for entry in doomed)).values()
    earlier = []
    for change in chain.from_iterable(history):
        earlier.append(change.before.get("content"))
        earlier += [fact["text"] for fact in change.before.get("facts", ())]
    facts = [fact.text for entry in doomed for fact in entry.facts]
    return [*_spoken(doomed), *_long([*earlier, *facts, *(entry.title for entry in doomed)])]


def of_item(tx: Tx, name: str | int) -> Plan:
    ref, item = lookup.item(tx, name)
    if isinstance(item, Excerpt):
        words = " ".join(f"{item.said} {item.reply}".split())
        drawn = [
            entry
            for entry in entry_lists.every_entry(tx)
            for source in entry.sources[:1]
            if (source.session or source.commit)
            and (source.session, source.commit) == (item.session_id, item.commit)
            and " ".join((source.quote or entry.content).split()) in words
        ]
        keyed = {key: one for key, one in entry_lists.every_excerpt(tx) if one.id == item.id}
        return Plan(drawn, keyed, texts=[*_long([item.said, item.reply]), *_texts_of(tx, drawn)])
    if ref.fact is not None and len(item.facts) > 1:
        texts = [fact.text for fact in item.facts if fact.number == ref.fact]
        return Plan(fact=ref, texts=_long(texts), barred=_long(texts))
    return Plan([item], texts=_texts_of(tx, [item]), barred=_spoken([item]))


def of_session(tx: Tx, session_id: str) -> Plan:
    """The plan for forgetting a session.

    An entry that was first said elsewhere stays, and loses this source. A finding cannot be unpicked, and goes.
    """
    session_id = storable(session_id).strip()
    heard = [e for e in entry_lists.every_entry(tx) if session_id in (e.session_id, *(s.session for s in e.sources))]
    doomed = [entry for entry in heard if entry.facts or entry.session_id == session_id]
    keyed = {key: one for key, one in entry_lists.every_excerpt(tx) if one.session_id == session_id}
    if not (heard or keyed or transcripts.sessions_by_id(tx, [session_id])):
        raise NotFound(
            f"This project has no session {session_id[:80]!r}.", "`hardwon detail ID` shows an item's session in full."
        )
    return Plan(doomed, keyed, session_id=session_id, texts=_texts_of(tx, doomed))


def of_text(tx: Tx, text: str) -> Plan:
    clean_text.check_size("The text to forget", text)
    text = storable(text).strip()
    if fair_length(text) < _LEAST_MATCHED:
        raise BadInput(f"Text of under {_LEAST_MATCHED} characters would match nearly everything.", field="matching")
    scrubber = Scrubber([text])
    doomed = [entry for entry in entry_lists.every_entry(tx) if scrubber.finds(*_own_words(entry))]
    keyed = {
        key: one
        for key, one in entry_lists.every_excerpt(tx)
        if scrubber.finds(one.said, one.reply, one.branch, *one.files)
    }
    return Plan(doomed, keyed, matching=text, texts=[text], barred=[text])


def of_tombstones(tx: Tx, stones: Sequence[Tombstone]) -> list[Plan]:
    """What a copy of the store has to lose, given the tombstones that the store in use has by now."""
    # With their times, because a text may have been said anew and forgotten again.
    known = set(tombstones.every(tx))
    since = Forgotten.of([stone for stone in stones if stone not in known])
    if not since.times:
        return []
    plans = [of_session(tx, one.id) for one in transcripts.every_session(tx) if since.has_session(one.id)]
    phrases = [Phrase(stone.digest, stone.length, stone.checksum) for stone in since.phrases]
    scrubber = Scrubber((), phrases)
    doomed = [
        entry
        for entry in entry_lists.every_entry(tx)
        if since.has_uid(entry.uid)
        or since.has_text(entry.content)
        or since.has_session(entry.session_id)
        or scrubber.finds(*_own_words(entry))
    ]
    keyed = {
        key: one
        for key, one in entry_lists.every_excerpt(tx)
        if since.has_excerpt(key) or since.has_session(one.session_id) or scrubber.finds(one.branch, *one.files)
    }
    return [*plans, Plan(doomed, keyed, texts=_texts_of(tx, doomed), phrases=phrases)]


def left_without_successor(tx: Tx, plan: Plan) -> list[Entry]:
    """The entries that a forgotten one had superseded. They are dismissed, because they are no truer for that."""
    gone = {entry.id for entry in plan.entries}
    return [entry for entry in entry_lists.every_entry(tx) if entry.superseded_by in gone and entry.id not in gone]


def _without_fact(tx: Tx, entry: Entry, number: int, scrubber: Scrubber) -> Entry:
    consolidation.retire_numbers(tx, entry)
    entry_history.record(tx, entry_history.made(tx, entry.id, "fact forgotten", str(Ref("entry", entry.id, number))))
    return replace(
        entry,
        title=scrubber(entry.title),
        content=scrubber(entry.content),
        facts=tuple(fact for fact in entry.facts if fact.number != number),
        anchors=tuple(anchor for anchor in entry.anchors if anchor.fact != number),
    )


def _trimmed(entry: Entry, plan: Plan, scrubber: Scrubber, gone: set[int]) -> Entry:
    def cut(text: str | None) -> str | None:
        return text and scrubber(text)

    kept = (source for source in entry.sources if not plan.session_id or source.session != plan.session_id)
    sources = tuple(replace(s, quote=cut(s.quote), file=cut(s.file), branch=cut(s.branch)) for s in kept)
    entry = replace(entry, sources=sources, supersession_reason=cut(entry.supersession_reason))
    if entry.superseded_by in gone:
        return replace(entry, superseded_by=None, supersession_reason=None, dismissed=True, claim_class="note")
    return entry


def _bury(tx: Tx, plan: Plan) -> None:
    marked: list[tuple[Kind, str]] = [("session", plan.session_id)] if plan.session_id else []
    marked += [("uid", entry.uid) for entry in plan.entries] + [("text", entry.content) for entry in plan.entries]
    marked += [("excerpt", key) for key in plan.excerpts] + [("phrase", text) for text in plan.barred]
    tombstones.save(tx, (tombstone(kind, value, tx.now) for kind, value in marked))


def carry_out(tx: Tx, plan: Plan, scrubber: Scrubber) -> list[Entry]:
    """Returns the entries that stay, being other knowledge, although they hold one of the texts."""
    gone = {entry.id for entry in plan.entries}
    _bury(tx, plan)
    entry_history.drop_reasons(tx, {entry.label for entry in plan.entries})
    for entry in left_without_successor(tx, plan):
        before = {"dismissed": entry.dismissed, "claim_class": entry.claim_class}
        entry_history.record(tx, entry_history.made(tx, entry.id, "dismissed", _SUCCESSOR_GONE, **before))
    entries.delete_many(tx, gone)
    excerpts.delete_many(tx, (excerpt.id for excerpt in plan.excerpts.values()))
    holders, changed = [], []
    for entry in entry_lists.every_entry(tx):
        kept = _trimmed(entry, plan, scrubber, gone)
        if plan.fact and plan.fact.fact and entry.id == plan.fact.id:
            kept = _without_fact(tx, kept, plan.fact.fact, scrubber)
        if scrubber.finds(*_own_words(kept)):
            holders.append(kept)
        if kept != entry:
            changed.append(lifecycle.changed(tx, kept))
    entries.save(tx, *changed)
    quoting = {key: one for key, one in entry_lists.every_excerpt(tx) if scrubber.finds(one.said, one.reply)}
    excerpts.save(
        tx, {key: replace(one, said=scrubber(one.said), reply=scrubber(one.reply)) for key, one in quoting.items()}
    )
    delete_text.rewrite_remarks(tx, scrubber, {entry.id for entry in holders})
    return holders
