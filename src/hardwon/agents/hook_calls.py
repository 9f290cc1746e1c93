"""A hook firing in words that no agent owns, and the pieces from which each agent's module reads one."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from hardwon.agents.json_fields import as_path, text_at
from hardwon.text.english.rituals import started_by_command

CallKind = Literal["session_start", "prompt", "command_failed", "file_touched", "turn_end", "session_end", "other"]
Payload = Mapping[str, Any]

_COMMAND_NAME = re.compile(r"/[\w:-]+(?:\s+|\Z)")


@dataclass(frozen=True)
class HookCall:
    """One call of a hook. `event` is the agent's own name for it. `subagent` is set when it comes from inside one.

    `started_in` is the folder that the agent was started in, which it may have left since.
    `registered_for` is the agent named in the hook's command, which need not be the one that is calling.
    `slash_command` is the name of the command that a prompt was typed as.
    """

    kind: CallKind
    agent: str
    event: str = ""
    session_id: str = ""
    cwd: Path | None = None
    transcript_path: Path | None = None
    prompt: str = ""
    command: str = ""
    error: str = ""
    files: tuple[str, ...] = ()
    compacted: bool = False
    subagent: str | None = None
    started_in: Path | None = None
    registered_for: str = ""
    slash_command: str = ""


# Begins an agent's call from the fields that all its events have, and from the hook's environment.
CommonFields = Callable[[str, Payload, Mapping[str, str]], HookCall]
# Makes a hook's output from the context for the model and the notice for the person. Either may be empty.
ReplyShape = Callable[[HookCall, str, str], dict[str, Any]]


@dataclass(frozen=True)
class Hook:
    """An event that we answer. `read` fills in the call that the payload's common fields began.

    One that is not `registered` comes only when the agent runs the hooks that we gave to another.
    """

    event: str
    read: Callable[[HookCall, Payload], HookCall]
    matcher: str | None = None
    registered: bool = True


def common_fields(agent: str, payload: Payload, env: Mapping[str, str]) -> HookCall:
    """Read the fields that every event has, under Claude Code's names, which most agents have taken over."""
    return HookCall(
        "other",
        agent,
        event=text_at(payload, "hook_event_name"),
        session_id=text_at(payload, "session_id"),
        cwd=as_path(text_at(payload, "cwd")),
        transcript_path=as_path(text_at(payload, "transcript_path")),
        subagent=text_at(payload, "agent_id") or None,
        started_in=as_path(env.get("CLAUDE_PROJECT_DIR", "")),
    )


def nested_reply(call: HookCall, context: str, notice: str) -> dict[str, Any]:
    """Claude Code's shape of a reply, which most agents take."""
    answer: dict[str, Any] = {}
    if context:
        answer["hookSpecificOutput"] = {"hookEventName": call.event, "additionalContext": context}
    if notice:
        answer["systemMessage"] = notice
    return answer


def session_start(call: HookCall, payload: Payload) -> HookCall:
    return replace(call, kind="session_start", compacted=text_at(payload, "source") in ("compact", "clear"))


def turn_end(call: HookCall, payload: Payload) -> HookCall:
    return replace(call, kind="turn_end")


def session_end(call: HookCall, payload: Payload) -> HookCall:
    return replace(call, kind="session_end")


def without_command_name(words: str) -> str:
    """The words without a leading slash command, of which only the arguments are a person's."""
    words = words.strip()
    command = _COMMAND_NAME.match(words)
    return words[command.end() :] if command else words


def prompted(call: HookCall, words: str) -> HookCall:
    """With no words, or inside a subagent, it is not a person's prompt. A command such as /commit needs no words."""
    command = _COMMAND_NAME.match(words.strip())
    name = command[0].strip().removeprefix("/") if command else ""
    words = without_command_name(words)
    if call.subagent or not (words or started_by_command(name)):
        return call
    return replace(call, kind="prompt", prompt=words, slash_command=name)


def plain_prompt(call: HookCall, payload: Payload) -> HookCall:
    """Read the prompt of an agent that adds nothing to what was typed."""
    return prompted(call, text_at(payload, "prompt"))


def failed(call: HookCall, command: str, error: str) -> HookCall:
    return replace(call, kind="command_failed", command=command, error=error) if command and error.strip() else call


def touched(call: HookCall, *files: str) -> HookCall:
    """The call as one that touched these files. They are made absolute, since a tool names them from its `cwd`."""
    named = [file for file in files if file and "\0" not in file]
    if not named:
        return call
    if call.cwd:
        named = [str(call.cwd / file) for file in named]
    return replace(call, kind="file_touched", files=tuple(dict.fromkeys(named)))
