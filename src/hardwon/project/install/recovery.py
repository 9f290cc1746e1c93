"""Backups, and getting going again when the store or its index is damaged."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock

from hardwon.errors import HardwonError, StoreDamaged, Unavailable
from hardwon.logbook import log_failure
from hardwon.model import PERSONAL, Clock, utc_now
from hardwon.project.workspace import Workspace, local_store
from hardwon.store import index
from hardwon.store.engine import backups, losses, repair
from hardwon.store.engine.database import STORE_FILE
from hardwon.store.engine.engines import read_only
from hardwon.text.dates import local_minute

BACK_UP_EVERY = timedelta(days=1)


def store_folders(home: Path) -> list[Path]:
    """The folders that have a store: the data folder, and that of the personal rules if there are any."""
    personal = home / PERSONAL
    return [home, personal] if personal.is_dir() else [home]


def back_up_if_due(ws: Workspace) -> Path:
    """Back up each store that has no backup from the last day. Returns the latest backup of the workspace's own."""
    latest = _recent_backup(ws.home / STORE_FILE, ws.db.clock())
    personal = ws.home / PERSONAL / STORE_FILE
    if personal.exists():
        _recent_backup(personal, ws.db.clock())
    return latest


def _recent_backup(path: Path, now: datetime) -> Path:
    for backup in backups.backups_of(path):
        # One that is dated in the future was made while the clock was wrong.
        if abs(now - backups.taken_at(backup)) < BACK_UP_EVERY:
            return backup
    return backups.back_up(path, now)


def back_up_now(ws: Workspace) -> None:
    """Back the store up, before a step that rearranges projects. A server's database is its operator's to back up."""
    if ws.db.store.is_sqlite:
        backups.back_up(ws.home / STORE_FILE, ws.db.clock())


def restore_advice(home: Path) -> str | None:
    """What to do about a damaged store whose knowledge is still missing."""
    for folder in store_folders(home):
        if loss := losses.unrestored(folder):
            return _advice_on(loss, "The store" if folder == home else "The store of your personal rules")
    return None


def _advice_on(loss: losses.Loss, store: str) -> str:
    if loss.backup is None:
        return (
            f"{store} was damaged, and there is no backup from before. What was left of it is in {loss.folder}. "
            "`hardwon sync` reads the sessions and nodes again, and `hardwon doctor --restore` clears this notice."
        )
    return (
        f"{store} was damaged. Run `hardwon doctor --restore` to go back to the backup of "
        f"{local_minute(backups.taken_at(loss.backup))}; what has been written since the damage is kept. "
        f"To do without, delete {loss.folder}."
    )


@contextmanager
def repair_lock(home: Path) -> Iterator[None]:
    """Keep other processes from checking or replacing the store at the same time."""
    if refusal := read_only(home / STORE_FILE):
        raise refusal
    lock = FileLock(home / "repair.lock")
    try:
        lock.acquire()
    except OSError as error:
        raise Unavailable(f"{lock.lock_file}: cannot be written ({error.strerror}).") from None
    try:
        yield
    finally:
        lock.release()


def _index_fault(home: Path, clock: Clock) -> str | None:
    for db in repair.every_project(local_store(home), clock):
        with db.write() as tx:
            if fault := index.damage(tx):
                return fault
    return None


def mend(home: Path, clock: Clock = utc_now) -> str | None:
    """Check each store whole, and mend what is damaged. Returns what was done, or None if all was sound."""
    done = [_mend_in(folder, clock) for folder in store_folders(home)]
    return " ".join(filter(None, done)) or None


def _mend_in(home: Path, clock: Clock) -> str | None:
    store = home / STORE_FILE
    losses.forget_use_if_deleted(store)
    if not store.exists() and not losses.was_in_use(store):
        return None
    with repair_lock(home):
        was_in_use = losses.was_in_use(store)
        fault = backups.damage_in(store)
        if fault == backups.EMPTY and not was_in_use:
            return None
        # Newer versions of SQLite look inside the keyword index too.
        if fault is None or "fts5" in fault.lower():
            with suppress(StoreDamaged):
                fault = fault or _index_fault(home, clock)
                if fault is None:
                    return None
                repair.rebuild_index(local_store(home), clock)
                return f"The search index was damaged ({fault}) and has been rebuilt."
        aside, whole = repair.replace_damaged(home, clock)
    if whole:
        return f"The store's file was damaged. All its knowledge is in a new one, and the old one is kept in {aside}."
    return f"The store was damaged and has been set aside in {aside}. `hardwon doctor` says how to restore it."


def handle_failure(home: Path, doing: str, error: Exception, ws: Workspace | None = None) -> str:
    """Log a failure that nobody is watching, mend the store if that is the cause, and return a summary."""
    summary = log_failure(home, doing, error, ws.db.redactor if ws else None)
    if isinstance(error, StoreDamaged):
        try:
            if done := mend(home):
                return log_failure(home, doing, HardwonError(done))
        except Exception as second:
            log_failure(home, "repair", second)
    return summary
