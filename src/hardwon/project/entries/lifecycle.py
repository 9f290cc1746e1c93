"""Listing entries, and moving them through their lifecycle. An id is `42`, `K042`, a node id or a uid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast, get_args

from hardwon.checkout.anchors.record import renewed, with_anchors
from hardwon.checkout.nodes.view import as_seen
from hardwon.choices import check_page, one_of
from hardwon.errors import BadInput
from hardwon.knowledge import clean_text, lifecycle, lookup
from hardwon.knowledge import feedback as opinions
from hardwon.model import Draft, Entry, FeedbackType, Freshness, Ref, entry_type_of
from hardwon.project.entries.add import claim_class_of
from hardwon.project.models.pipelines import refresh_pending_conflicts
from hardwon.project.workspace import Workspace
from hardwon.store import entry_lists, feedback
from hardwon.store.engine.database import Tx
from hardwon.text.plain import storable

Id = str | int

_MOST_WORDS = 20


def _freshness_of(name: str) -> Freshness:
    return cast(Freshness, one_of(name, get_args(Freshness), "a freshness", "freshness"))


def entry_filter(
    *,
    entry_type: str | None = None,
    pending: bool | None = None,
    claim_class: str | None = None,
    freshness: str | None = None,
    dismissed: bool | None = None,
    search: str | None = None,
) -> entry_lists.Filter:
    """What is left out does not matter. Each word of `search` must occur in the title or the content."""
    return entry_lists.Filter(
        entry_type=entry_type_of(entry_type) if entry_type else None,
        claim_class=claim_class_of(claim_class) if claim_class else None,
        freshness=_freshness_of(freshness) if freshness else None,
        pending=pending,
        dismissed=dismissed,
        words=tuple(word[:200] for word in storable(search or "").split()[:_MOST_WORDS]),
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


def _apply(ws: Workspace, entry_id: Id, step: Callable[[Tx, Entry], Entry]) -> Entry:
    if (ref := Ref.parse(str(entry_id))) and ref.fact is not None:
        raise BadInput(
            f"{ref} is one fact of an entry.", f"Name {Ref(ref.kind, ref.id)}, or give feedback on the fact."
        )
    with ws.db.write() as tx:
        before = lookup.entry(tx, entry_id)
        after = step(tx, before)
    if before.standing != after.standing:
        refresh_pending_conflicts(ws)
    return after


def dismiss(ws: Workspace, entry_id: Id, *, undo: bool = False, reason: str = "") -> Entry:
    return _apply(ws, entry_id, lifecycle.undismiss if undo else lambda tx, e: lifecycle.dismiss(tx, e, reason))


def dismiss_stale(ws: Workspace) -> list[Entry]:
    with ws.db.write() as tx:
        return lifecycle.dismiss_stale(tx)


def promote(ws: Workspace, entry_id: Id) -> Entry:
    return _apply(ws, entry_id, lifecycle.promote)


def pin(ws: Workspace, entry_id: Id, *, undo: bool = False) -> Entry:
    return _apply(ws, entry_id, lambda tx, entry: lifecycle.pin(tx, entry, not undo))


def refresh(ws: Workspace, entry_id: Id) -> Entry:
    anchors = renewed(ws.checkout, get_entry(ws, entry_id).anchors)
    return _apply(ws, entry_id, lambda tx, entry: lifecycle.refresh(tx, entry, anchors))


def supersede(ws: Workspace, old_id: Id, new_id: Id, reason: str) -> Entry:
    """Returns the old entry."""
    return _apply(ws, old_id, lambda tx, old: lifecycle.supersede(tx, old, lookup.entry(tx, new_id), reason))


def edit_entry(
    ws: Workspace,
    entry_id: Id,
    *,
    content: str | None = None,
    title: str | None = None,
    entry_type: str | None = None,
    tags: Sequence[str] | None = None,
    confidence: float | None = None,
) -> Entry:
    """Change what is given. The old text stays in the entry's history."""
    kind = entry_type_of(entry_type) if entry_type else None
    clean_text.check_size("An entry", content)
    old = get_entry(ws, entry_id)
    [draft] = with_anchors(ws.checkout, [Draft(content or "", old.entry_type, "person")])
    of_facts = renewed(ws.checkout, (anchor for anchor in old.anchors if anchor.fact))
    anchors = (*draft.anchors, *of_facts)
    return _apply(
        ws,
        entry_id,
        lambda tx, entry: lifecycle.edit(
            tx, entry, content=content, title=title, entry_type=kind, tags=tags, confidence=confidence, anchors=anchors
        ),
    )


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
    """Overrule the complaints about an entry, a fact or an excerpt, so that it is injected again."""
    with ws.db.write() as tx:
        feedback.settle(tx, lookup.item(tx, item_id)[0])
