"""Giving clones a project of their own: when a person asks, or when their remotes show that they have parted ways."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.checkout.clones.belongings import belongings_of
from hardwon.checkout.clones.clone import Clone, other_clones
from hardwon.checkout.git import identity
from hardwon.checkout.repository import Checkout
from hardwon.store import checkouts, project_state, projects
from hardwon.store.clones import split as split_rows
from hardwon.store.clones.split import Belongings
from hardwon.store.engine.database import ProjectStore, Tx


def split_off(tx: Tx, leaving: Sequence[Clone], staying: Sequence[Clone], belongings: Belongings) -> str:
    """Move the leaving clones and their belongings to a new project. Returns its id."""
    first = leaving[0]
    project_id = projects.create(tx.conn, identity.name_of(first.checkout, first.remote), first.remote, tx.now)
    split_rows.move(tx, replace(tx, project_id=project_id, revision=1), belongings)
    named = [clone for clone in staying if clone.remote]
    if named and projects.remote_of(tx) not in {clone.remote for clone in named}:
        projects.rename(tx.conn, tx.project_id, identity.name_of(named[0].checkout, named[0].remote), named[0].remote)
    return project_id


def part_ways(db: ProjectStore, checkout: Checkout, old_remote: str | None) -> None:
    """Split a project whose clones no longer have the same remote, now that this clone's has changed.

    That is how two projects that were started from one template stay two. The oldest clone's side keeps the project,
    with whatever is not known to be the other side's. A clone that a person has placed is left where it is.
    """
    known = checkouts.of_project(db.store, db.project_id)
    this = Clone.of(checkout, known)
    others = other_clones(this, known)
    with db.write() as tx:
        # Another process may have seen the change first.
        is_news = any(
            one.project_id == tx.project_id and one.root in this.roots and one.remote == old_remote
            for one in checkouts.every(tx)
        )
        if not is_news or _was_placed(tx, this):
            return
        apart = [clone for clone in others if clone.remote != this.remote and not _was_placed(tx, clone)]
        along = [this, *(clone for clone in others if clone.remote == this.remote)]
        if apart:
            is_oldest = min(map(_born_at, along)) <= min(map(_born_at, apart))
            leaving = apart if is_oldest else along
        elif projects.remote_of(tx) not in (None, old_remote, this.remote):
            # The project has the remote of a clone that is not here at the moment.
            leaving = along
        else:
            return
        staying = [clone for clone in (this, *others) if clone not in leaving]
        new_id = split_off(tx, leaving, staying, belongings_of(tx, leaving, staying))
        for project_id, theirs in ((new_id, staying), (tx.project_id, leaving)):
            if theirs:
                project_state.put(replace(tx, project_id=project_id), projects.NOTICE, _parted_from(theirs[0]))


def _was_placed(tx: Tx, clone: Clone) -> bool:
    return clone.birthmark is not None and projects.chosen_for(tx.conn, clone.birthmark) is not None


def _born_at(clone: Clone) -> float:
    return identity.cloned_at(clone.checkout)


def _parted_from(clone: Clone) -> str:
    return (
        f"This clone and {clone.checkout.main_root} now have different remotes, so they are two projects, each with "
        "what was learnt in it. Give both the same remote, or run `hardwon join`, to make them one again."
    )
