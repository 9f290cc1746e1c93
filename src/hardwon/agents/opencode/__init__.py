"""OpenCode: its sessions and the MCP server."""

from typing import Any

from hardwon.agents.agent import Agent, Site
from hardwon.agents.launch import Launch
from hardwon.agents.opencode import transcripts
from hardwon.agents.setup.additions import Addition, JsonServer


def _in_use(site: Site) -> bool:
    return site.shows("opencode", transcripts.home(site.env), site.root / ".opencode")


def _server(launch: Launch) -> dict[str, Any]:
    return {"type": "local", "command": launch.server} | ({"environment": dict(launch.env)} if launch.env else {})


def _additions(site: Site) -> list[Addition]:
    commented = site.root / "opencode.jsonc"
    path = commented if commented.exists() else site.root / "opencode.json"
    return [JsonServer(path, comments=True, table="mcp", entry=_server)]


AGENT = Agent("opencode", "OpenCode", _in_use, _additions, "", reader=transcripts)
