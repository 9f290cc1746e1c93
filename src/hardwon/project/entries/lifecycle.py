"""Listing entries, and moving them through their lifecycle. An id is `42`, `K042`, a node id or a uid."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast, get_args

from hardwon.checkout.anchors.record import renewed, with_anchors
from hardwon.checkout.nodes.view import as_seen
from hardwon.choices import check_page, one_of
from hardwon.errors import BadInput
from hardwon.knowledge import clean_text, conflicts, lifecycle, lookup
from hardwon.knowledge import facts as fact_rules
from hardwon.knowledge import feedback as opinions
from hardwon.model import Anchor, Draft, Entry, FeedbackType, Freshness, Ref, entry_type_of
from hardwon.project.entries.add import claim_class_of
from hardwon.project.entries.review import conflict_notice
from hardwon.project.models.pipelines import refresh_pending_conflicts
from hardwon.project.workspace import Workspace
from hardwon.store import entry_lists, feedback
from hardwon.store.engine.database import Tx
from hardwon.text.plain import storable

Id = str | int

_QUOTES = "\"'`“”"
_MOST_WORDS = 20


def _freshness_of(name: str) -> Freshness:
    return cast(Freshness, one_of(name, get_args(Freshness), "a freshness", "freshness"))


def _without_punctuation(word: str) -> str:
    """Drop the quotes around a word of a search, and the marks after it. One that is all punctuation stays whole."""
    return word.lstrip(_QUOTES).rstrip(_QUOTES + ",;:.?!") or word


def entry_filter(
    *,
    entry_type: str | None = None,
    pending: bool | None = None,
    claim_class: str | None = None,
    freshness: str | None = None,
    live: bool | None = None,
    dismissed: bool | None = None,
    superseded: bool | None = None,
    search: str | None = None,
) -> entry_lists.Filter:
    """What is left out does not matter. Each word of `search` must be an entry's id, or occur in its text or tags."""
    words = unicodedata.normalize("NFC", storable(search or "")).split()
    return entry_lists.Filter(
        entry_type=entry_type_of(entry_type) if entry_type else None,
        claim_class=claim_class_of(claim_class) if claim_class else None,
        freshness=_freshness_of(freshness) if freshness else None,
        pending=pending,
        live=live,
        dismissed=dismissed,
        superseded=superseded,
        words=tuple(_without_punctuation(word)[:200] for word in words[:_MOST_WORDS]),
    )


def list_entries(
    ws: Workspace, wanted: entry_lists.Filter | None = None, *, limit: int | None = 50, offset: int = 0
) -> list[Entry]:
    """Newest first, each with the text that this checkout has for it."""
    check_page(limit, offset)
    with ws.db.read() as tx:
        found = entry_lists.matching(tx, wanted or entry_lists.Filter(), newest_first=True, limit=limit, offset=offset)
        here = {entry.id: entry for entry in as_seen(tx, ws.checkout, found)}
    return [here.get(entry.id, entry) for entry in found]


def count_entries(ws: Workspace, wanted: entry_lists.Filter | None = None) -> int:
    with ws.db.read() as tx:
        return entry_lists.count(tx, wanted or entry_lists.Filter())


def get_entry(ws: Workspace, entry_id: Id) -> Entry:
    with ws.db.read() as tx:
        return lookup.entry(tx, entry_id)


def fact_number(item_id: Id) -> int | None:
    """The 3 of `K042.3`."""
    ref = Ref.parse(lookup.bare(item_id))
    return ref.fact if ref else None


def _apply(ws: Workspace, entry_id: Id, step: Callable[[Tx, Entry], Entry]) -> Entry:
    with ws.db.write() as tx:
        after = step(tx, lookup.entry(tx, entry_id))
    refresh_pending_conflicts(ws)
    return after


