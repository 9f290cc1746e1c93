"""Which session a running agent is in, for one that does not say so in its MCP calls.

Its MCP server is told the session once, and outlives `/clear` and `/resume`. Its hooks always know, and they also
know the process id of the agent, which is the server's parent.
"""

from hardwon.agents.hook_calls import HookCall
from hardwon.agents.table import AGENTS
from hardwon.project.workspace import Workspace
from hardwon.store import project_state

_STATE_KEY = "live_sessions"
_MOST = 50


def note(ws: Workspace, call: HookCall) -> None:
    """Remember the session that a hook names. The workspace's environment is the hook's."""
    live = AGENTS[call.agent].live_session if call.agent in AGENTS else None
    if live is None or call.kind not in ("session_start", "prompt"):
        return
    process = ws.env.get(live.process_variable, "")
    if process.isdigit() and call.session_id and _noted(ws, process) != call.session_id:
        with ws.db.write() as tx:
            others = [pair for pair in project_state.get(tx, _STATE_KEY, []) if pair[0] != process]
            project_state.put(tx, _STATE_KEY, [*others, [process, call.session_id]][-_MOST:])


def session_of(ws: Workspace, client: str, process: int) -> str | None:
    """The session of the MCP client with this name and process id. The workspace's environment is the server's.

    The name decides, because an agent that another one started inherits that one's variables.
    """
    for agent in AGENTS.values():
        if agent.live_session and agent.live_session.client == client:
            return _noted(ws, str(process)) or ws.env.get(agent.live_session.session_variable)
    return None


def _noted(ws: Workspace, process: str) -> str | None:
    with ws.db.read() as tx:
        sessions: dict[str, str] = dict(project_state.get(tx, _STATE_KEY, []))
    return sessions.get(process)
