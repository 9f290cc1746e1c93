"""Codex: its rollouts, hooks, MCP server and skills."""

from hardwon.agents import hook_calls
from hardwon.agents.agent import Agent, Site
from hardwon.agents.codex import payloads, transcripts
from hardwon.agents.codex.config_toml import TomlServer
from hardwon.agents.hook_calls import Hook
from hardwon.agents.launch import NATIVE_SHELL
from hardwon.agents.setup.additions import Addition
from hardwon.agents.setup.hook_files import JsonHooks
from hardwon.agents.setup.own_files import skills_in

_HOOKS = (
    Hook("SessionStart", hook_calls.session_start),
    Hook("UserPromptSubmit", payloads.prompt),
    Hook("PostToolUse", payloads.tool_used, "Bash|apply_patch"),
    Hook("Stop", hook_calls.turn_end),
    Hook("SubagentStop", hook_calls.turn_end),
    Hook("SessionEnd", hook_calls.session_end),
)


def _in_use(site: Site) -> bool:
    return site.shows("codex", transcripts.home(site.env), site.root / ".codex")


def _additions(site: Site) -> list[Addition]:
    return [
        JsonHooks(site.root / ".codex/hooks.json", agent="codex", hooks=_HOOKS, shell=NATIVE_SHELL),
        TomlServer(site.root / ".codex/config.toml"),
        *skills_in(site.root / ".agents/skills", site.skills),
    ]


AGENT = Agent(
    "codex",
    "Codex",
    _in_use,
    _additions,
    "trust this folder, then review and approve hardwon's hooks. It silently skips a hook that is not approved.",
    _HOOKS,
    transcripts,
    instruction_files=("AGENTS.override.md",),
)
