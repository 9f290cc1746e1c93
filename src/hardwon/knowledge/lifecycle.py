"""What can be done to an entry. Each step is recorded in its history, and does nothing if it has been done already."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hardwon.errors import BadInput, Refused
from hardwon.knowledge import clean_text
from hardwon.model import Anchor, Entry, EntryType, Ref, Source, freshness_of
from hardwon.public import as_json
from hardwon.store import entries, entry_history, feedback, flags, nodes
from hardwon.store.engine.database import Tx
from hardwon.store.entry_history import Change
from hardwon.text.plain import title_of


def changed(tx: Tx, entry: Entry, **values: Any) -> Entry:
    """The entry with these values, not yet saved."""
    entry = replace(entry, **values, updated_at=tx.now)
    return replace(entry, freshness_class=freshness_of(entry.entry_type, entry.last_relevant_at, entry.pinned, tx.now))


def change(tx: Tx, entry: Entry, action: str, detail: str = "", *, in_node: bool = True, **values: Any) -> Entry:
    """Save redacted values, keeping the old ones in the history. `in_node` is false for what no node file shows."""
    before = {name: as_json(getattr(entry, name)) for name, value in values.items() if getattr(entry, name) != value}
    if not before:
        return entry
    if "facts" in before:
        before["facts"] = as_json([fact for fact in entry.facts if fact not in values["facts"]])
    entry = changed(tx, entry, **values)
    entries.save(tx, entry)
    entry_history.record(tx, entry_history.made(tx, entry.id, action, detail, **before))
    if in_node and entry.node_id:
        nodes.queue_writes(tx, [entry.id])
    return entry


def mark_reviewed(tx: Tx, entry: Entry) -> None:
    """Settle the flags and the complaints about the entry as a whole. Those about single facts stay."""
    feedback.settle(tx, Ref("entry", entry.id))
    flags.settle(tx, entry.id)


def dismiss(tx: Tx, entry: Entry, reason: str = "") -> Entry:
    return change(tx, entry, "dismissed", clean_text.remark(tx.redactor, reason), dismissed=True, claim_class="note")


def last_dismissal(tx: Tx, entry: Entry) -> Change | None:
    """For a dismissed entry, the change that made it so, if its history has one."""
    history = entry_history.of_entries(tx, [entry.id]).get(entry.id, [])
    return next((past for past in reversed(history) if "dismissed" in past.before), None)


def undismiss(tx: Tx, entry: Entry) -> Entry:
    """Give a dismissed entry back the class that it had.

    A claim is pending again, unless it has a node to write back.
    """
    if not entry.dismissed:
        return entry
    if dismissal := last_dismissal(tx, entry):
        was = dismissal.before.get("claim_class", "note")
    else:
        was = "claim" if entry.node_id else "evidence"
    compiled_at = entry.compiled_at if entry.node_id else None
    return change(tx, entry, "restored", dismissed=False, claim_class=was, compiled_at=compiled_at)


def _must_be_live(entry: Entry, to_be: str) -> None:
    if entry.dismissed:
        raise Refused(
            f"{entry.label} is dismissed, so it cannot be {to_be}.",
            f"Run `hardwon dismiss {entry.label} --undo` first.",
        )
    if entry.superseded_by is not None:
        successor = entry.label_of(entry.superseded_by)
        raise Refused(f"{entry.label} is superseded by {successor}, so it cannot be {to_be}.", f"Use {successor}.")


def promote(tx: Tx, entry: Entry, detail: str = "") -> Entry:
    """Make a claim of evidence or a note. A person who does so vouches for it now, so old evidence becomes current."""
    _must_be_live(entry, "promoted")
    if entry.claim_class == "claim":
        return entry
    if entry.personal:
        mark_reviewed(tx, entry)
    vouched = tx.author.kind == "person" and entry.freshness_class != "current"
    clock = tx.now if vouched else entry.last_relevant_at
    return change(tx, entry, "promoted", detail, claim_class="claim", held=None, last_relevant_at=clock)


def demote(tx: Tx, entry: Entry, detail: str) -> Entry:
    """Undo a promotion: the claim is evidence again, and has no node."""
    return change(tx, entry, "demoted", detail, claim_class="evidence", compiled_at=None)


def unpublish(tx: Tx, entry: Entry, detail: str) -> Entry:
    """Take a claim out of the wiki and remove its node, until it is compiled again under the same node id."""
    return change(tx, entry, "unpublished", detail, compiled_at=None)


def hold(tx: Tx, entry: Entry, why: str | None) -> Entry:
    """Keep compile from promoting this evidence, or with None let it again."""
    return change(tx, entry, "held" if why else "released", why or "", in_node=False, held=why)


def pin(tx: Tx, entry: Entry, pinned: bool = True) -> Entry:
    if pinned:
        _must_be_live(entry, "pinned")
    return change(tx, entry, "pinned" if pinned else "unpinned", pinned=pinned)


def refresh(tx: Tx, entry: Entry, anchors: tuple[Anchor, ...] | None = None) -> Entry:
    """Confirm that it holds of the code as it is in `anchors`: its clock restarts, and it leaves the review queue.

    Personal rules are never compiled, so this is also what makes a claim of one.
    """
    if entry.personal and entry.live:
        entry = promote(tx, entry)
    mark_reviewed(tx, entry)
    return change(
        tx, entry, "refreshed", last_relevant_at=tx.now, anchors=entry.anchors if anchors is None else anchors
    )


def supersede(tx: Tx, old: Entry, new: Entry, reason: str) -> Entry:
    """Link `old` to its successor, and return it. A claim's successor becomes a claim, so that no gap opens."""
    if old.id == new.id:
        raise Refused(f"{old.label} cannot supersede itself.", "Name the entry that replaces it.")
    link: Entry | None = new
    passed = set()
    while link and link.superseded_by is not None and link.id not in passed:
        if link.superseded_by == old.id:
            raise Refused(
                f"{new.label} is itself superseded by {old.label}: that would be a cycle.", "Add a new entry."
            )
        passed.add(link.id)
        link = entries.get(tx, link.superseded_by)
    if new.dismissed:
        _must_be_live(new, "a successor")
    if not (reason := clean_text.remark(tx.redactor, reason)):
        raise BadInput("Superseding needs a reason.", "Say what changed.", field="reason")
    if old.claim_class == "claim" and new.superseded_by is None:
        promote(tx, new, f"supersedes {old.label}")
    detail = f"by {new.label}: {reason}"
    return change(tx, old, "superseded", detail, superseded_by=new.id, supersession_reason=reason)


