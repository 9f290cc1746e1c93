"""Settings, members, and the injection log."""

from dataclasses import replace
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from hardwon.project import settings
from hardwon.project.sessions.activity import known_sessions
from hardwon.project.sessions.inject import injection_log
from hardwon.project.team import members
from hardwon.project.team.accounts import ROLES, Role
from hardwon.project.team.members import Member
from hardwon.project.team.place import place_in_team
from hardwon.settings import SCOPES
from hardwon.text.dates import midnight
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.forms import Edited, Edits, Typed
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, back, base_of, onward, page
from hardwon.web.dashboard.visitors import PROJECT, Administering, Reading

router = APIRouter(prefix=PROJECT + "/settings")


def _as_posted(edits: Edits, key: str) -> object:
    """A browser sends nothing for a box that is not ticked."""
    if isinstance(edits.shown[key], bool):
        return key in edits.form
    if key == "redact.terms":
        return edits.typed(key).splitlines()
    return edits.form.getlist(key) if key == "knowledge_types" else edits.typed(key)


@router.get("")
def settings_page(request: Request, visit: Reading) -> Response:
    return page(
        request,
        visit,
        "settings/settings",
        settings={setting.key: setting for setting in settings.described(visit.ws)},
        shown=settings.editable(visit.ws),
        fixed_terms=settings.fixed_terms(visit.ws),
        place=place_in_team(visit.ws),
        scopes=SCOPES,
    )


@router.post("")
def save_settings(request: Request, visit: Administering, edits: Edited) -> Response:
    changed = settings.apply_edits(visit.ws, edits.shown, {key: _as_posted(edits, key) for key in edits.shown})
    if not changed:
        return back(request, visit, Outcome("Nothing had changed."))
    message = f"Saved {', '.join(changed)}."
    if place_in_team(visit.ws) == "host":
        message += " Members get this at their next exchange."
    return back(request, visit, Outcome(message))


@router.get("/logs")
def log_page(
    request: Request,
    visit: Reading,
    offset: Offset = 0,
    injected: bool = False,
    session: str = "",
    since: Annotated[date | None, Query(ge=date(2000, 1, 1), le=date(3000, 1, 1))] = None,
) -> Response:
    start = midnight(since) if since else None
    firings = injection_log(visit.ws, PAGE_SIZE + 1, offset, session or None, injected, start)
    return page(
        request,
        visit,
        "settings/logs",
        firings=firings,
        sessions=known_sessions(visit.ws, (firing.session_id for firing in firings)),
        offset=offset,
        injected=injected,
        session=session,
        since=since,
    )


@router.get("/members")
def members_page(request: Request, visit: Reading) -> Response:
    return page(request, visit, "settings/members", members=members.list_members(visit.ws), roles=ROLES)


def _with_caveat(message: str, member: Member, is_admin_here: bool) -> Outcome:
    if member.admin_token and not is_admin_here:
        caveat = f"They keep full access through an admin token, until `hardwon token revoke {member.user}` is run."
        return Outcome(f"{message} {caveat}", tone="warn")
    return Outcome(message)


@router.post("/members")
def add_member(request: Request, visit: Administering, user: Typed, role: Annotated[Role, Form()]) -> Response:
    member = members.put_member(visit.ws, user, role, new=True)
    return back(request, visit, _with_caveat(f"Added {member.user} with the role {role}.", member, role == "admin"))


@router.post("/members/role")
def change_role(request: Request, visit: Administering, user: Typed, role: Annotated[Role, Form()]) -> Response:
    member = members.put_member(visit.ws, user, role, new=False)
    return back(request, visit, _with_caveat(f"{member.user} now has the role {role}.", member, role == "admin"))


@router.post("/members/remove")
def remove_member(request: Request, visit: Administering, user: Typed) -> Response:
    gone = members.remove_member(visit.ws, user)
    if gone.user == visit.caller.user and not visit.caller.admin:
        return onward(request, "/projects", _with_caveat(f"You have left {visit.project.name}.", gone, False))
    outcome = _with_caveat(f"Took {gone.user} off the members.", gone, False)
    undo, undo_fields = f"{base_of(visit)}/settings/members", {"user": gone.user, "role": gone.role}
    return back(request, visit, replace(outcome, undo=undo, undo_fields=undo_fields))
