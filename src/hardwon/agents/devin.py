"""Devin's local agent and CLI: hooks and the MCP server. Its sessions are not read."""

import re
from collections.abc import Mapping
from dataclasses import replace

from hardwon.agents import hook_calls
from hardwon.agents.agent import Agent, Guest, Site
from hardwon.agents.hook_calls import Hook, HookCall, Payload, failed, touched
from hardwon.agents.json_fields import as_path, text_at, value_at
from hardwon.agents.launch import NATIVE_SHELL
from hardwon.agents.setup.additions import Addition, JsonServer
from hardwon.agents.setup.hook_files import JsonHooks

_FILE_TOOLS = ("read", "edit", "write")
_FAILED_EXIT = re.compile(r"\bexit(?:ed with)? code:? -?[1-9]\d*\W*\Z", re.IGNORECASE)


def _is_calling(payload: Payload, env: Mapping[str, str]) -> bool:
    """Whether Devin is calling. An agent that it started inherits the variable, but names its transcript."""
    return "DEVIN_PROJECT_DIR" in env and not text_at(payload, "transcript_path")


def _common_fields(agent: str, payload: Payload, env: Mapping[str, str]) -> HookCall:
    call, folder = hook_calls.common_fields(agent, payload, env), as_path(env.get("DEVIN_PROJECT_DIR", ""))
    return replace(call, cwd=call.cwd or folder, started_in=folder)


def _tool_used(call: HookCall, payload: Payload) -> HookCall:
    tool, response = text_at(payload, "tool_name"), value_at(payload, "tool_response")
    if tool in _FILE_TOOLS:
        return touched(call, text_at(payload, "tool_input", "file_path"))
    output = f"{text_at(response) or text_at(response, 'output')}\n{text_at(response, 'error')}".strip()
    went_wrong = value_at(response, "success") is False or _FAILED_EXIT.search(output[-100:])
    if tool == "exec" and went_wrong:
        return failed(call, text_at(payload, "tool_input", "command"), output)
    return call


_HOOKS = (
    Hook("SessionStart", hook_calls.session_start),
    Hook("UserPromptSubmit", hook_calls.plain_prompt),
    Hook("PostToolUse", _tool_used, f"^(exec|{'|'.join(_FILE_TOOLS)})$"),
    Hook("Stop", hook_calls.turn_end),
    Hook("SessionEnd", hook_calls.session_end),
)


def _in_use(site: Site) -> bool:
    return site.shows("devin", site.home / ".config/devin", site.home / ".local/share/devin", site.root / ".devin")


def _additions(site: Site) -> list[Addition]:
    return [
        JsonHooks(site.root / ".devin/hooks.v1.json", agent="devin", hooks=_HOOKS, shell=NATIVE_SHELL, under=()),
        JsonServer(site.root / ".devin/mcp_config.json", comments=True),
    ]


AGENT = Agent(
    "devin",
    "Devin",
    _in_use,
    _additions,
    "",
    _HOOKS,
    common_fields=_common_fields,
    guest=Guest(("claude-code",), _is_calling),
)