def said_anew(tx: Tx, entry: Entry) -> Entry:
    """Add the person who has just rewritten it as a source, and lift what kept the old text from being promoted."""
    entry = changed(tx, entry, sources=(*entry.sources, Source(tx.now, "person")), held=None)
    entries.save(tx, entry)
    return entry


def unsupersede(tx: Tx, entry: Entry) -> Entry:
    return change(tx, entry, "restored", superseded_by=None, supersession_reason=None)


def edit(
    tx: Tx,
    entry: Entry,
    *,
    content: str | None = None,
    title: str | None = None,
    entry_type: EntryType | None = None,
    tags: Sequence[str] | None = None,
    confidence: float | None = None,
    anchors: tuple[Anchor, ...] | None = None,
    detail: str = "",
) -> Entry:
    """Change what is given. New text counts as a review. An empty title, or one made from the text, follows it."""
    if confidence is not None and not 0 <= confidence <= 1:
        raise BadInput(f"Confidence runs from 0 to 1, not {confidence}.", field="confidence")
    clean_text.check_size("An entry", entry.content if content is None else content, title, *(tags or ()))
    values: dict[str, Any] = {
        "entry_type": entry_type or entry.entry_type,
        "confidence": entry.confidence if confidence is None else confidence,
        "tags": entry.tags if tags is None else tuple(filter(None, (tx.redactor(tag).strip() for tag in tags))),
    }
    content = entry.content if content is None else tx.redactor(content).strip()
    if content != entry.content:
        if not content:
            raise BadInput("An entry needs some text.", f"To reject it, dismiss {entry.label}.", field="content")
        values |= {"content": content, "last_relevant_at": tx.now}
        values["anchors"] = entry.anchors if anchors is None else anchors
        values["title"] = title_of(content) if entry.title == title_of(entry.content) else entry.title
        mark_reviewed(tx, entry)
    if title is not None and title != entry.title:
        values["title"] = " ".join(tx.redactor(title).split()) or title_of(values.get("content", entry.content))
    return change(tx, entry, "edited", clean_text.remark(tx.redactor, detail), **values)
