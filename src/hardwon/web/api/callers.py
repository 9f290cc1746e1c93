"""Who is calling the API. A route's `ws` is `Reading`, `Writing` or `Administering`, by the role that it needs."""

from collections.abc import Callable, Iterator
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from hardwon.errors import Unauthenticated
from hardwon.project.team import accounts
from hardwon.project.team.accounts import Caller, Role
from hardwon.project.workspace import Workspace
from hardwon.web.site import ThisSite

PROJECTS = "/api/v1/projects"
PROJECT = PROJECTS + "/{project_id}"

_bearer = HTTPBearer(auto_error=False, scheme_name="token", description="From `hardwon token create USER`.")


def _caller(
    request: Request, site: ThisSite, shown: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Caller:
    if shown is None:
        raise Unauthenticated(
            "This route needs a token.", "Send `Authorization: Bearer <token>`, with one from `hardwon token create`."
        )
    return site.admit(site.checked(request, accounts.token_holder, shown.credentials))


Calling = Annotated[Caller, Depends(_caller)]


def _needing(role: Role) -> Callable[..., Iterator[Workspace]]:
    def workspace(
        request: Request, site: ThisSite, caller: Calling, project_id: Annotated[str, Path(description="The project.")]
    ) -> Iterator[Workspace]:
        with site.visiting(request, caller, project_id, role) as visit:
            yield visit.ws

    return workspace


Reading = Annotated[Workspace, Depends(_needing("reader"))]
Writing = Annotated[Workspace, Depends(_needing("writer"))]
Administering = Annotated[Workspace, Depends(_needing("admin"))]
