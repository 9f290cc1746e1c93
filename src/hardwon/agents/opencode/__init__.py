"""OpenCode: its sessions, our plugin that runs the hook, the MCP server and skills."""

import json
from pathlib import Path
from typing import Any

from hardwon.agents import hook_calls
from hardwon.agents.agent import Agent, Site
from hardwon.agents.hook_calls import Hook
from hardwon.agents.launch import Launch
from hardwon.agents.opencode import payloads, transcripts
from hardwon.agents.setup.additions import Addition, JsonServer
from hardwon.agents.setup.own_files import OwnFile, skills_in

# The events that plugin.js sends.
_HOOKS = (
    Hook("session.start", hook_calls.session_start),
    Hook("chat.message", payloads.prompt),
    Hook("tool.execute.after", payloads.tool_used),
    Hook("session.idle", hook_calls.turn_end),
)
_APPROVAL = "start it once with npm in reach. Until it has fetched its own plugin kit, any plugin delays its start."


def _in_use(site: Site) -> bool:
    return site.shows("opencode", transcripts.home(site.env), site.root / ".opencode")


def _server(launch: Launch) -> dict[str, Any]:
    return {"type": "local", "command": launch.server} | ({"environment": dict(launch.env)} if launch.env else {})


def _plugin(launch: Launch) -> str:
    script = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
    return script.replace("COMMANDS = []", f"COMMANDS = {json.dumps(launch.hook_arguments('opencode'))}")


def _additions(site: Site) -> list[Addition]:
    commented = site.root / "opencode.jsonc"
    path = commented if commented.exists() else site.root / "opencode.json"
    return [
        OwnFile(site.root / ".opencode/plugins/hardwon.js", _plugin, "hooks", seal="// hardwon {}"),
        JsonServer(path, comments=True, table="mcp", entry=_server),
        *skills_in(site.root / ".agents/skills", site.skills),
    ]


AGENT = Agent("opencode", "OpenCode", _in_use, _additions, _APPROVAL, _HOOKS, transcripts)
