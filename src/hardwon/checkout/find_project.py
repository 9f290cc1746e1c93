"""Finding the project that a folder belongs to, and the folder that a project was last used in."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from hardwon.checkout.git import identity
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.repository import Checkout, enclosing_folders, find_checkout
from hardwon.errors import HardwonError
from hardwon.store import checkouts
from hardwon.store.checkouts import Identity, Known
from hardwon.store.engine.database import Store

# For this long, a checkout that was the last one used is taken to be so still.
_SURE_FOR = timedelta(seconds=5)
_confirmed: dict[str, tuple[str, datetime]] = {}


def locate(store: Store, directory: Path, env: Mapping[str, str], now: datetime) -> tuple[Checkout, str, bool]:
    """The checkout, its project's id, and whether node files are pending in it. Git only runs if the clone changed."""
    checkout = find_checkout(directory, env)
    known, pending = checkouts.at(store, str(checkout.root))
    if known is None and checkout.git_dir is None and not checkout.knowledge_base.is_dir():
        folders = [str(folder) for folder in enclosing_folders(checkout.root, env)]
        if in_use := checkouts.roots_in_use(store, folders):
            root = Path(max(in_use, key=len))
            checkout = Checkout(root, root, None, None, env)
            known, pending = checkouts.at(store, str(root))
    if known is None or known.stamp != identity.identity_stamp(checkout):
        known = _register(store, checkout, known, now)
        pending = checkouts.at(store, known.root)[1]
    _note_use(store, known, now)
    return checkout, known.project_id, pending


def _register(store: Store, checkout: Checkout, earlier: Known | None, now: datetime) -> Known:
    stamp, birthmark = identity.identity_stamp(checkout), identity.birthmark_of(checkout)
    remote = identity.remote_of(checkout)
    # Finding the root commit walks the whole history.
    root_commit = earlier.root_commit if earlier and birthmark and earlier.birthmark == birthmark else None
    found = Identity(str(checkout.root), birthmark, remote, root_commit or identity.root_commit_of(checkout), stamp)
    return checkouts.register(store, found, identity.name_of(checkout, remote), now, lambda root: bool(stamp_of(root)))


def _note_use(store: Store, known: Known, now: datetime) -> None:
    """Writes only when the last use was in another checkout, and never waits for another writer to do so."""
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
        with suppress(HardwonError):
            checkout = find_checkout(Path(known.root), env)
            is_same = (
                identity.identity_stamp(checkout) == known.stamp or identity.birthmark_of(checkout) == known.birthmark
            )
            if str(checkout.root) == known.root and is_same:
                return checkout
    return None