def _whole(entry_id: Id) -> Id:
    """The id, unless it is that of a fact."""
    if fact_number(entry_id) is not None:
        hint = "A fact can be edited, refreshed and dismissed by itself. For anything else, name the whole entry."
        raise BadInput(f"{lookup.bare(entry_id)} is one fact of an entry.", hint)
    return entry_id


def dismiss(ws: Workspace, item_id: Id, *, undo: bool = False, reason: str = "") -> Entry:
    """Reject an entry, or drop one of its facts. An entry that is restored is checked for conflicts."""
    number = fact_number(item_id)

    def step(tx: Tx, entry: Entry) -> Entry:
        if number is not None:
            return fact_rules.restore(tx, entry, number) if undo else fact_rules.drop(tx, entry, number)
        if not undo:
            return lifecycle.dismiss(tx, entry, reason)
        return conflicts.check_returned(tx, lifecycle.undismiss(tx, entry)) if entry.dismissed else entry

    return _apply(ws, item_id, step)


def promote(ws: Workspace, entry_id: Id) -> Entry:
    """Make it a claim. A note was never checked for conflicts, so it is now."""

    def step(tx: Tx, entry: Entry) -> Entry:
        promoted = lifecycle.promote(tx, entry)
        return conflicts.check_returned(tx, promoted) if entry.claim_class == "note" else promoted

    return _apply(ws, _whole(entry_id), step)


def pin(ws: Workspace, entry_id: Id, *, undo: bool = False) -> Entry:
    return _apply(ws, _whole(entry_id), lambda tx, entry: lifecycle.pin(tx, entry, not undo))


def refresh(ws: Workspace, item_id: Id) -> Entry:
    """Confirm an entry, or one of its facts, against the code as it is now."""
    number = fact_number(item_id)
    anchors = renewed(ws.checkout, (a for a in get_entry(ws, item_id).anchors if number in (None, a.fact)))
    if number is None:
        return _apply(ws, item_id, lambda tx, entry: lifecycle.refresh(tx, entry, anchors))
    return _apply(ws, item_id, lambda tx, entry: fact_rules.confirm(tx, entry, number, anchors))


def supersede(ws: Workspace, old_id: Id, new_id: Id, reason: str) -> Entry:
    """Returns the old entry."""
    return _apply(ws, _whole(old_id), lambda tx, old: lifecycle.supersede(tx, old, lookup.entry(tx, new_id), reason))


def unsupersede(ws: Workspace, entry_id: Id) -> Entry:
    """Make a superseded entry live again, and check it for conflicts."""
    return _apply(
        ws, _whole(entry_id), lambda tx, entry: conflicts.check_returned(tx, lifecycle.unsupersede(tx, entry))
    )


@dataclass(frozen=True)
class Edited:
    """`notices` tell the editor what else came of it, such as a conflict that began or ended."""

    id: Ref
    entry: Entry
    changed: bool
    notices: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return " ".join((f"Saved {self.id}." if self.changed else f"Nothing changed in {self.id}.", *self.notices))


def _anchors_of(ws: Workspace, old: Entry, content: str | None, facts: Mapping[int, str]) -> tuple[Anchor, ...]:
    """For the new text, or for each of the new facts."""
    drafts = [Draft(text, old.entry_type, "person") for text in (content or "", *facts.values())]
    anchored = zip((None, *facts), with_anchors(ws.checkout, drafts), strict=True)
    return tuple(replace(anchor, fact=number) for number, draft in anchored for anchor in draft.anchors)


