"""GitHub Copilot CLI: its transcripts, hooks, MCP server and skills."""

from hardwon.agents import hook_calls
from hardwon.agents.agent import Agent, Guest, LiveSession, Site
from hardwon.agents.copilot import payloads, transcripts
from hardwon.agents.hook_calls import Hook
from hardwon.agents.launch import NATIVE_SHELL
from hardwon.agents.setup.additions import Addition, JsonServer, stdio_server
from hardwon.agents.setup.hook_files import JsonHooks
from hardwon.agents.setup.own_files import skills_in

# Under Claude Code's names, because Copilot's own payloads do not name their event, and VS Code knows only these.
_HOOKS = (
    Hook("SessionStart", hook_calls.session_start),
    Hook("UserPromptSubmit", payloads.prompt),
    Hook("PostToolUse", payloads.tool_used, "|".join((*payloads.SHELL_TOOLS, *payloads.FILE_TOOLS))),
    Hook("PostToolUseFailure", payloads.tool_failed, registered=False),
    Hook("Stop", hook_calls.turn_end),
    Hook("SubagentStop", hook_calls.turn_end, registered=False),
    Hook("SessionEnd", hook_calls.session_end),
)


def hook_file(site: Site) -> Addition:
    """Our hooks in `.github/hooks`. VS Code runs every file in that folder too, so the two agents share one."""
    path = site.root / ".github/hooks/hardwon.json"
    return JsonHooks(path, agent="copilot", hooks=_HOOKS, shell=NATIVE_SHELL, grouped=False, version=1)


def _in_use(site: Site) -> bool:
    return site.shows("copilot", transcripts.home(site.env))


def _additions(site: Site) -> list[Addition]:
    # Every version reads this file; only recent ones read a project's.
    path = transcripts.home(site.env) / "mcp-config.json"
    return [
        hook_file(site),
        JsonServer(path, personal=True, entry=lambda launch: stdio_server(launch, type="local", tools=["*"])),
        *skills_in(site.root / ".agents/skills", site.skills),
    ]


AGENT = Agent(
    "copilot",
    "Copilot CLI",
    _in_use,
    _additions,
    "trust this folder, and allow hardwon's tools when it asks.",
    _HOOKS,
    transcripts,
    common_fields=payloads.common_fields,
    reply=payloads.reply,
    guest=Guest(("claude-code",), payloads.is_calling),
    instruction_files=(".github/copilot-instructions.md",),
    live_session=LiveSession("copilot-cli", "COPILOT_AGENT_SESSION_ID"),
)
