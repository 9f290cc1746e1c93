"""Who is calling a hook, what it says, and what it is told in reply."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from hardwon.agents.agent import Agent
from hardwon.agents.hook_calls import HookCall, Payload
from hardwon.agents.table import AGENTS
from hardwon.errors import BadInput

__all__ = ["TAKES_CONTEXT", "HookCall", "read_call", "reply"]

# Context sent at the end of a turn makes the model go on, in a loop.
TAKES_CONTEXT = ("session_start", "prompt", "command_failed", "file_touched")


def read_call(registered_for: str, payload: Payload, env: Mapping[str, str] = {}) -> HookCall:
    """The call, read as the agent that is really calling means it. `registered_for` is the name in the command.

    An event that we have no use for, and a prompt that no person wrote, are of the kind "other". A caller that we
    do not know raises `BadInput`: a reply in a shape that it does not expect could block its prompt.
    """
    if registered_for not in AGENTS:
        raise BadInput(f"A hook was run for {registered_for[:40]!r}, which is not an agent that hardwon knows.")
    for agent in _possible_callers(registered_for, payload, env):
        call = replace(agent.common_fields(agent.name, payload, env), registered_for=registered_for)
        for hook in agent.hooks:
            if hook.event == call.event:
                return hook.read(call, payload)
    if call.event and call.session_id and call.cwd and call.transcript_path:
        return call
    keys = ", ".join(sorted(key[:30] for key in payload)[:12]) or "nothing"
    raise BadInput(f"An unknown caller ran the hook of {registered_for} and got no reply. Its payload has: {keys}.")


def _possible_callers(registered_for: str, payload: Payload, env: Mapping[str, str]) -> Iterator[Agent]:
    """The guests that show signs of calling, and last the agent that the hook was meant for.

    Variables are inherited, so there can be signs of two. Then the one that has an event of this name is calling.
    """
    for agent in AGENTS.values():
        if agent.guest and registered_for in agent.guest.hosts and agent.guest.is_calling(payload, env):
            yield agent
    yield AGENTS[registered_for]


def reply(call: HookCall, context: str | None, notice: str | None) -> dict[str, Any] | None:
    """The hook's output: `context` is for the model and `notice` for the person. None means print nothing."""
    if call.kind not in TAKES_CONTEXT:
        context = None
    if call.kind == "session_end":
        notice = None
    return AGENTS[call.agent].reply(call, context or "", notice or "") or None
