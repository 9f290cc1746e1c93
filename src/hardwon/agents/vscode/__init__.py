"""VS Code's chat: its transcripts, hooks and MCP server."""

from hardwon.agents import copilot, hook_calls
from hardwon.agents.agent import Agent, Guest, Site
from hardwon.agents.hook_calls import Hook
from hardwon.agents.setup.additions import Addition, JsonServer, stdio_server
from hardwon.agents.vscode import payloads, transcripts

# They are registered in Copilot CLI's file. VS Code applies no matchers, and has no event for a session's end.
_HOOKS = (
    Hook("SessionStart", hook_calls.session_start),
    Hook("UserPromptSubmit", hook_calls.plain_prompt),
    Hook("PostToolUse", payloads.tool_used),
    Hook("Stop", hook_calls.turn_end),
    Hook("SubagentStop", hook_calls.turn_end, registered=False),
)


def _in_use(site: Site) -> bool:
    # Many repositories commit a .vscode folder, which says nothing of this person.
    return site.shows("code", site.home / ".vscode", site.home / ".vscode-server", site.root / ".vscode/mcp.json")


def _additions(site: Site) -> list[Addition]:
    path = site.root / ".vscode/mcp.json"
    return [
        copilot.hook_file(site),
        JsonServer(path, comments=True, table="servers", entry=lambda launch: stdio_server(launch, type="stdio")),
    ]


AGENT = Agent(
    "vscode",
    "VS Code",
    _in_use,
    _additions,
    "trust the hardwon MCP server when it asks.",
    _HOOKS,
    transcripts,
    common_fields=payloads.common_fields,
    reply=payloads.reply,
    guest=Guest(("claude-code", "copilot"), payloads.is_calling),
    instruction_files=(".github/copilot-instructions.md",),
    records_context=False,
)
