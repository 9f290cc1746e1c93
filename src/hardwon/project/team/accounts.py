"""Who somebody is, and what they may open. Every web request reaches a project through `enter`."""

import hashlib
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import get_args

from hardwon.checkout.clones.find_project import last_checkout
from hardwon.checkout.git.identity import normalised_remote
from hardwon.checkout.repository import find_checkout
from hardwon.data_folder import data_home
from hardwon.errors import BadInput, Forbidden, HardwonError, NotFound, Unauthenticated
from hardwon.model import Author, Clock, utc_now
from hardwon.project.team.members import user_name
from hardwon.project.workspace import Workspace, local_store, open_project
from hardwon.store import projects
from hardwon.store.engine.database import Store
from hardwon.store.team import accounts
from hardwon.store.team.accounts import Caller as Caller
from hardwon.store.team.accounts import Role as Role
from hardwon.text.redaction.redactor import Redactor

ROLES: tuple[Role, ...] = get_args(Role)
TOKEN_PREFIX = "hardwon_"
LINK_LIFE = timedelta(minutes=10)
COOKIE_LIFE = timedelta(days=14)
_ID_LENGTH = 8


@dataclass(frozen=True)
class Server:
    """A whole store, as the web application and `token` see it.

    It works on each project in one checkout, whichever worktree agents use meanwhile: that whose root is `started_in`,
    else the one that was in use at the first visit. `roots` remembers which.
    """

    store: Store
    env: Mapping[str, str]
    clock: Clock = utc_now
    started_in: Path | None = None
    roots: dict[str, Path] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Token:
    """What may be shown of a token."""

    id: str
    user: str
    admin: bool
    created_at: datetime


@dataclass(frozen=True)
class Project:
    """A project, with the role that the caller has in it."""

    id: str
    name: str
    git_remote: str | None
    created_at: datetime
    role: Role

    def allows(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


@dataclass(frozen=True)
class Visit:
    caller: Caller
    project: Project
    ws: Workspace


def open_server(
    database_url: str | None = None, env: Mapping[str, str] = os.environ, directory: Path | None = None
) -> Server:
    """Open a team's database, or this machine's store. `directory` is where the server was started."""
    store = Store.at_url(database_url) if database_url else local_store(data_home(env))
    with suppress(HardwonError):
        if directory:
            return Server(store, env, started_in=find_checkout(directory, env).root)
    return Server(store, env)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()


def create_token(server: Server, user: str, *, admin: bool = False) -> str:
    token = TOKEN_PREFIX + secrets.token_hex(24)
    accounts.add_token(server.store, _digest(token), Caller(user_name(user), admin), server.clock())
    return token


def _shown(record: accounts.TokenRecord) -> Token:
    return Token(record.digest[:_ID_LENGTH], record.user, record.admin, record.created_at)


def list_tokens(server: Server) -> list[Token]:
    return [_shown(record) for record in accounts.every_token(server.store)]


def revoke_tokens(server: Server, which: str) -> list[Token]:
    """Revoke a token, named by itself or its id, or all the tokens of a user."""
    name, digest = which.strip().lower(), _digest(which)
    doomed = [
        record
        for record in accounts.every_token(server.store)
        if record.digest == digest or name in (record.user, record.digest[:_ID_LENGTH])
    ]
    if not doomed:
        raise NotFound("That is not a token, a token's id or a user who has one.", "See `hardwon token list`.")
    accounts.remove_tokens(server.store, [record.digest for record in doomed])
    return [_shown(record) for record in doomed]


def token_holder(server: Server, token: str) -> Caller:
    if caller := accounts.token_holder(server.store, _digest(token)):
        return caller
    raise Unauthenticated("This token is unknown or has been revoked.", "Get another from `hardwon token create`.")


def _new_sign_in(server: Server, kind: accounts.SignIn, caller: Caller, token_digest: str | None = None) -> str:
    secret, now = secrets.token_urlsafe(32), server.clock()
    until = now + (LINK_LIFE if kind == "link" else COOKIE_LIFE)
    accounts.add_sign_in(server.store, _digest(secret), kind, caller, token_digest=token_digest, now=now, until=until)
    return secret


def one_time_link(server: Server, user: str) -> str:
    """The secret of a link that signs in as an admin. Whoever can call this can open the store anyway."""
    return _new_sign_in(server, "link", Caller(user, admin=True))


def cookie_for_link(server: Server, link: str) -> str:
    if caller := accounts.take_sign_in(server.store, _digest(link), "link", server.clock()):
        return _new_sign_in(server, "cookie", caller)
    raise Unauthenticated("This link has been used or has expired.", "Run `hardwon dashboard` for another.")


def cookie_for_token(server: Server, token: str) -> str:
    return _new_sign_in(server, "cookie", token_holder(server, token), _digest(token))


def cookie_holder(server: Server, cookie: str) -> Caller:
    if caller := accounts.cookie_holder(server.store, _digest(cookie), server.clock()):
        return caller
    raise Unauthenticated("You are signed out.", "Sign in again.")


def sign_out(server: Server, cookie: str) -> None:
    accounts.take_sign_in(server.store, _digest(cookie), "cookie", server.clock())


def _as_seen_by(server: Server, caller: Caller, records: list[projects.ProjectRecord]) -> list[Project]:
    roles: dict[str, Role] = (
        {record.id: "admin" for record in records} if caller.admin else accounts.roles_of(server.store, caller.user)
    )
    return [
        Project(record.id, record.name, record.git_remote, record.created_at, roles[record.id])
        for record in records
        if record.id in roles
    ]


def projects_of(server: Server, caller: Caller) -> list[Project]:
    return _as_seen_by(server, caller, projects.every(server.store))


def _project(server: Server, caller: Caller, project_id: str) -> Project:
    if (record := projects.get(server.store, project_id)) is None:
        raise NotFound(f"There is no project {project_id[:60]!r}.", field="project_id")
    for project in _as_seen_by(server, caller, [record]):
        return project
    raise Forbidden(f"{caller.user} is not a member of this project.", "Ask one of its admins to add you.")


def enter(server: Server, caller: Caller, project_id: str, role: Role) -> Visit:
    """Open a project for somebody who has at least this role in it."""
    project = _project(server, caller, project_id)
    if not project.allows(role):
        raise Forbidden(
            f"This needs the role {role}, and {caller.user} is a {project.role}.", "Ask one of the project's admins."
        )
    author = Author("person", caller.user)
    checkout = last_checkout(server.store, project_id, server.env, server.roots.get(project_id, server.started_in))
    if checkout:
        server.roots[project_id] = checkout.root
    ws = open_project(server.store, project_id, author=author, env=server.env, clock=server.clock, checkout=checkout)
    return Visit(caller, project, ws)


def find_or_create_project(server: Server, caller: Caller, name: str, git_remote: str | None) -> tuple[Project, bool]:
    """The project that has this remote, else a new one with the caller as its admin; and whether it is new."""
    if not (name := " ".join(Redactor()(name).split())):
        raise BadInput("A project needs a name.", field="name")
    remote = key = None
    if git_remote and git_remote.strip():
        remote = normalised_remote(git_remote)
        if not remote:
            hint = "Give one like git@example.com:acme/shop.git."
            raise BadInput("git_remote is not a git remote.", hint, field="git_remote")
        key = f"remote:{remote}"
    created = accounts.found_project(server.store, caller.user, name, remote, key, server.clock())
    return _project(server, caller, created or accounts.project_with_key(server.store, key or "") or ""), bool(created)
