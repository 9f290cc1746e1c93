"""The forms that change entries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from hardwon.model import Entry
from hardwon.project.entries import add as entries_add
from hardwon.project.entries import dismiss_stale as bulk
from hardwon.project.entries import forget as entries_forget
from hardwon.project.entries import lifecycle
from hardwon.project.workspace import Workspace
from hardwon.text.plain import counted
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.responses import back, base_of, onward
from hardwon.web.dashboard.visitors import PROJECT, Administering, Typed, Writing

router = APIRouter(prefix=PROJECT + "/entries")

# Their numbers have to fit in a cookie.
_MOST_UNDONE = 200


@dataclass(frozen=True)
class _Step:
    take: Callable[[Workspace, str], Entry]
    done: str
    undo: str | None = None


_STEPS = {
    "dismiss": _Step(lifecycle.dismiss, "Dismissed {}.", undo="restore"),
    "restore": _Step(partial(lifecycle.dismiss, undo=True), "Restored {}."),
    "pin": _Step(lifecycle.pin, "Pinned {}: it will stay current.", undo="unpin"),
    "unpin": _Step(partial(lifecycle.pin, undo=True), "Unpinned {}.", undo="pin"),
    "promote": _Step(lifecycle.promote, "{} is now a claim."),
    "refresh": _Step(lifecycle.refresh, "Confirmed that {} still holds."),
}


def _route_for(step: _Step) -> Callable[..., Response]:
    def take_step(request: Request, visit: Writing, entry_id: str) -> Response:
        entry = step.take(visit.ws, entry_id)
        undo = step.undo and f"{base_of(visit)}/entries/{entry.id}/{step.undo}"
        return back(request, visit, Outcome(step.done.format(entry.label), undo))

    return take_step


for _name, _step in _STEPS.items():
    router.post(f"/{{entry_id}}/{_name}")(_route_for(_step))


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


@router.post("/{entry_id}/edit")
def edit(
    request: Request,
    visit: Writing,
    entry_id: str,
    content: Typed,
    entry_type: Typed,
    confidence: Annotated[float, Form()],
    title: Typed = "",
    tags: Typed = "",
) -> Response:
    entry = lifecycle.edit_entry(
        visit.ws, entry_id, content=content, title=title, entry_type=entry_type, tags=_tags(tags), confidence=confidence
    ).entry
    return onward(request, f"{base_of(visit)}/entries/{entry.id}", Outcome(f"Saved {entry.label}."))


@router.post("/dismiss-stale")
def dismiss_stale(request: Request, visit: Writing) -> Response:
    if not (dismissed := bulk.dismiss_stale(visit.ws)):
        return back(request, visit, Outcome("No entry is both doubtful and over 90 days out of use."))
    message = f"Dismissed {counted(len(dismissed), 'entry', 'entries')}."
    if len(dismissed) > _MOST_UNDONE:
        return back(request, visit, Outcome(message))
    ids = " ".join(str(entry.id) for entry in dismissed)
    return back(request, visit, Outcome(message, f"{base_of(visit)}/entries/restore", {"ids": ids}))


@router.post("/restore")
def restore_several(request: Request, visit: Writing, ids: Typed) -> Response:
    restored = [lifecycle.dismiss(visit.ws, entry_id, undo=True) for entry_id in ids.split()[:_MOST_UNDONE]]
    return back(request, visit, Outcome(f"Restored {counted(len(restored), 'entry', 'entries')}."))


@router.post("/{entry_id}/supersede")
def supersede(request: Request, visit: Writing, entry_id: str, successor: Typed, reason: Typed) -> Response:
    old = lifecycle.supersede(visit.ws, entry_id, successor, reason)
    return back(request, visit, Outcome(f"{old.label} is superseded."))


@router.post("/{entry_id}/feedback")
def give_feedback(
    request: Request, visit: Writing, entry_id: str, kind: Typed, content: Typed = "", about: Typed = ""
) -> Response:
    return back(request, visit, Outcome(lifecycle.give_feedback(visit.ws, about or entry_id, kind, content).summary))


@router.post("/{entry_id}/overrule")
def overrule(request: Request, visit: Writing, entry_id: str) -> Response:
    lifecycle.settle_feedback(visit.ws, entry_id)
    return back(request, visit, Outcome(f"{entry_id} will be injected again."))


@router.post("/{entry_id}/forget")
def forget(request: Request, visit: Administering, entry_id: str) -> Response:
    forgot = entries_forget.forget(visit.ws, entry_id)
    message = f"Erased {', '.join(map(str, forgot.erased))}."
    if forgot.still_held_by:
        message += f" Its text is still in: {', '.join(f'{held.kind} {held.name}' for held in forgot.still_held_by)}."
    return onward(request, f"{base_of(visit)}/entries", Outcome(message))
