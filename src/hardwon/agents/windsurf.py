"""Windsurf, now called Devin Desktop. It has Devin in it, and an older agent, Cascade.

Cascade's hooks cannot add context, so it gets only the MCP server, in the one file that serves all projects.
"""

from hardwon.agents.agent import Agent, Site
from hardwon.agents.setup.additions import Addition, JsonServer


def _in_use(site: Site) -> bool:
    return site.shows("windsurf", site.home / ".codeium/windsurf")


def _additions(site: Site) -> list[Addition]:
    return [JsonServer(site.home / ".codeium/windsurf/mcp_config.json", personal=True, comments=True)]


AGENT = Agent(
    "windsurf",
    "Windsurf",
    _in_use,
    _additions,
    "press refresh in Cascade's list of MCP servers.",
    ships_with="devin",
)
