"""Cursor, as an editor and as a command: its transcripts, hooks and MCP server."""

from hardwon.agents import hook_calls
from hardwon.agents.agent import Agent, Guest, Site
from hardwon.agents.cursor import payloads, transcripts
from hardwon.agents.hook_calls import Hook
from hardwon.agents.launch import NATIVE_SHELL
from hardwon.agents.setup.additions import Addition, JsonServer, stdio_server
from hardwon.agents.setup.hook_files import JsonHooks

_HOOKS = (
    Hook("sessionStart", hook_calls.session_start),
    Hook("beforeSubmitPrompt", hook_calls.plain_prompt),
    Hook("postToolUse", payloads.tool_used, f"^(Shell|{'|'.join(payloads.FILE_TOOLS)})$"),
    Hook("postToolUseFailure", payloads.tool_failed, "^Shell$"),
    Hook("stop", hook_calls.turn_end),
    Hook("subagentStop", hook_calls.turn_end, registered=False),
    Hook("sessionEnd", hook_calls.session_end),
)


def _in_use(site: Site) -> bool:
    return site.shows("cursor", transcripts.home(site.env), site.root / ".cursor")


def _additions(site: Site) -> list[Addition]:
    hooks, servers = site.root / ".cursor/hooks.json", site.root / ".cursor/mcp.json"
    return [
        JsonHooks(hooks, agent="cursor", hooks=_HOOKS, shell=NATIVE_SHELL, grouped=False, version=1),
        JsonServer(servers, comments=True, entry=lambda launch: stdio_server(launch, type="stdio")),
    ]


AGENT = Agent(
    "cursor",
    "Cursor",
    _in_use,
    _additions,
    "switch hardwon on in the MCP section of its settings.",
    _HOOKS,
    transcripts,
    common_fields=payloads.common_fields,
    reply=payloads.reply,
    guest=Guest(("claude-code",), payloads.is_calling),
    instruction_files=(".cursorrules",),
    records_context=False,
)
