"""The project that a command was run in."""

from pathlib import Path

from hardwon.cli.output import warn
from hardwon.knowledge.lookup import is_personal_id
from hardwon.project.clones.notices import take_notice
from hardwon.project.install.recovery import restore_advice
from hardwon.project.personal import open_personal
from hardwon.project.workspace import Workspace, open_workspace

_MOST_PROBLEMS = 5


def here(item_id: str | None = None, *, personal: bool = False) -> Workspace:
    """The project of the current folder; or the personal rules, if they or one of their ids are asked for."""
    if personal or is_personal_id(item_id):
        return open_personal()
    ws = open_workspace(Path.cwd())
    for notice in filter(None, (restore_advice(ws.home), take_notice(ws))):
        warn(notice)
    for problem in ws.problems[:_MOST_PROBLEMS]:
        warn(str(problem))
    if len(ws.problems) > _MOST_PROBLEMS:
        warn(f"{len(ws.problems) - _MOST_PROBLEMS} more files cannot be read: `hardwon check` lists them.")
    return ws
