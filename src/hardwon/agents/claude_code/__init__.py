"""Claude Code: its transcripts, hooks, MCP server and skills."""

from hardwon.agents import hook_calls
from hardwon.agents.agent import Agent, LiveSession, Site
from hardwon.agents.claude_code import memory, payloads, transcripts
from hardwon.agents.hook_calls import Hook
from hardwon.agents.setup.additions import Addition, JsonApproval, JsonServer, stdio_server
from hardwon.agents.setup.hook_files import JsonHooks
from hardwon.agents.setup.own_files import skills_in

_HOOKS = (
    Hook("SessionStart", hook_calls.session_start),
    Hook("UserPromptSubmit", payloads.prompt),
    Hook("PostToolUseFailure", payloads.tool_failed, "|".join(payloads.SHELL_TOOLS)),
    Hook("PostToolUse", payloads.tool_used, "|".join(payloads.FILE_TOOLS)),
    Hook("Stop", hook_calls.turn_end),
    Hook("SubagentStop", payloads.subagent_stopped),
    Hook("SessionEnd", hook_calls.session_end),
)


def _in_use(site: Site) -> bool:
    moved = bool(site.env.get("CLAUDE_CONFIG_DIR"))
    return moved or site.shows("claude", site.home / ".claude", site.root / ".claude")


def _additions(site: Site) -> list[Addition]:
    settings = site.root / ".claude/settings.local.json"
    return [
        JsonHooks(settings, personal=True, agent="claude-code", hooks=_HOOKS),
        JsonApproval(settings, personal=True, key="enabledMcpjsonServers"),
        JsonServer(site.root / ".mcp.json", entry=lambda launch: stdio_server(launch, type="stdio")),
        *skills_in(site.root / ".claude/skills", site.skills),
    ]


AGENT = Agent(
    "claude-code",
    "Claude Code",
    _in_use,
    _additions,
    "",
    _HOOKS,
    transcripts,
    instruction_files=(".claude/CLAUDE.md", "CLAUDE.local.md"),
    memory_notes=memory.notes,
    live_session=LiveSession("claude-code", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID"),
)
