"""Noticing cheaply, at every use, whether any node file has changed."""

import threading
import time
from dataclasses import dataclass, field, replace

from hardwon.checkout.git.identity import birthmark_of
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.nodes.folder import NODES, list_nodes
from hardwon.checkout.nodes.read import position_of, read_in
from hardwon.checkout.nodes.write import write_pending
from hardwon.checkout.problems import Problem, problem_of
from hardwon.checkout.repository import Checkout
from hardwon.errors import HardwonError
from hardwon.lru import Lru
from hardwon.store import checkouts, nodes
from hardwon.store.engine.database import ProjectStore, Tx

# Adding, removing or renaming a file shows on its folder, but writing into one does not. Up to this many files
# are all looked at every time; of more, some in turn.
ALL_UP_TO = 200
AT_A_TIME = 32
_WAIT_SECONDS = 1
_MOST_WATCHES = 32
# File times come from a coarse clock, so a change just after a look may leave a folder's stamp as it was.
_SETTLED_NANOSECONDS = 20_000_000


@dataclass
class _Watch:
    lock: threading.Lock = field(default_factory=threading.Lock)
    files: list[tuple[str, str]] = field(default_factory=list)
    folders: list[tuple[str, str]] = field(default_factory=list)
    problems: tuple[Problem, ...] = ()
    position: str | None = None
    start: int = 0


_watches: Lru[tuple[str, str], _Watch] = Lru(_MOST_WATCHES)


def _watch(project_id: str, checkout: Checkout) -> _Watch:
    return _watches.get_or_make((project_id, str(checkout.root)), _Watch)


def doubt(project_id: str, checkout: Checkout) -> None:
    """Have the next use look at every file."""
    _watch(project_id, checkout).position = None


def _seems_unchanged(watch: _Watch, checkout: Checkout, thorough: bool) -> bool:
    if watch.position is None or watch.position != position_of(checkout):
        return False
    files = watch.files
    if len(files) > ALL_UP_TO and not thorough:
        watch.start += AT_A_TIME
        if watch.start >= len(files):
            watch.start = 0
        files = files[watch.start : watch.start + AT_A_TIME]
    return all(stamp_of(path) == stamp for path, stamp in (*watch.folders, *files))


def keep_up(
    db: ProjectStore, checkout: Checkout, *, pending: bool = False, thorough: bool = False
) -> tuple[Problem, ...]:
    """Write the node files that are `pending`, read in those that changed, and name what stood in the way of either."""
    # What is written from here must not start another look.
    db = replace(db, node_files=None)
    watch = _watch(db.project_id, checkout)
    if not pending and _seems_unchanged(watch, checkout, thorough):
        return watch.problems
    # A prompt does not wait while another thread reads in a large pull.
    if not watch.lock.acquire(timeout=-1 if thorough else _WAIT_SECONDS):
        return watch.problems
    try:
        failures: list[Problem] = []
        # Reading the files in may free a write that was waiting for one of them.
        steps = (write_pending, _look, write_pending) if pending else (_look, write_pending)
        for step in steps:
            try:
                step(db, checkout)
            except HardwonError as error:
                failures.append(problem_of(error, NODES))
        return (*dict.fromkeys(failures), *watch.problems)
    finally:
        watch.lock.release()


@dataclass(frozen=True)
class WatchedNodes:
    """Keeps a checkout's node files in step with every write to the store."""

    checkout: Checkout

    def read_in(self, db: ProjectStore) -> None:
        keep_up(db, self.checkout)

    def assign(self, tx: Tx) -> bool:
        return nodes.assign_pending_writes(tx, str(self.checkout.root))

    def write_pending(self, db: ProjectStore) -> None:
        doubt(db.project_id, self.checkout)
        if not write_pending(replace(db, node_files=None), self.checkout):
            keep_up(db, self.checkout, thorough=True)


def _look(db: ProjectStore, checkout: Checkout) -> None:
    """List the node files, read in those that changed, and remember their stamps for the next look."""
    watch = _watch(db.project_id, checkout)
    watch.position = None
    position, started = position_of(checkout), time.time_ns()
    for known in checkouts.of_project(db.store, db.project_id):
        if not stamp_of(known.root) and known.birthmark and known.birthmark == birthmark_of(checkout):
            with db.write() as tx:
                checkouts.drop(tx, known.root)
    # Nodes can come and go between two looks, by a checkout and back or with their whole folder.
    also_watched = [f"{checkout.git_dir}/HEAD"]
    if not stamp_of(checkout.root / NODES):
        also_watched.append(str(checkout.root))
    stamped = [(path, stamp_of(path)) for path in also_watched]
    listing = list_nodes(checkout)
    watch.problems = (*listing.problems, *read_in(db, checkout, listing.files))
    watch.files = [(f"{checkout.root}/{path}", stamp) for path, stamp in listing.files.items()]
    watch.folders = stamped + [(f"{checkout.root}/{path}", stamp) for path, stamp in listing.folders.items()]
    changed_at = [int(stamp.partition(":")[0]) for stamp in listing.folders.values() if stamp]
    if not any(abs(started - moment) < _SETTLED_NANOSECONDS for moment in changed_at):
        watch.position = position
