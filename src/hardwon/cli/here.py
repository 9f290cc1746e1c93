"""The project that a command was run in."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.cli.output import warn
from hardwon.worker import client

if TYPE_CHECKING:
    from hardwon.project.workspace import Workspace


def here(item_id: str | None = None, *, personal: bool = False) -> "Workspace":
    """The project of the current folder; or the personal rules, if they or one of their ids are asked for."""
    from hardwon.project.current import open_current, take_warnings

    ws = open_current(Path.cwd(), os.environ, item_id, personal)
    for warning in take_warnings(ws):
        warn(warning)
    return ws


def view(name: str, *, personal: bool = False, **options: Any) -> dict[str, Any]:
    """What a quick command shows. A running worker has the library loaded already, so it is asked first."""
    answer = client.view(name, personal, options)
    if answer is None:
        from hardwon.worker import views

        return views.make(name, here(options.get("item_id"), personal=personal), options)
    for warning in answer["warnings"]:
        warn(warning)
    return dict(answer["view"])
