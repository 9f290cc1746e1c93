"""Where this copy of a project stands in a team, and so how far forgetting in it can reach."""

from typing import Literal

from hardwon.project.entries.forget import Forgot
from hardwon.project.team import login, members, team_forget
from hardwon.project.workspace import Workspace

# A "member" is logged in to a team server, and a "host" is the copy on that server.
Place = Literal["alone", "member", "host"]


def place_in_team(ws: Workspace) -> Place:
    if login.status(ws):
        return "member"
    if ws.checkout is None or members.list_members(ws):
        return "host"
    return "alone"


def forget_for_everyone(ws: Workspace, item_id: str | None = None, matching: str | None = None) -> Forgot:
    """Forget an entry or a text on the team server, and on each member's machine at its next exchange."""
    if login.status(ws):
        return login.forget_for_team(ws, item_id, matching)
    return team_forget.forget_on_server(ws, item_id, matching)
