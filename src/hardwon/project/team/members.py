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
    user: str
    role: Role


def user_name(text: str) -> str:
    """A name in lower case, so that `Ana` and `ana` cannot be two people."""
    if not _USER.fullmatch(name := text.strip().lower()):
        raise BadInput(
            f"{text[:60]!r} is not a user name.", "Use up to 100 letters, digits and . _ @ + -.", field="user"
        )
    return name


def list_members(ws: Workspace) -> list[Member]:
    with ws.db.read() as tx:
        return [Member(user, role) for user, role in accounts.members_of(tx).items()]


def _keep_an_admin(roles: dict[str, Role], leaving: str) -> None:
    if [user for user, role in roles.items() if role == "admin"] == [leaving]:
        raise Refused(f"{leaving} is this project's only admin.", "Make somebody else an admin first.", field="user")


def put_member(ws: Workspace, user: str, role: Role) -> Member:
    """The user need not have a token yet."""
    user = user_name(user)
    with ws.db.write() as tx:
        if role != "admin":
            _keep_an_admin(accounts.members_of(tx), user)
        accounts.put_member(tx, user, role)
    return Member(user, role)


def remove_member(ws: Workspace, user: str) -> Member:
    user = user_name(user)
    with ws.db.write() as tx:
        roles = accounts.members_of(tx)
        if user not in roles:
            raise NotFound(f"{user} is not a member of this project.", field="user")
        _keep_an_admin(roles, user)
        accounts.remove_member(tx, user)
    return Member(user, roles[user])
