"""What we add to an agent's files. An addition only turns one text into another; it never touches the disk."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from hardwon.agents.hook_calls import Hook
from hardwon.agents.launch import Launch, Shell, is_our_hook, is_our_server
from hardwon.agents.setup import jsonc
from hardwon.agents.setup.jsonc import Keys

SERVER = "hardwon"
HOOK_SECONDS = 5

Part = Literal["hooks", "MCP server", "skills", "ignore rules", "worktree hook"]


class Addition(Protocol):
    """A missing file is the empty text. A text that cannot be parsed raises `ValueError`."""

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
class _InJson:
    """`comments` is whether the agent allows them: a file that it could not read itself is left alone."""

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
            if (value := value.get(key)) is None:
                return kind()
            if not isinstance(value, expected := kind if depth == len(keys) else dict):
                raise ValueError(f"{key!r} is not {'a list' if expected is list else 'an object'}")
        return value


def _put(text: str, keys: Keys, value: object) -> str:
    text = text if text.strip() else "{}\n"
    document = jsonc.loads(text)
    if jsonc.at(document, keys) == value:
        return text
    for depth in range(1, len(keys)):
        if jsonc.at(document, keys[:depth]) is None:
            text = jsonc.put(text, keys[:depth], [] if isinstance(keys[depth], int) else {})
    return jsonc.put(text, keys, value)


def _take(text: str, keys: Keys, keep: Collection[Keys]) -> str:
    text = jsonc.remove(text, keys)
    while (keys := keys[:-1]) and keys not in keep and not jsonc.at(jsonc.loads(text), keys):
        text = jsonc.remove(text, keys)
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
class JsonServer(_InJson):
    """Our MCP server, in the object `table`."""

    table: str = "mcpServers"
    entry: Callable[[Launch], dict[str, Any]] = stdio_server
    part: Part = "MCP server"

    def held(self, text: str) -> bool:
        return SERVER in self.look(text, (self.table,), dict)

    def put(self, text: str, launch: Launch) -> str:
        found = self.look(text, (self.table, SERVER), dict)
        return _put(text, (self.table, SERVER), server_changes(found, self.entry(launch)))

    def take(self, text: str, keep: Collection[Keys]) -> str:
        ours = is_our_server(self.look(text, (self.table, SERVER), dict))
        return _take(text, (self.table, SERVER), keep) if ours else text


@dataclass(frozen=True)
class JsonApproval(_InJson):
    """Our server's name, in the list of those that the agent may start."""

    key: str = ""
    part: Part = "MCP server"

    def held(self, text: str) -> bool:
        return SERVER in self.look(text, (self.key,), list)

    def put(self, text: str, launch: Launch) -> str:
        names = self.look(text, (self.key,), list)
        return text if SERVER in names else _put(text, (self.key, len(names)), SERVER)

    def take(self, text: str, keep: Collection[Keys]) -> str:
        names = self.look(text, (self.key,), list)
        return _take(text, (self.key, names.index(SERVER)), keep) if SERVER in names else text


@dataclass(frozen=True)
class JsonHooks(_InJson):
    """Our hooks, each in a group of its own. `second` is one second in the agent's unit of time."""

    agent: str = ""
    hooks: Sequence[Hook] = ()
    shell: Shell = "sh"
    second: int = 1
    named: bool = False
    part: Part = "hooks"

    def held(self, text: str) -> bool:
        return bool(self._ours(text))

    def put(self, text: str, launch: Launch) -> str:
        wanted = {hook.event: self._group(hook, launch) for hook in self.hooks}
        ours = self._ours(text)
        # Agents remember an approval by the hook's position, so one that is right stays where it is.
        right = {str(keys[1]): keys for keys in ours if jsonc.at(self.document(text), keys[:3]) == wanted.get(keys[1])}
        for keys in reversed(ours):
            if keys not in right.values():
                text = self._without(text, keys, ())
        for event, group in wanted.items():
            if event not in right:
                text = _put(text, ("hooks", event, len(self.look(text, ("hooks", event), list))), group)
        return text

    def take(self, text: str, keep: Collection[Keys]) -> str:
        for keys in reversed(self._ours(text)):
            text = self._without(text, keys, keep)
        return text

    def _group(self, hook: Hook, launch: Launch) -> dict[str, Any]:
        handler = {"name": SERVER} if self.named else {}
        command = launch.hook_command(self.agent, self.shell)
        return ({"matcher": hook.matcher} if hook.matcher else {}) | {
            "hooks": [{**handler, "type": "command", "command": command, "timeout": HOOK_SECONDS * self.second}]
        }

    def _ours(self, text: str) -> list[tuple[str, str, int, str, int]]:
        return [
            ("hooks", event, group_index, "hooks", index)
            for event, groups in self.look(text, ("hooks",), dict).items()
            for group_index, group in enumerate(groups if isinstance(groups, list) else ())
            if isinstance(handlers := jsonc.at(group, ("hooks",)), list)
            for index, handler in enumerate(handlers)
            if is_our_hook(jsonc.at(handler, ("command",)))
        ]

    def _without(self, text: str, handler: Keys, keep: Collection[Keys]) -> str:
        alone = len(jsonc.at(self.document(text), handler[:4])) == 1
        return _take(text, handler[:3] if alone else handler, keep)
