"""Signing in and out, and choosing a project."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from hardwon.errors import Unauthenticated
from hardwon.project.team import accounts
from hardwon.project.team.accounts import Server
from hardwon.web.dashboard import cookies
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.forms import Typed
from hardwon.web.dashboard.responses import onward, own_path, plain_page
from hardwon.web.dashboard.visitors import Visitor
from hardwon.web.site import Site, ThisSite

router = APIRouter()


def _sign_in(request: Request, site: Site, exchange: Callable[[Server, str], str], secret: str, to: str) -> Response:
    try:
        cookie = site.checked(request, exchange, secret)
    except Unauthenticated as error:
        return plain_page(request, "sign_in", 401, next=own_path(to), problem=str(error))
    response = onward(request, own_path(to))
    cookies.write(request, response, "session", cookie, accounts.COOKIE_LIFE)
    return response


def _is_signed_in(request: Request, site: Site) -> bool:
    try:
        return bool(accounts.cookie_holder(site.server, cookies.read(request, "session")))
    except Unauthenticated:
        return False


@router.get("/sign-in")
def sign_in_page(request: Request, site: ThisSite, link: str = "", next: str = "/") -> Response:
    if not link:
        return plain_page(request, "sign_in", next=own_path(next), problem=None)
    response = _sign_in(request, site, accounts.cookie_for_link, link, next)
    # People click the link in their terminal after the browser that was opened for them has used it up.
    if response.status_code == 401 and _is_signed_in(request, site):
        return onward(request, own_path(next))
    return response


@router.post("/sign-in")
def sign_in(request: Request, site: ThisSite, token: Typed = "", next: Typed = "/") -> Response:
    return _sign_in(request, site, accounts.cookie_for_token, token, next)


@router.post("/sign-out")
def sign_out(request: Request, site: ThisSite, _: Visitor) -> Response:
    accounts.sign_out(site.server, cookies.read(request, "session"))
    response = onward(request, "/sign-in")
    cookies.clear(request, response, "session")
    return response


@router.get("/")
def home(request: Request, site: ThisSite, caller: Visitor) -> Response:
    projects = accounts.projects_of(site.server, caller)
    return onward(request, f"/projects/{projects[0].id}" if len(projects) == 1 else "/projects")


@router.get("/projects")
def projects_page(request: Request, site: ThisSite, caller: Visitor) -> Response:
    return plain_page(request, "projects", visitor=caller, projects=accounts.projects_of(site.server, caller))


@router.post("/projects")
def create_project(request: Request, site: ThisSite, caller: Visitor, name: Typed, git_remote: Typed = "") -> Response:
    project, created = accounts.find_or_create_project(site.server, caller, name, git_remote)
    message = f"Created {project.name}." if created else f"{project.name} already has that remote."
    return onward(request, f"/projects/{project.id}", Outcome(message))
