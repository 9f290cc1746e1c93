"""Describing a command's parameters without loading Typer, which takes longer than a quick command's whole run."""

from collections.abc import Callable
from typing import Annotated, get_args, get_origin


class Option:
    """Stands for `typer.Option`. With no `flags`, the option is named after its parameter."""

    def __init__(self, *flags: str, help: str) -> None:
        self.flags, self.help = flags, help


class Argument:
    """Stands for `typer.Argument`."""

    def __init__(self, metavar: str, help: str) -> None:
        self.metavar, self.help = metavar, help


def for_typer(command: Callable[..., None]) -> Callable[..., None]:
    """The same command, with Typer's descriptions in place of ours."""
    from functools import wraps

    @wraps(command)
    def described(**values: object) -> None:
        command(**values)

    described.__annotations__ = {name: _translated(hint) for name, hint in command.__annotations__.items()}
    return described


def _translated(hint: object) -> object:
    import typer

    if get_origin(hint) is not Annotated:
        return hint
    kind, description = get_args(hint)[:2]
    if isinstance(description, Option):
        return Annotated[kind, typer.Option(*description.flags, help=description.help)]
    if isinstance(description, Argument):
        return Annotated[kind, typer.Argument(metavar=description.metavar, help=description.help)]
    return hint
