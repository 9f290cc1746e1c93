"""Our hooks in an agent's JSON file, in the layouts that agents use."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.agents.hook_calls import Hook
from hardwon.agents.launch import Launch, Shell, is_our_hook
from hardwon.agents.setup import jsonc
from hardwon.agents.setup.additions import SERVER, VERSION, InJson, Part, put_at, take_at
from hardwon.agents.setup.jsonc import Keys

HOOK_SECONDS = 5


@dataclass(frozen=True)
class JsonHooks(InJson):
    """Each event has a list of items, and we add one. The events are in the object that `under` leads to.

    An item is a handler or, if `grouped`, a group with a list of handlers. `second` is one second in the agent's
    unit of time. A new file gets `version`, where the agent wants one.
    """

    agent: str = ""
    hooks: Sequence[Hook] = ()
    shell: Shell = "sh"
    second: int = 1
    named: bool = False
    under: Keys = ("hooks",)
    grouped: bool = True
    version: int | None = None
    part: Part = "hooks"

    def held(self, text: str) -> bool:
        return bool(self._ours(text))

    def put(self, text: str, launch: Launch) -> str:
        if self.version and not self.document(text):
            text = put_at(text, VERSION, self.version)
        missing = {hook.event: self._item(hook, launch) for hook in self.hooks if hook.registered}
        for item, handler in reversed(self._ours(text)):
            event = str(item[-2])
            # Agents remember an approval by the hook's position, so one that is right stays where it is.
            if jsonc.at(self.document(text), item) == missing.get(event):
                del missing[event]
            else:
                text = self._without(text, item, handler, ())
        for event, wanted in missing.items():
            place = len(self.look(text, (*self.under, event), list))
            text = put_at(text, (*self.under, event, place), wanted)
        return text

    def take(self, text: str, keep: Collection[Keys]) -> str:
        ours = self._ours(text)
        for item, handler in reversed(ours):
            text = self._without(text, item, handler, keep)
        if ours and self.version and tuple(self.document(text)) == VERSION and VERSION not in keep:
            return take_at(text, VERSION, keep)
        return text

    def _item(self, hook: Hook, launch: Launch) -> dict[str, Any]:
        handler: dict[str, Any] = {"name": SERVER} if self.named else {}
        command = launch.hook_command(self.agent, self.shell)
        handler |= {"type": "command", "command": command, "timeout": HOOK_SECONDS * self.second}
        item: dict[str, Any] = {"matcher": hook.matcher} if hook.matcher else {}
        return item | ({"hooks": [handler]} if self.grouped else handler)

    def _ours(self, text: str) -> list[tuple[Keys, Keys]]:
        """For each handler of ours, the keys of its item and its own."""
        document, found = self.document(text), []
        for event, items in self.look(text, self.under, dict).items():
            for place in _places(items):
                item = (*self.under, event, place)
                handlers: list[Keys] = [item]
                if self.grouped:
                    handlers = [(*item, "hooks", inner) for inner in _places(jsonc.at(document, (*item, "hooks")))]
                found += [(item, keys) for keys in handlers if is_our_hook(jsonc.at(document, (*keys, "command")))]
        return found

    def _without(self, text: str, item: Keys, handler: Keys, keep: Collection[Keys]) -> str:
        has_neighbours = self.grouped and len(jsonc.at(self.document(text), handler[:-1])) > 1
        return take_at(text, handler if has_neighbours else item, keep)


def _places(value: object) -> range:
    return range(len(value) if isinstance(value, list) else 0)
