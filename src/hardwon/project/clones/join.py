"""Making this project part of another."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon.checkout.repository import find_checkout
from hardwon.errors import NotFound, Refused, Unavailable
from hardwon.project.entries import import_export
from hardwon.project.install import recovery
from hardwon.project.workspace import Workspace, open_project
from hardwon.store import checkouts, entry_lists, project_state, projects
from hardwon.store.clones import join as join_rows
from hardwon.store.projects import ProjectRecord
from hardwon.team import logins

_MOST_ATTEMPTS = 5
_MOST_NAMED = 10


@dataclass(frozen=True)
class Joined:
    """`entries` counts this project's. `team_server` is the other's, to which its compiled claims will then go."""

    project_id: str
    name: str
    entries: int
    team_server: str | None
    notices: tuple[str, ...] = ()


def join(ws: Workspace, other: str, *, dry_run: bool = False) -> Joined:
    """Move this project's knowledge and clones into the one that `other` names: by a folder, its id, remote or name."""
    target = _named(ws, other)
    if target.id == ws.db.project_id:
        raise Refused(f"{other} belongs to this project already.")
    if logins.load(ws.home, ws.db.project_id):
        raise Refused("This project is logged in to a team server.", "Run `hardwon logout`, or join from the other.")
    login = logins.load(ws.home, target.id)
    with ws.db.read() as tx:
        joined = Joined(
            target.id, target.name, entry_lists.count(tx, entry_lists.Filter()), login.url if login else None
        )
    if dry_run:
        return joined
    return replace(joined, notices=_move_into(ws, target.id, by_hand=True))


def rejoin(ws: Workspace, target_id: str) -> None:
    """Join the project whose remote and history this one now has too. One with a team of its own is left apart."""
    if not logins.load(ws.home, ws.db.project_id):
        _move_into(ws, target_id, by_hand=False)


def _named(ws: Workspace, name: str) -> ProjectRecord:
    every = projects.every(ws.db.store)
    folder = Path(name).expanduser()
    if folder.is_dir():
        known, _ = checkouts.at(ws.db.store, str(find_checkout(folder, ws.env).root))
        matches = [project for project in every if known and project.id == known.project_id]
    else:
        matches = [project for project in every if name in (project.id, project.git_remote, project.name)]
        matches = [project for project in matches if project.id != ws.db.project_id] or matches
    if len(matches) == 1:
        return matches[0]
    choices = [project for project in matches or every if project.id != ws.db.project_id][:_MOST_NAMED]
    listed = ", ".join(f"{project.id} ({project.git_remote or project.name})" for project in choices)
    cause = "names several projects" if matches else "names no project that hardwon has been used in"
    raise NotFound(
        f"{name} {cause}.", f"Name a folder of one, or one of: {listed}." if listed else "There is no other."
    )


def _move_into(ws: Workspace, target_id: str, by_hand: bool) -> tuple[str, ...]:
    """An import does the merging, since it recognises what both have and keeps both texts of a page.

    It can be repeated, so a join that is cut short, or that another writer overtakes, is simply done again.
    """
    db = ws.db
    recovery.back_up_now(ws)
    # With no checkout, so that no file is written. The entries still count as made in this clone.
    target = open_project(db.store, target_id, author=db.author, env=ws.env, clock=db.clock)
    target = replace(target, checkout=None, db=replace(target.db, node_files=None, clone=db.clone))
    source = replace(ws, checkout=None, db=replace(db, node_files=None))
    birthmarks = {known.birthmark for known in checkouts.of_project(db.store, db.project_id) if known.birthmark}
    notices: list[str] = []
    for _ in range(_MOST_ATTEMPTS):
        with source.db.read() as tx:
            exported = tx.revision
        with tempfile.TemporaryDirectory() as folder:
            import_export.export_file(source, Path(folder, "project.jsonl"))
            notices += import_export.import_file(target, Path(folder, "project.jsonl")).notices
        with target.db.write() as tx:
            if projects.revision_of(tx.conn, db.project_id) != exported:
                continue
            join_rows.absorb(tx, db.project_id)
            project_state.remove(tx, projects.NOTICE)
            for birthmark in birthmarks if by_hand else ():
                projects.choose_for(tx.conn, birthmark, target_id)
        return tuple(dict.fromkeys(notices))
    raise Unavailable("The project kept changing while it was being joined.", "Run `hardwon stop`, and join it again.")
