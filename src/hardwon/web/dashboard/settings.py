"""Settings, members, and the injection log."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from starlette.datastructures import FormData

from hardwon.project import settings
from hardwon.project.sessions.inject import injection_log
from hardwon.project.team import members
from hardwon.project.team.accounts import ROLES, Role
from hardwon.settings import SCOPES, checked, is_private
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, back, base_of, onward, page
from hardwon.web.dashboard.visitors import PROJECT, Administering, Reading, Typed

router = APIRouter(prefix=PROJECT + "/settings")


async def _form(request: Request) -> FormData:
    return await request.form()


def _as_posted(form: FormData, key: str, present: object) -> object:
    """A browser sends nothing for a box that is not ticked."""
    if isinstance(present, bool):
        return key in form
    if key == "redact.terms":
        return str(form.get(key, "")).splitlines()
    return form.getlist(key) if key == "knowledge_types" else form.get(key, "")


@router.get("")
def settings_page(request: Request, visit: Reading) -> Response:
    described = settings.described(visit.ws)
    shown = {setting.key: setting for setting in described if not is_private(setting.key)}
    return page(request, visit, "settings/settings", settings=shown, scopes=SCOPES)


@router.post("")
def save_settings(request: Request, visit: Administering, form: Annotated[FormData, Depends(_form)]) -> Response:
    """Saves only what was changed, so that the team's values are not frozen as personal ones."""
    present = {key: value for key, value in settings.current(visit.ws).items() if not is_private(key)}
    posted = {key: checked(key, _as_posted(form, key, value)) for key, value in present.items()}
    changed = {key: value for key, value in posted.items() if value != present[key]}
    settings.change(visit.ws, changed, remote=True)
    return back(request, visit, Outcome(f"Saved {', '.join(changed)}." if changed else "Nothing had changed."))


@router.get("/logs")
def log_page(
    request: Request, visit: Reading, offset: Offset = 0, injected: bool = False, session: str = ""
) -> Response:
    firings = injection_log(visit.ws, PAGE_SIZE + 1, offset, session_id=session or None, injected_only=injected)
    return page(request, visit, "settings/logs", firings=firings, offset=offset, injected=injected, session=session)


@router.get("/members")
def members_page(request: Request, visit: Reading) -> Response:
    return page(request, visit, "settings/members", members=members.list_members(visit.ws), roles=ROLES)


@router.post("/members")
def put_member(request: Request, visit: Administering, user: Typed, role: Annotated[Role, Form()]) -> Response:
    member = members.put_member(visit.ws, user, role)
    return back(request, visit, Outcome(f"{member.user} now has the role {member.role}."))


@router.post("/members/remove")
def remove_member(request: Request, visit: Administering, user: Typed) -> Response:
    gone = members.remove_member(visit.ws, user)
    if gone.user == visit.caller.user and not visit.caller.admin:
        return onward(request, "/projects", Outcome(f"You have left {visit.project.name}."))
    undo = f"{base_of(visit)}/settings/members"
    return back(request, visit, Outcome(f"Removed {gone.user}.", undo, {"user": gone.user, "role": gone.role}))
