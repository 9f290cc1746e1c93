"""The forms that change one entry or fact."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from hardwon.model import Entry, Ref
from hardwon.project.entries import add as entries_add
from hardwon.project.entries import lifecycle
from hardwon.project.entries.review import conflict_notice
from hardwon.project.workspace import Workspace
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.forms import Edited, Edits, Typed
from hardwon.web.dashboard.responses import back, base_of, onward, own_path
from hardwon.web.dashboard.visitors import PROJECT, Writing

router = APIRouter(prefix=PROJECT + "/entries")


@dataclass(frozen=True)
class _Step:
    """`undo` names the step that takes it back. One that `may_conflict` says so if it does."""

    take: Callable[[Workspace, str], Entry]
    done: str
    undo: str | None = None
    may_conflict: bool = False


_STEPS = {
    "dismiss": _Step(lifecycle.dismiss, "Dismissed {}.", undo="restore"),
    "restore": _Step(partial(lifecycle.dismiss, undo=True), "Restored {}.", may_conflict=True),
    "unsupersede": _Step(lifecycle.unsupersede, "{} is no longer superseded.", may_conflict=True),
    "pin": _Step(lifecycle.pin, "Pinned {}: it will stay current.", undo="unpin"),
    "unpin": _Step(partial(lifecycle.pin, undo=True), "Unpinned {}.", undo="pin"),
    "promote": _Step(lifecycle.promote, "{} is now a claim.", may_conflict=True),
    "refresh": _Step(lifecycle.refresh, "Confirmed that {} still holds."),
}


def _route_for(step: _Step) -> Callable[..., Response]:
    def take_step(request: Request, visit: Writing, item_id: str) -> Response:
        entry = step.take(visit.ws, item_id)
        ref = Ref("entry", entry.id, lifecycle.fact_number(item_id))
        undo = f"{base_of(visit)}/entries/{ref}/{step.undo}" if step.undo else None
        notice = conflict_notice(visit.ws, entry) if step.may_conflict else ""
        message = f"{step.done.format(ref)} {notice}".strip()
        return back(request, visit, Outcome(message, undo, tone="warn" if notice else "good"))

    return take_step


for _name, _step in _STEPS.items():
    router.post(f"/{{item_id}}/{_name}")(_route_for(_step))


def _tags(text: str) -> tuple[str, ...]:
    return tuple(tag.strip() for tag in text.split(",") if tag.strip())


@router.post("/new")
def add(
    request: Request,
    visit: Writing,
    content: Typed,
    entry_type: Typed,
    confidence: Annotated[float, Form()],
    title: Typed = "",
    tags: Typed = "",
) -> Response:
    added = entries_add.add(visit.ws, content, entry_type, confidence=confidence, title=title or None, tags=_tags(tags))
    return onward(request, f"{base_of(visit)}/entries/{added.entry.id}", Outcome(added.summary))


def _changed_facts(edits: Edits) -> dict[int, str]:
    """The new text of each fact that was changed, by number. The field of K042.3 is named `fact-3`."""
    facts = {}
    for name in edits.form:
        ref, text = Ref.parse(name.removeprefix("fact-")), edits.changed(name)
        if name.startswith("fact-") and ref and text is not None:
            facts[ref.id] = text
    return facts


@router.post("/{item_id}/edit")
def edit(
    request: Request,
    visit: Writing,
    item_id: str,
    edits: Edited,
    confidence: Annotated[float | None, Form()] = None,
    then: Typed = "",
) -> Response:
    """`then` is the page that the editor was opened from."""
    tags = edits.changed("tags")
    edited = lifecycle.edit_entry(
        visit.ws,
        item_id,
        content=edits.changed("content"),
        facts=_changed_facts(edits),
        title=edits.changed("title"),
        entry_type=edits.changed("entry_type"),
        tags=None if tags is None else _tags(tags),
        confidence=confidence if edits.changed("confidence") else None,
    )
    outcome = Outcome(edited.summary, tone="warn" if edited.notices else "good")
    return onward(request, own_path(then, f"{base_of(visit)}/entries/{edited.entry.id}"), outcome)


@router.post("/{entry_id}/supersede")
def supersede(request: Request, visit: Writing, entry_id: str, successor: Typed, reason: Typed) -> Response:
    old = lifecycle.supersede(visit.ws, entry_id, successor, reason)
    return back(
        request, visit, Outcome(f"{old.label} is superseded.", f"{base_of(visit)}/entries/{old.id}/unsupersede")
    )


@router.post("/{entry_id}/feedback")
def give_feedback(
    request: Request, visit: Writing, entry_id: str, kind: Typed, content: Typed = "", about: Typed = ""
) -> Response:
    return back(request, visit, Outcome(lifecycle.give_feedback(visit.ws, about or entry_id, kind, content).summary))


@router.post("/{entry_id}/overrule")
def overrule(request: Request, visit: Writing, entry_id: str) -> Response:
    lifecycle.settle_feedback(visit.ws, entry_id)
    return back(request, visit, Outcome(f"{entry_id} will be injected again."))
