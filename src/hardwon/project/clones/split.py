"""Giving this clone a project of its own."""

from collections.abc import Iterable
from dataclasses import dataclass

from hardwon.checkout.clones.belongings import belongings_of
from hardwon.checkout.clones.clone import Clone, other_clones
from hardwon.checkout.clones.split import split_off
from hardwon.errors import BadInput, Refused
from hardwon.knowledge import lookup
from hardwon.model import Entry
from hardwon.project.install import recovery
from hardwon.project.workspace import Workspace
from hardwon.store import checkouts, entries, projects


@dataclass(frozen=True)
class Split:
    """`moved` entries are now only this clone's, and `copied` ones both projects'. `others` are the clones that stay.

    `project_id` is the new project's, or None in a dry run.
    """

    project_id: str | None
    moved: tuple[Entry, ...]
    copied: tuple[Entry, ...]
    entries_left: int
    sessions: int
    excerpts: int
    pages: int
    others: tuple[str, ...]


def split(ws: Workspace, take: Iterable[str] = (), leave: Iterable[str] = (), *, dry_run: bool = False) -> Split:
    """Move this clone, with what was learnt in it, to a new project. `take` and `leave` name further entries."""
    if ws.checkout is None or ws.checkout.git_dir is None:
        raise Refused("This folder is not a clone, so it has a project of its own already.")
    known = checkouts.of_project(ws.db.store, ws.db.project_id)
    this = Clone.of(ws.checkout, known)
    others = other_clones(this, known)
    if not dry_run:
        recovery.back_up_now(ws)
    with ws.db.read() if dry_run else ws.db.write() as tx:
        taken, left = ({lookup.entry(tx, name).id for name in names} for names in (take, leave))
        if taken & left:
            raise BadInput("An entry cannot be both taken and left.", "Name it once.", field="leave")
        every_entry = entries.where(tx)
        belongings = belongings_of(tx, [this], others, taken, left)
        is_alone = all(one.root in this.roots for one in known)
        if is_alone and len(belongings.given_up.entries) == len(every_entry):
            raise Refused("This clone has a project of its own already: no other clone or entry would stay behind.")
        project_id = None
        if not dry_run:
            project_id = split_off(tx, [this], others, belongings)
            projects.choose_for(tx.conn, str(this.birthmark), project_id)
    part, given_up = belongings.taken, belongings.given_up
    return Split(
        project_id,
        moved=tuple(entry for entry in every_entry if entry.id in given_up.entries),
        copied=tuple(entry for entry in every_entry if entry.id in part.entries - given_up.entries),
        entries_left=len(every_entry) - len(part.entries),
        sessions=len(part.sessions),
        excerpts=len(part.excerpts),
        pages=len(part.slugs),
        others=tuple(str(clone.checkout.main_root) for clone in others),
    )
