"""Our MCP server in Codex's config.toml."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.agents.json_fields import list_at
from hardwon.agents.launch import NEEDED_VARIABLES, Launch, is_our_server
from hardwon.agents.setup.additions import SERVER, Part, server_changes, stdio_server
from hardwon.agents.setup.jsonc import Keys

_TABLE = "mcp_servers"
# Codex gives up on a server for the whole session, and a first start on a busy machine is slow.
_STARTUP_SECONDS = 60
_OUR_HEADER = re.compile(rf"""\s*\[\s*{_TABLE}\s*\.\s*["']?{SERVER}["']?\s*[].]""")


@dataclass(frozen=True)
class TomlServer:
    """Our MCP server's table. It goes in and out as whole lines at the end, and tomlkit does what lines cannot."""

    path: Path
    personal: bool = False
    part: Part = "MCP server"

    def held(self, text: str) -> bool:
        return bool(_entry(text))

    def put(self, text: str, launch: Launch) -> str:
        found = _entry(text)
        entry = server_changes(found, stdio_server(launch, startup_timeout_sec=_STARTUP_SECONDS))
        if is_our_server(entry):
            # Codex hands a server only the variables that are named here, with the values that it has itself.
            named = list_at(entry, "env_vars")
            entry["env_vars"] = [*named, *(name for name in NEEDED_VARIABLES if name not in named)]
        if entry == found:
            return text
        import tomlkit

        newline = "\r\n" if "\r\n" in text else "\n"
        table = tomlkit.dumps({_TABLE: {SERVER: entry}}).replace("\n", newline)
        appended = text + newline + table if text else table
        return appended if not found and _is(appended, text, entry) else _edited(text, entry)

    def take(self, text: str, keep: Collection[Keys]) -> str:
        if not is_our_server(_entry(text)):
            return text
        kept, ours = "", False
        for line in text.splitlines(keepends=True):
            if line.lstrip().startswith("["):
                ours = bool(_OUR_HEADER.match(line))
                # The line break that `put` set before the header.
                if ours:
                    kept = re.sub(r"\r?\n\Z", "", kept)
            if not ours or not line.strip() or line.lstrip().startswith("#"):
                kept += line
        return kept if _is(kept, text, {}) else _edited(text, {})


def _entry(text: str) -> dict[str, Any]:
    servers = tomllib.loads(text).get(_TABLE, {})
    entry = servers.get(SERVER, {}) if isinstance(servers, dict) else None
    if not isinstance(entry, dict):
        raise ValueError(f"{_TABLE!r} is not a table of servers")
    return entry


def _rest(text: str) -> str:
    document = tomllib.loads(text)
    others = {name: entry for name, entry in document.pop(_TABLE, {}).items() if name != SERVER}
    return repr((document, others))


def _is(changed: str, text: str, entry: dict[str, Any]) -> bool:
    """Whether `changed` says all that `text` does, but with this entry for our server."""
    try:
        return _entry(changed) == entry and _rest(changed) == _rest(text)
    except ValueError:
        return False


def _edited(text: str, entry: dict[str, Any]) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    servers = document.setdefault(_TABLE, {})
    if entry and SERVER in servers:
        for key in set(servers[SERVER]) - set(entry):
            del servers[SERVER][key]
        servers[SERVER].update({key: value for key, value in entry.items() if servers[SERVER].get(key) != value})
    elif entry:
        servers[SERVER] = entry
    else:
        del servers[SERVER]
    changed = tomlkit.dumps(document)
    if not _is(changed, text, entry):
        raise ValueError(f"{_TABLE!r} is laid out in a way that cannot be edited safely")
    return changed
