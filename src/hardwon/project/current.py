"""The project that a person's command is about, and what they should be told of it first."""

from collections.abc import Mapping
from pathlib import Path

from hardwon.knowledge.lookup import is_personal_id
from hardwon.project.clones.notices import take_notice
from hardwon.project.install.recovery import restore_advice
from hardwon.project.personal import open_personal
from hardwon.project.workspace import Workspace, open_workspace

_MOST_PROBLEMS = 5


def open_current(
    directory: Path, env: Mapping[str, str], item_id: str | None = None, personal: bool = False
) -> Workspace:
    """The project of this folder; or the personal rules, if they or one of their ids are asked for."""
    if personal or is_personal_id(item_id):
        return open_personal(env)
    return open_workspace(directory, env=env)


def take_warnings(ws: Workspace) -> list[str]:
    """What is wrong with the store or the project's files, and any notice that waits. A notice is given once."""
    if ws.checkout is None:
        return []
    warnings = [notice for notice in (restore_advice(ws.home), take_notice(ws)) if notice]
    warnings += map(str, ws.problems[:_MOST_PROBLEMS])
    if len(ws.problems) > _MOST_PROBLEMS:
        warnings.append(f"{len(ws.problems) - _MOST_PROBLEMS} more files cannot be read: `hardwon check` lists them.")
    return warnings
