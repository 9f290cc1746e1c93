"""VS Code's chat: the MCP server only."""

from hardwon.agents.agent import Agent, Site
from hardwon.agents.setup.additions import Addition, JsonServer, stdio_server


def _in_use(site: Site) -> bool:
    # Many repositories commit a .vscode folder, which says nothing of this person.
    return site.shows("code", site.home / ".vscode", site.home / ".vscode-server", site.root / ".vscode/mcp.json")


def _additions(site: Site) -> list[Addition]:
    path = site.root / ".vscode/mcp.json"
    return [JsonServer(path, comments=True, table="servers", entry=lambda launch: stdio_server(launch, type="stdio"))]


AGENT = Agent("vscode", "VS Code", _in_use, _additions, "trust the hardwon MCP server when it asks.")
