"""Gemini CLI: its chats, hooks, MCP server and skills."""

from hardwon.agents import hook_calls
from hardwon.agents.agent import Agent, Site
from hardwon.agents.gemini import payloads, transcripts
from hardwon.agents.hook_calls import Hook
from hardwon.agents.launch import NATIVE_SHELL
from hardwon.agents.setup.additions import Addition, JsonServer
from hardwon.agents.setup.hook_files import JsonHooks
from hardwon.agents.setup.own_files import skills_in

_HOOKS = (
    Hook("SessionStart", hook_calls.session_start),
    Hook("BeforeAgent", payloads.prompt),
    Hook("AfterTool", payloads.tool_used, "^(run_shell_command|read_file|replace|write_file)$"),
    Hook("AfterAgent", hook_calls.turn_end),
    Hook("SessionEnd", hook_calls.session_end),
)


def _in_use(site: Site) -> bool:
    return site.shows("gemini", transcripts.home(site.env), site.root / ".gemini")


def _additions(site: Site) -> list[Addition]:
    settings = site.root / ".gemini/settings.json"
    return [
        JsonHooks(settings, comments=True, agent="gemini", hooks=_HOOKS, shell=NATIVE_SHELL, second=1000, named=True),
        JsonServer(settings, comments=True),
        *skills_in(site.root / ".agents/skills", site.skills),
    ]


AGENT = Agent(
    "gemini",
    "Gemini CLI",
    _in_use,
    _additions,
    "trust this folder, and start it at the root.",
    _HOOKS,
    transcripts,
    instruction_files=("GEMINI.md",),
)
