"""GitHub Copilot CLI: its transcripts and the MCP server."""

from hardwon.agents.agent import Agent, Site
from hardwon.agents.copilot import transcripts
from hardwon.agents.setup.additions import Addition, JsonServer, stdio_server


def _in_use(site: Site) -> bool:
    return site.shows("copilot", transcripts.home(site.env))


def _additions(site: Site) -> list[Addition]:
    # Every version reads this file; only recent ones read a project's.
    path = transcripts.home(site.env) / "mcp-config.json"
    return [JsonServer(path, personal=True, entry=lambda launch: stdio_server(launch, type="local", tools=["*"]))]


AGENT = Agent(
    "copilot",
    "Copilot CLI",
    _in_use,
    _additions,
    "allow hardwon's tools when it asks.",
    reader=transcripts,
    instruction_files=(".github/copilot-instructions.md",),
)
