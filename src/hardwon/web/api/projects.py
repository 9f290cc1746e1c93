"""Projects and their members."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Response
from pydantic import ConfigDict, Field

from hardwon.project.team import accounts, members
from hardwon.project.team.accounts import Role
from hardwon.public import as_json
from hardwon.web.api.callers import PROJECT, PROJECTS, Administering, Calling, Reading
from hardwon.web.api.shapes import Body, Paged, Reply, Text, Time, errors
from hardwon.web.site import ThisSite

router = APIRouter(tags=["Projects"])

User = Annotated[str, Path(description="The name that the user's tokens were created for.")]


class Project(Reply):
    id: str
    name: str
    git_remote: str | None = Field(description="Normalised: the host and path, with no scheme or credentials.")
    created_at: Time
    role: Role = Field(description="The caller's.")


class NewProject(Body):
    name: Text = Field(min_length=1, max_length=200, examples=["shop"])
    git_remote: Text | None = Field(None, max_length=500, examples=["git@example.com:acme/shop.git"])


class Member(Reply):
    user: str
    role: Role
    admin_token: bool = Field(False, description="Present if a token of theirs opens every project, whatever the role.")

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)


class Membership(Body):
    role: Role


@router.get(PROJECTS, response_model=list[Project])
def list_projects(site: ThisSite, caller: Calling, window: Paged) -> Any:
    """The projects of which the caller is a member, by name."""
    return as_json(window.of(accounts.projects_of(site.server, caller)))


@router.post(
    PROJECTS,
    response_model=Project,
    status_code=201,
    responses={200: {"model": Project, "description": "A project already has this remote."}},
)
def create_project(site: ThisSite, caller: Calling, body: NewProject, response: Response) -> Any:
    """Create a project with the caller as its admin, or find the one that has this remote in any spelling."""
    project, created = accounts.find_or_create_project(site.server, caller, body.name, body.git_remote)
    response.status_code = 201 if created else 200
    return as_json(project)


@router.get(PROJECT + "/members", response_model=list[Member], response_model_exclude_defaults=True)
def list_members(ws: Reading, window: Paged) -> Any:
    """The members, by name."""
    return as_json(window.of(members.list_members(ws)))


@router.put(
    PROJECT + "/members/{user}", response_model=Member, response_model_exclude_defaults=True, responses=errors(409)
)
def put_member(ws: Administering, user: User, body: Membership) -> Any:
    """Add a member or change their role. A project keeps at least one admin. For admins."""
    return as_json(members.put_member(ws, user, body.role))


@router.delete(PROJECT + "/members/{user}", status_code=204, responses=errors(409))
def remove_member(ws: Administering, user: User) -> None:
    """Remove a member. An admin token of theirs keeps its access until it is revoked. For admins."""
    members.remove_member(ws, user)
