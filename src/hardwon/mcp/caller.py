"""Who is calling a tool, and how a failure reaches them."""

import functools
import os
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from hardwon.errors import HardwonError, StoreDamaged
from hardwon.model import Author
from hardwon.settings import data_home

if TYPE_CHECKING:
    from hardwon.project.workspace import Workspace

Call = Context[Any, Any]

# An agent starts one server a session, so this stands for the session of one that does not name it.
_THIS_PROCESS = str(uuid.uuid4())


def _session_of(call: Call, client: str, ws: "Workspace") -> str:
    from hardwon.project.sessions.live_sessions import session_of

    named = (call.request_context.meta or {}).get("sessionId")
    if isinstance(named, str) and named:
        return named
    return session_of(ws, client, os.getppid()) or _THIS_PROCESS


def workspace(call: Call) -> "Workspace":
    from hardwon.project.workspace import open_workspace

    client = call.session.client_params
    name = client.client_info.name[:60] if client else "agent"
    ws = open_workspace(Path.cwd(), author=Author("agent", name))
    return replace(ws, db=replace(ws.db, author=Author("agent", name, _session_of(call, name, ws))))


def explaining(tool: Callable[..., str]) -> Callable[..., str]:
    """A failure comes back as an error with its cause, so that it is never taken for an empty result."""

    @functools.wraps(tool)
    def explained(*args: object, **named: object) -> str:
        try:
            return tool(*args, **named)
        except Exception as error:
            if isinstance(error, HardwonError) and not isinstance(error, StoreDamaged):
                raise ToolError(str(error)) from None
            from hardwon.project.install.recovery import handle_failure

            raise ToolError(handle_failure(data_home(), tool.__name__, error)) from None

    return explained
