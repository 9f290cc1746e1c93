"""Cursor: the MCP server only."""

from hardwon.agents.agent import Agent, Site
from hardwon.agents.setup.additions import Addition, JsonServer, stdio_server


def _in_use(site: Site) -> bool:
    return site.shows("cursor", site.home / ".cursor", site.root / ".cursor")


def _additions(site: Site) -> list[Addition]:
    path = site.root / ".cursor/mcp.json"
    return [JsonServer(path, comments=True, entry=lambda launch: stdio_server(launch, type="stdio"))]


AGENT = Agent("cursor", "Cursor", _in_use, _additions, "switch hardwon on in the MCP section of its settings.")