def edit_entry(
    ws: Workspace,
    item_id: Id,
    *,
    content: str | None = None,
    facts: Mapping[int, str] | None = None,
    title: str | None = None,
    entry_type: str | None = None,
    tags: Sequence[str] | None = None,
    confidence: float | None = None,
) -> Edited:
    """Change what is given. The old text stays in the entry's history, and new text is checked for conflicts.

    A finding's text is its `facts`, by number; an empty one is dropped. Given a fact's id, `content` is that fact.
    """
    kind = entry_type_of(entry_type) if entry_type else None
    old, number, facts = get_entry(ws, item_id), fact_number(item_id), dict(facts or {})
    if number is not None and content is not None:
        if not content.strip():
            raise BadInput("A fact needs some text.", f"To drop it, dismiss {old.label}.{number}.", field="content")
        facts[number], content = content, None
    changes_the_whole = any(value is not None for value in (title, kind, tags, confidence))
    if number is not None and changes_the_whole:
        hint = f"Name {old.label} to change the title, type, tags or confidence of all its facts."
        raise BadInput(f"{old.label}.{number} is one fact, and has only a text.", hint)
    if old.facts and content is not None and content.strip() != old.content:
        hint = f"Name the one to change, such as {old.label}.{old.facts[0].number}."
        raise BadInput(f"{old.label} is a list of facts.", hint, field="content")
    clean_text.check_size("An entry", content, title, *facts.values(), *(tags or ()))
    anchors = _anchors_of(ws, old, content, facts)
    typed = filter(None, (content, title, *facts.values(), *(tags or ())))
    redactions = dict.fromkeys(rule for text in typed for rule in ws.db.redactor.redact(text).rules)
    with ws.db.write() as tx:
        before = entry = lookup.entry(tx, old.id)
        open_before = conflicts.open_of(tx, [entry.id]).get(entry.id, [])
        entry = lifecycle.edit(
            tx, entry, content=content, title=title, entry_type=kind, tags=tags, confidence=confidence, anchors=anchors
        )
        if entry.content != before.content:
            entry = conflicts.check_rewritten(tx, before, lifecycle.said_anew(tx, entry))
        if facts:
            entry = fact_rules.rewrite(tx, entry, facts, anchors)
        if number is None and entry.facts != before.facts:
            entry = lifecycle.refresh(tx, entry)
        still_open = {conflict.id for conflict in conflicts.open_of(tx, [entry.id]).get(entry.id, [])}
    refresh_pending_conflicts(ws)
    notices = [f"That ends the conflict {one.label}." for one in open_before if one.id not in still_open]
    if redactions:
        notices.append(f"Redacted before storing: {', '.join(redactions)}.")
    if still_open:
        notices.append(conflict_notice(ws, entry))
    return Edited(Ref("entry", entry.id, number, entry.personal), entry, entry != before, tuple(notices))


@dataclass(frozen=True)
class FeedbackResult:
    id: Ref
    type: FeedbackType
    effect: str
    redactions: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        redacted = f" Redacted before storing: {', '.join(self.redactions)}." if self.redactions else ""
        return f"{self.id}: {self.effect}{redacted}"


def _effect(ref: Ref, kind: FeedbackType, counted: bool) -> str:
    if not counted:
        return "Kept; the same feedback has already counted in this session."
    if kind == "useful":
        return "It ranks higher" + (", its confidence rises and its clock restarts." if ref.kind == "entry" else ".")
    if kind == "irrelevant":
        return "It ranks lower."
    return "Queued for review." if kind == "needs_update" else "No longer injected, and queued for review."


def give_feedback(
    ws: Workspace, item_id: Id, kind: str, content: str = "", *, session_id: str | None = None
) -> FeedbackResult:
    """On an entry, a fact (`K042.3`) or an excerpt (`X017`)."""
    checked = opinions.feedback_type_of(kind)
    clean_text.check_size("A comment", content)
    safe = ws.db.redactor.redact(content)
    with ws.db.write() as tx:
        ref, _ = lookup.item(tx, item_id)
        counted = opinions.give(tx, ref, checked, safe.text, session_id)
    return FeedbackResult(ref, checked, _effect(ref, checked, counted), safe.rules)


def settle_feedback(ws: Workspace, item_id: Id) -> None:
    """Overrule the complaints about an entry as a whole, a fact or an excerpt, so that it is injected again."""
    with ws.db.write() as tx:
        feedback.settle(tx, lookup.item(tx, item_id)[0])
