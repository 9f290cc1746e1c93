"""Who is calling a tool, and from where."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hardwon.errors import NotFound
from hardwon.model import Author

if TYPE_CHECKING:
    from hardwon.project.workspace import Workspace


class Caller(msgspec.Struct, frozen=True):
    """What the server knows of its agent. It goes to the worker with each call."""

    # The server's folder, and those that the agent says it has open.
    directory: str
    roots: tuple[str, ...] = ()
    # The agent's name for itself, and its process id.
    client: str = "agent"
    process: int = 0
    # The session, if the call names it. An agent starts one server a session, so `server_id` stands in for it.
    session: str = ""
    server_id: str = ""


@dataclass
class Call:
    """One call of a tool. `env` is the server's environment, and `opened` the workspace once the tool has asked."""

    caller: Caller
    env: Mapping[str, str]
    opened: "Workspace | None" = None


def workspace(call: Call, item_id: str | int | None = None, *, needs_project: bool = True) -> "Workspace":
    """The caller's project, with the agent as author. A call that names its own project needs none here.

    The id of a personal rule leads to the personal rules.
    """
    from hardwon.project.personal import holder_of
    from hardwon.project.sessions.agent_folder import project_folder
    from hardwon.project.sessions.live_sessions import session_of
    from hardwon.project.workspace import open_workspace

    caller = call.caller
    try:
        folder = project_folder(Path(caller.directory), [Path(root) for root in caller.roots], call.env)
    except NotFound:
        if needs_project:
            raise
        folder = Path(caller.directory)
    ws = open_workspace(folder, author=Author("agent", caller.client), env=call.env)
    session = caller.session or session_of(ws, caller.client, caller.process) or caller.server_id
    call.opened = replace(ws, db=replace(ws.db, author=Author("agent", caller.client, session)))
    return holder_of(call.opened, item_id)
