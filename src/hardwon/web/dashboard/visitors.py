"""Who is using the dashboard. A page's `visit` is `Reading`, `Writing` or `Administering`, by the role it needs."""

from collections.abc import Callable, Iterator
from typing import Annotated

from fastapi import Depends, Request

from hardwon.errors import Forbidden, Unauthenticated
from hardwon.project.team import accounts
from hardwon.project.team.accounts import Caller, Role, Visit
from hardwon.web.dashboard import cookies
from hardwon.web.site import ThisSite

PROJECT = "/projects/{project_id}"


async def _sent_by_our_page(request: Request) -> bool:
    return request.method == "GET" or cookies.is_form_proof(request, str((await request.form()).get("csrf", "")))


def _visitor(request: Request, site: ThisSite, ours: Annotated[bool, Depends(_sent_by_our_page)]) -> Caller:
    cookie = cookies.read(request, "session")
    if not cookie:
        raise Unauthenticated("You are signed out.", "Sign in again.")
    caller = site.admit(site.checked(request, accounts.cookie_holder, cookie))
    if not ours:
        raise Forbidden("This form is not from your present sign-in.", "Reload the page and try again.", field="csrf")
    return caller


Visitor = Annotated[Caller, Depends(_visitor)]


def _needing(role: Role) -> Callable[..., Iterator[Visit]]:
    def visit(request: Request, site: ThisSite, caller: Visitor, project_id: str) -> Iterator[Visit]:
        with site.visiting(request, caller, project_id, role) as entered:
            yield entered

    return visit


Reading = Annotated[Visit, Depends(_needing("reader"))]
Writing = Annotated[Visit, Depends(_needing("writer"))]
Administering = Annotated[Visit, Depends(_needing("admin"))]
