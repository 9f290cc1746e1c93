"""Which session each running Claude Code is in.

Its MCP server is told the session once, and outlives `/clear` and `/resume`. Its hooks always know, and they also
know the process id of the agent, which is the server's parent.
"""

from hardwon.project.workspace import Workspace
from hardwon.store import project_state

_STATE_KEY = "live_sessions"
_MOST = 50


def note(ws: Workspace, session_id: str) -> None:
    """Called for a hook, whose environment is the workspace's."""
    process = ws.env.get("CLAUDE_PID", "")
    if process.isdigit() and session_id and session_in(ws, process) != session_id:
        with ws.db.write() as tx:
            others = [pair for pair in project_state.get(tx, _STATE_KEY, []) if pair[0] != process]
            project_state.put(tx, _STATE_KEY, [*others, [process, session_id]][-_MOST:])


def session_in(ws: Workspace, process: str) -> str | None:
    with ws.db.read() as tx:
        sessions: dict[str, str] = dict(project_state.get(tx, _STATE_KEY, []))
    return sessions.get(process)
