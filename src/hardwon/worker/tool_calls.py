"""Running the MCP server's calls in the worker, where the library and the embedder are already loaded."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from hardwon.errors import HardwonError, NotFound
from hardwon.mcp import table
from hardwon.mcp.caller import Call, Caller, workspace
from hardwon.worker import client

if TYPE_CHECKING:
    from hardwon.worker.chores import Chores

OPS = ("tool", "server started")


def run_in_worker(name: str, arguments: Mapping[str, Any], caller: Caller) -> dict[str, Any] | None:
    """The worker's result, or None if no worker can give one.

    The server then runs the call itself. If the worker had got as far as writing, the second write is a repeat,
    which every tool recognises.
    """
    result: dict[str, Any] | None = _ask("tool", caller, name=name, arguments=dict(arguments))
    return result


def announce(caller: Caller) -> None:
    """Start the worker and have it catch up on the agent's project, so that the first call finds it warm."""
    _ask("server started", caller)


def _ask(op: str, caller: Caller, **options: object) -> Any:
    try:
        return client.if_possible(op, {"caller": msgspec.to_builtins(caller), **options}, caller.directory)
    except HardwonError:
        # A tool's own failure comes as a result, so this is a worker of another version.
        return None


def answer(op: str, options: Mapping[str, Any], env: Mapping[str, str], chores: "Chores") -> dict[str, Any]:
    """The worker's side of both requests."""
    call = Call(msgspec.convert(options["caller"], Caller), env)
    if op == "tool":
        result = table.run(options["name"], options["arguments"], call)
        if call.opened:
            chores.visit(call.opened)
            chores.embed(call.opened)
        return result
    with suppress(NotFound):
        chores.visit(workspace(call), now=True)
    return {}
