"""What we add to an agent's files. An addition only turns one text into another; it never touches the disk."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from hardwon.agents.launch import Launch, is_our_server
from hardwon.agents.setup import jsonc
from hardwon.agents.setup.jsonc import Keys

SERVER = "hardwon"
# The version of a file's format, which some agents want beside the hooks.
VERSION: Keys = ("version",)

Part = Literal["hooks", "MCP server", "skills", "ignore rules", "worktree hook"]


class Addition(Protocol):
    """Something that we add to one file. A missing file is the empty text, and one not parsed raises `ValueError`."""

    @property
    def path(self) -> Path: ...

    @property
    def part(self) -> Part: ...

    @property
    def personal(self) -> bool:
        """Whether the agent means this file for one person, so that it is not committed."""

    def held(self, text: str) -> bool:
        """Whether the text has it, up to date or not."""

    def put(self, text: str, launch: Launch) -> str: ...

    def take(self, text: str, keep: Collection[Keys]) -> str:
        """The text without it, and without the containers that this leaves empty, except those in `keep`."""


@dataclass(frozen=True)
class InJson:
    """An addition to a JSON file.

    `comments` says if the agent allows them: a file that it cannot read is left alone.
    """

    path: Path
    personal: bool = False
    comments: bool = False

    def document(self, text: str) -> dict[str, Any]:
        value = jsonc.loads(text) if text.strip() else {}
        if text.strip() and not self.comments:
            json.loads(text)
        if not isinstance(value, dict):
            raise ValueError("it does not hold a JSON object")
        return value

    def look(self, text: str, keys: Keys, kind: type) -> Any:
        """The container at `keys`, or an empty one."""
        value: Any = self.document(text)
        for depth, key in enumerate(keys, 1):
            value = value.get(key)
            if value is None:
                return kind()
            expected = kind if depth == len(keys) else dict
            if not isinstance(value, expected):
                raise ValueError(f"{key!r} is not {'a list' if expected is list else 'an object'}")
        return value


def put_at(text: str, keys: Keys, value: object) -> str:
    """Set a value, making the containers on its way."""
    text = text if text.strip() else "{}\n"
    document = jsonc.loads(text)
    if jsonc.at(document, keys) == value:
        return text
    for depth in range(1, len(keys)):
        if jsonc.at(document, keys[:depth]) is None:
            text = jsonc.put(text, keys[:depth], [] if isinstance(keys[depth], int) else {})
    return jsonc.put(text, keys, value)


def take_at(text: str, keys: Keys, keep: Collection[Keys]) -> str:
    """Remove a value, and the containers that this leaves empty, except those in `keep`."""
    text = jsonc.remove(text, keys)
    container = keys[:-1]
    while container and container not in keep and not jsonc.at(jsonc.loads(text), container):
        text = jsonc.remove(text, container)
        container = container[:-1]
    return text


def stdio_server(launch: Launch, **more: object) -> dict[str, Any]:
    """The entry that most agents take."""
    entry = {**more, "command": launch.server[0], "args": launch.server[1:]}
    return entry | {"env": dict(launch.env)} if launch.env else entry


def server_changes(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The entry brought up to date. What the person added to it stays, and so does an entry that is all theirs."""
    if found and not is_our_server(found):
        return dict(found)
    entry = {**wanted, **found} | {key: wanted[key] for key in ("command", "args") if key in wanted}
    for key in ("env", "environment"):
        if isinstance(found.get(key), Mapping):
            entry[key] = {name: value for name, value in found[key].items() if name != "HARDWON_HOME"}
            entry[key] |= wanted.get(key, {})
            if not entry[key]:
                del entry[key]
    return entry


@dataclass(frozen=True)
class JsonServer(InJson):
    """Our MCP server, in the object `table`."""

    table: str = "mcpServers"
    entry: Callable[[Launch], dict[str, Any]] = stdio_server
    part: Part = "MCP server"

    def held(self, text: str) -> bool:
        return SERVER in self.look(text, (self.table,), dict)

    def put(self, text: str, launch: Launch) -> str:
        found = self.look(text, (self.table, SERVER), dict)
        return put_at(text, (self.table, SERVER), server_changes(found, self.entry(launch)))

    def take(self, text: str, keep: Collection[Keys]) -> str:
        ours = is_our_server(self.look(text, (self.table, SERVER), dict))
        return take_at(text, (self.table, SERVER), keep) if ours else text


@dataclass(frozen=True)
class JsonApproval(InJson):
    """Our server's name, in the list of those that the agent may start."""

    key: str = ""
    part: Part = "MCP server"

    def held(self, text: str) -> bool:
        return SERVER in self.look(text, (self.key,), list)

    def put(self, text: str, launch: Launch) -> str:
        names = self.look(text, (self.key,), list)
        return text if SERVER in names else put_at(text, (self.key, len(names)), SERVER)

    def take(self, text: str, keep: Collection[Keys]) -> str:
        names = self.look(text, (self.key,), list)
        return take_at(text, (self.key, names.index(SERVER)), keep) if SERVER in names else text
