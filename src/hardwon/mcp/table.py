"""The table of tools: what the agent is told of them, and running one by its name."""

from collections.abc import Callable, Mapping
from typing import Any

from hardwon.data_folder import data_home
from hardwon.errors import HardwonError, StoreDamaged
from hardwon.mcp import parameters, tools
from hardwon.mcp.caller import Call

Tool = Callable[..., str]

_READS: tuple[Tool, ...] = (
    tools.search,
    tools.detail,
    tools.search_project_knowledge,
    tools.ask_project,
    tools.get_project_context,
    tools.list_wiki_pages,
    tools.get_knowledge_health,
)
_WRITES: tuple[Tool, ...] = (tools.feedback, tools.add_knowledge, tools.update_wiki_page, tools.compile_knowledge_base)
# Claude Code shows the model only the names of the others until it asks for them.
_ALWAYS_LOADED = (tools.search, tools.detail, tools.feedback, tools.add_knowledge)
_BY_NAME = {tool.__name__: tool for tool in (*_READS, *_WRITES)}


def listing() -> list[dict[str, Any]]:
    """The tools as `tools/list` gives them."""
    return [_described(tool) for tool in _BY_NAME.values()]


def _described(tool: Tool) -> dict[str, Any]:
    described: dict[str, Any] = {
        "name": tool.__name__,
        "description": " ".join((tool.__doc__ or "").split()),
        "inputSchema": parameters.schema_of(tool),
    }
    if tool in _READS:
        described["annotations"] = {"readOnlyHint": True}
    else:
        described["annotations"] = {"destructiveHint": tool is tools.update_wiki_page, "openWorldHint": False}
    if tool in _ALWAYS_LOADED:
        described["_meta"] = {"anthropic/alwaysLoad": True}
    return described


def is_slow(name: str) -> bool:
    """Whether the tool may wait minutes for a language model, which is longer than anyone waits for the worker."""
    return _BY_NAME.get(name) is tools.compile_knowledge_base


def run(name: str, arguments: Mapping[str, Any], call: Call) -> dict[str, Any]:
    """The result of `tools/call`. A failure is an error with its cause, so that it is never taken for no results."""
    if name not in _BY_NAME:
        return _result(f"Unknown tool: {name[:100]}", failed=True)
    tool = _BY_NAME[name]
    try:
        return _result(tool(call, **parameters.checked(tool, arguments)), failed=False)
    except Exception as error:
        return _result(f"Error executing tool {name}: {_cause(name, error, call)}", failed=True)


def _cause(name: str, error: Exception, call: Call) -> str:
    if isinstance(error, HardwonError) and not isinstance(error, StoreDamaged):
        return str(error)
    from hardwon.project.install.recovery import handle_failure

    return handle_failure(data_home(call.env), name, error, call.opened)


def _result(text: str, *, failed: bool) -> dict[str, Any]:
    # Half a surrogate pair, which JSON can spell, would make some clients drop the whole reply.
    return {"content": [{"type": "text", "text": text.encode(errors="replace").decode()}], "isError": failed}
