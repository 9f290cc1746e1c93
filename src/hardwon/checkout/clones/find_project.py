"""Finding the project that a folder belongs to, and the folder that a project was last used in."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hardwon.checkout.clones.clone import still_there
from hardwon.checkout.git import identity
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.repository import Checkout, enclosing_folders, find_checkout
from hardwon.model import SYSTEM
from hardwon.store import checkouts
from hardwon.store.checkouts import Identity, Known
from hardwon.store.clones.register import Newcomer, register
from hardwon.store.engine.database import ProjectStore, Store
from hardwon.text.redaction.redactor import Redactor

# For this long, a checkout that was the last one used is taken to be so still.
_SURE_FOR = timedelta(seconds=5)
_confirmed: dict[str, tuple[str, datetime]] = {}


@dataclass(frozen=True)
class Located:
    """A checkout and its project.

    `has_pending` tells of node files to write. `twin` is a project whose remote and history this one now has too.
    """

    checkout: Checkout
    project_id: str
    has_pending: bool
    twin: str | None = None


def locate(store: Store, directory: Path, env: Mapping[str, str], now: datetime) -> Located:
    """The checkout that holds a folder, and its project. Git only runs if the clone has changed."""
    checkout = find_checkout(directory, env)
    known, pending = checkouts.at(store, str(checkout.root))
    if known is None and checkout.git_dir is None and not checkout.knowledge_base.is_dir():
        folders = [str(folder) for folder in enclosing_folders(checkout.root, env)]
        if in_use := checkouts.roots_in_use(store, folders):
            root = Path(max(in_use, key=len))
            checkout = Checkout(root, root, None, None, env)
            known, pending = checkouts.at(store, str(root))
    twin = None
    if known is None or known.stamp != identity.identity_stamp(checkout):
        known, twin = _register(store, checkout, known, now)
        pending = checkouts.at(store, known.root)[1]
    _note_use(store, known, now)
    return Located(checkout, known.project_id, pending, twin)


def _register(store: Store, checkout: Checkout, at_root: Known | None, now: datetime) -> tuple[Known, str | None]:
    """The working tree's record, and the project's twin if a change of remote has given it one."""
    stamp, birthmark = identity.identity_stamp(checkout), identity.birthmark_of(checkout)
    remote = identity.remote_of(checkout)
    # Finding the root commit walks the whole history.
    root_commit = at_root.root_commit if at_root and birthmark and at_root.birthmark == birthmark else None
    found = Identity(str(checkout.root), birthmark, remote, root_commit or identity.root_commit_of(checkout), stamp)
    earlier = checkouts.of_clone(store, birthmark) if birthmark else None
    has_new_remote = earlier is not None and remote is not None and earlier.remote != remote
    if earlier and has_new_remote:
        from hardwon.checkout.clones.split import part_ways

        part_ways(ProjectStore(store, earlier.project_id, SYSTEM, lambda: now, Redactor()), checkout, earlier.remote)
    newcomer = Newcomer(found, identity.name_of(checkout, remote), _signs_of_arrival(checkout))
    known = register(store, newcomer, now, lambda root: bool(stamp_of(root)))
    return known, checkouts.twin_of(store, known) if has_new_remote else None


def _signs_of_arrival(checkout: Checkout) -> list[datetime]:
    """When the clone was made, and when its folder was last moved or added to."""
    seconds = [identity.cloned_at(checkout)]
    with suppress(OSError):
        seconds.append(checkout.root.stat().st_ctime)
    return [datetime.fromtimestamp(max(0, moment), UTC) for moment in seconds]


def _note_use(store: Store, known: Known, now: datetime) -> None:
    """Record that this checkout was used last. It writes only if another was, and never waits for a writer."""
    root, since = _confirmed.get(known.project_id, ("", now))
    if root == known.root and now - since < _SURE_FOR:
        return
    if checkouts.of_project(store, known.project_id)[0].root != known.root:
        checkouts.touch_if_free(store, known.root, now)
    if len(_confirmed) > 1000:
        _confirmed.clear()
    _confirmed[known.project_id] = (known.root, now)


def last_checkout(store: Store, project_id: str, env: Mapping[str, str], prefer: Path | None = None) -> Checkout | None:
    """The checkout whose root is `prefer`, else the one last used.

    It passes over any that is gone, or whose path another repository has taken.
    """
    for known in sorted(checkouts.of_project(store, project_id), key=lambda known: Path(known.root) != prefer):
        if checkout := still_there(known, env):
            return checkout
    return None
