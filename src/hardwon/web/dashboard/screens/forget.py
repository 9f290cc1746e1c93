"""Forgetting an entry or a leaked text, here or for the whole team."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from hardwon.project.entries.forget import Forgot, forget, would_forget
from hardwon.project.team.accounts import Visit
from hardwon.project.team.place import forget_for_everyone, place_in_team
from hardwon.text.plain import counted
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.forms import Typed
from hardwon.web.dashboard.responses import base_of, onward, page
from hardwon.web.dashboard.visitors import PROJECT, Administering

router = APIRouter(prefix=PROJECT)

Everyone = Annotated[bool, Form()]
_MOST_NAMED = 8


def _what(forgot: Forgot) -> str:
    if not forgot.erased:
        return "the text"
    if len(forgot.erased) > _MOST_NAMED:
        return counted(len(forgot.erased), "item")
    return ", ".join(map(str, forgot.erased))


def _forget(visit: Visit, item_id: str | None, matching: str | None, everyone: bool) -> Outcome:
    if everyone:
        forgot = forget_for_everyone(visit.ws, item_id, matching)
        said = [f"Forgot {_what(forgot)} on the team server. Each member's machine follows at its next exchange."]
    else:
        forgot = forget(visit.ws, item_id, matching=matching)
        said = [f"Forgot {_what(forgot)}."]
        if place_in_team(visit.ws) != "alone":
            said.append("Teammates keep what was shared with them.")
    said += forgot.dismissals
    if forgot.still_held_by:
        said.append(f"Its text is still in: {', '.join(f'{held.kind} {held.name}' for held in forgot.still_held_by)}.")
    return Outcome(" ".join(said), tone="warn" if forgot.still_held_by else "good")


@router.post("/entries/{entry_id}/forget")
def forget_item(request: Request, visit: Administering, entry_id: str, everyone: Everyone = False) -> Response:
    return onward(request, f"{base_of(visit)}/entries", _forget(visit, entry_id, None, everyone))


@router.get("/settings/forget")
def forget_page(request: Request, visit: Administering) -> Response:
    return page(request, visit, "settings/forget", place=place_in_team(visit.ws), matching="", planned=None)


@router.post("/settings/forget/preview")
def preview_forgetting(request: Request, visit: Administering, matching: Typed) -> Response:
    """Show what holds the text. It is posted, so that a secret never stands in an address."""
    planned = would_forget(visit.ws, matching=matching)
    return page(request, visit, "settings/forget", place=place_in_team(visit.ws), matching=matching, planned=planned)


@router.post("/settings/forget")
def forget_text(request: Request, visit: Administering, matching: Typed, everyone: Everyone = False) -> Response:
    return onward(request, f"{base_of(visit)}/settings/forget", _forget(visit, None, matching, everyone))
