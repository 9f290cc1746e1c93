"""Giving a working tree its project, when it is first seen and whenever its remote or history may have changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, func, or_, select, update

from hardwon.model import SYSTEM
from hardwon.store import checkouts as checkout_rows
from hardwon.store import projects as project_rows
from hardwon.store.checkouts import Identity, Known
from hardwon.store.clones import folder_history
from hardwon.store.engine.database import Store, Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.nodes import checkouts, owed_nodes
from hardwon.store.tables.projects import project_keys, projects
from hardwon.store.tables.transcripts import sessions
from hardwon.text.redaction.redactor import Redactor


@dataclass(frozen=True)
class Newcomer:
    """A working tree, the name for a new project, and the times at which the tree may have come to its path."""

    identity: Identity
    name: str
    signs_of_arrival: Sequence[datetime]


def register(store: Store, newcomer: Newcomer, now: datetime, is_there: Callable[[str], bool]) -> Known:
    """Record a working tree under its project, which is made if need be. `is_there` tells whether a folder exists."""
    found = newcomer.identity
    with store.writing() as connection:
        near = or_(checkouts.c.root == found.root, checkouts.c.birthmark == (found.birthmark or ""))
        seen = checkout_rows.where(connection, near)
        same = sorted((known for known in seen if _same_repository(known, found)), key=lambda k: k.root != found.root)
        earlier = same[0] if same else None
        project_id = _project_for(connection, found, earlier)
        project_id = project_id or project_rows.create(connection, newcomer.name, None, now)
        tx = Tx(connection, project_id, 0, now, SYSTEM, Redactor())
        stays = earlier if earlier and earlier.project_id == project_id else None
        if not (stays and stays.root == found.root):
            _take_the_path(tx, newcomer, [known for known in seen if known.root == found.root and known not in same])
        if stays and not is_there(stays.root):
            folder_history.note_left(tx, stays.root, _last_seen(connection, stays))
            connection.execute(update(checkouts).filter_by(root=stays.root).values(root=found.root))
            connection.execute(update(owed_nodes).filter_by(root=stays.root).values(root=found.root))
        _note_names(connection, project_id, newcomer, stays)
        known = Known(**vars(found), project_id=project_id, used_at=now)
        upsert(connection, checkouts, [vars(known)])
        if stays and found.birthmark:
            # Its other worktrees have the same remote, although they are yet to notice.
            connection.execute(update(checkouts).filter_by(birthmark=found.birthmark).values(remote=found.remote))
    return known


def _same_repository(known: Known, found: Identity) -> bool:
    """Whether a working tree seen before is this clone, or another of its worktrees."""
    if known.birthmark is not None and known.birthmark == found.birthmark:
        return True
    # A folder that has just been put under git, or whose repository was empty.
    return known.root == found.root and known.remote is None and known.root_commit is None


def _project_for(connection: Connection, found: Identity, earlier: Known | None) -> str | None:
    """The project that a working tree belongs to, or None if it needs a new one."""
    chosen = project_rows.chosen_for(connection, found.birthmark) if found.birthmark else None
    if chosen:
        return chosen
    by_remote = project_rows.with_remote(connection, found.remote) if found.remote else None
    if earlier:
        has_new_remote = by_remote is not None and earlier.remote != found.remote
        if not has_new_remote or checkout_rows.holds_knowledge(connection, earlier.project_id):
            return earlier.project_id
        # A clone that has learnt nothing yet loses nothing by going over to the project that its new remote names.
        # Where that one has its history too, the two projects are joined whole, once this is done.
        theirs = checkout_rows.where(connection, checkouts.c.project_id == by_remote)
        is_twin = found.root_commit is not None and any(one.root_commit == found.root_commit for one in theirs)
        return earlier.project_id if is_twin else by_remote
    if by_remote or not found.root_commit:
        return by_remote
    by_root: str | None = connection.scalar(
        select(project_keys.c.project_id).filter_by(key=f"root:{found.root_commit}")
    )
    is_fork = found.remote and connection.scalar(select(projects.c.git_remote).filter_by(id=by_root))
    return None if is_fork else by_root


def _take_the_path(tx: Tx, newcomer: Newcomer, displaced: Sequence[Known]) -> None:
    """Put out the repository that was at this path, and note from when its sessions there are no longer its own."""
    root = newcomer.identity.root
    for known in displaced:
        if known.project_id != tx.project_id:
            theirs = Tx(tx.conn, known.project_id, 0, tx.now, tx.author, tx.redactor)
            folder_history.note_left(theirs, root, _last_seen(tx.conn, known))
    tx.conn.execute(delete(checkouts).filter_by(root=root))
    if last_seen := folder_history.last_seen_by_others(tx, root):
        since = min((sign for sign in newcomer.signs_of_arrival if sign > last_seen), default=tx.now)
        folder_history.note_taken_over(tx, root, since)


def _last_seen(connection: Connection, known: Known) -> datetime:
    """When a working tree was last known to be its project's.

    Its `used_at` moves only when another was used in between, so the project's sessions count too.
    """
    active = connection.scalar(select(func.max(sessions.c.last_active_at)).filter_by(project_id=known.project_id))
    return max(known.used_at, active or known.used_at)


def _note_names(connection: Connection, project_id: str, newcomer: Newcomer, earlier: Known | None) -> None:
    """Let the project be found by the tree's root commit and remote. If the project's remote was renamed, so is it."""
    found = newcomer.identity
    if found.root_commit:
        project_rows.add_keys(connection, project_id, [f"root:{found.root_commit}"])
    if not found.remote:
        return
    if project_rows.with_remote(connection, found.remote) is None:
        upsert(connection, project_keys, [{"key": f"remote:{found.remote}", "project_id": project_id}])
    remote = connection.scalar(select(projects.c.git_remote).filter_by(id=project_id))
    if remote is None or (earlier and remote != found.remote and earlier.remote in (None, remote)):
        project_rows.rename(connection, project_id, newcomer.name, found.remote)
