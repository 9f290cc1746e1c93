"""A person's command that brings the team's pages, context and claims into this checkout's files."""

from dataclasses import dataclass

from hardwon.errors import BadInput, Forbidden, HardwonError
from hardwon.project.team import login
from hardwon.project.workspace import Workspace, reopened
from hardwon.team.tree_update import FileUpdate, TreeUpdate


@dataclass(frozen=True)
class Pulled:
    """`warning` is why the exchange before it failed. The files then got what had been received earlier."""

    files: tuple[FileUpdate, ...]
    warning: str | None = None


def pull(ws: Workspace, *, dry_run: bool = False) -> Pulled:
    """Exchange with the server, and then write what the team has. No uncommitted words are overwritten."""
    if ws.checkout is None or login.status(ws) is None:
        raise BadInput("This project is not logged in to a team server.", "Run `hardwon login` in its checkout.")
    warning = None
    try:
        login.exchange(ws)
    except Forbidden:
        # A reader cannot send, but has received.
        pass
    except HardwonError as error:
        warning = error.message
    checkout, ws = ws.checkout, reopened(ws)
    with ws.db.write() as tx:
        files = TreeUpdate(tx, checkout, dry_run).run()
    return Pulled(tuple(files), warning)
