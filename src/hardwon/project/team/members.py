"""Who belongs to a project, and in which role."""

import re
from dataclasses import dataclass

from hardwon.errors import BadInput, NotFound, Refused
from hardwon.project.workspace import Workspace
from hardwon.store.team import accounts
from hardwon.store.team.accounts import Role

_USER = re.compile(r"\w[\w.@+-]{0,99}")


@dataclass(frozen=True)
class Member:
    """With an `admin_token`, the user is an admin of every project on this server, whatever their `role` here."""

    user: str
    role: Role
    admin_token: bool = False


def user_name(text: str) -> str:
    """A name in lower case, so that `Ana` and `ana` cannot be two people."""
    name = text.strip().lower()
    if not _USER.fullmatch(name):
        raise BadInput(
            f"{text[:60]!r} is not a user name.", "Use up to 100 letters, digits and . _ @ + -.", field="user"
        )
    return name


def _described(ws: Workspace, roles: dict[str, Role]) -> list[Member]:
    admins = {token.user for token in accounts.every_token(ws.db.store) if token.admin}
    return [Member(user, role, user in admins) for user, role in roles.items()]


def list_members(ws: Workspace) -> list[Member]:
    with ws.db.read() as tx:
        roles = accounts.members_of(tx)
    return _described(ws, roles)


def _must_be_member(roles: dict[str, Role], user: str) -> None:
    if user not in roles:
        raise NotFound(f"{user} is not a member of this project.", field="user")


def _keep_an_admin(roles: dict[str, Role], leaving: str) -> None:
    if [user for user, role in roles.items() if role == "admin"] == [leaving]:
        raise Refused(f"{leaving} is this project's only admin.", "Make somebody else an admin first.", field="user")


def put_member(ws: Workspace, user: str, role: Role, *, new: bool | None = None) -> Member:
    """Add a member, who need not have a token yet, or change their role. `new` says which of the two is meant."""
    user = user_name(user)
    with ws.db.write() as tx:
        roles = accounts.members_of(tx)
        if new and user in roles:
            raise Refused(
                f"{user} is a member already, with the role {roles[user]}.", "Nothing was changed.", field="user"
            )
        if new is False:
            _must_be_member(roles, user)
        if role != "admin":
            _keep_an_admin(roles, user)
        accounts.put_member(tx, user, role)
    return _described(ws, {user: role})[0]


def remove_member(ws: Workspace, user: str) -> Member:
    user = user_name(user)
    with ws.db.write() as tx:
        roles = accounts.members_of(tx)
        _must_be_member(roles, user)
        _keep_an_admin(roles, user)
        accounts.remove_member(tx, user)
    return _described(ws, {user: roles[user]})[0]
