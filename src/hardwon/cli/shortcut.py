"""Running the quick commands without Typer, whose parser would take most of their time."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, get_args

from hardwon.cli.parameters import Argument

QUICK_COMMANDS = ("search", "status", "entries", "show", "detail")
_MOST_DIGITS = 9


def run(arguments: list[str]) -> bool:
    """Run a quick command that is given plainly. False for anything else, which Typer reads or explains."""
    if not arguments or arguments[0] not in QUICK_COMMANDS:
        return False
    command = import_module(f"hardwon.cli.commands.{arguments[0]}").command
    values = plain_arguments(command, arguments[1:])
    if values is None:
        return False
    command(**values)
    return True


def plain_arguments(command: Callable[..., None], words: list[str]) -> dict[str, Any] | None:
    """The command's values by name, or None if the words hold anything unusual."""
    parameters = _parameters(command)
    values: dict[str, Any] = {}
    positional = []
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-"):
            positional.append(word)
            continue
        if word not in parameters:
            return None
        name, kind = parameters[word]
        values[name] = True if kind is bool else _value(next(remaining, "-"), kind)
        if values[name] is None:
            return None
    if "" not in parameters:
        return None if positional else values
    name, kind = parameters[""]
    if kind is str and len(positional) == 1:
        return values | {name: positional[0]}
    if kind == list[str] and positional:
        return values | {name: positional}
    return None


def _parameters(command: Callable[..., None]) -> dict[str, tuple[str, object]]:
    """Each parameter's name and type, by its flag. The positional one is under the empty flag."""
    found = {}
    for name, hint in command.__annotations__.items():
        if name == "return":
            continue
        kind, description = get_args(hint)
        flags = [""] if isinstance(description, Argument) else description.flags
        for flag in flags or [f"--{name.replace('_', '-')}"]:
            found[flag] = name, kind
    return found


def _value(word: str, kind: object) -> str | int | None:
    if word.startswith("-"):
        return None
    if kind is not int:
        return word
    if word.isascii() and word.isdigit() and len(word) <= _MOST_DIGITS:
        return int(word)
    return None
