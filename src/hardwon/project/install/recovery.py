"""Backups, and getting going again when the store or its index is damaged."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from filelock import FileLock

from hardwon.errors import HardwonError, StoreDamaged
from hardwon.logbook import log_failure
from hardwon.model import Clock, utc_now
from hardwon.project.workspace import Workspace, local_store
from hardwon.store import index
from hardwon.store.engine import backups, repair
from hardwon.store.engine.database import STORE_FILE
from hardwon.text.dates import local_minute

BACK_UP_EVERY = timedelta(days=1)


def back_up_if_due(ws: Workspace) -> Path:
    """Returns the latest backup."""
    path, now = ws.home / STORE_FILE, ws.db.clock()
    for latest in backups.backups_of(path)[:1]:
        if now - backups.taken_at(latest) < BACK_UP_EVERY:
            return latest
    return backups.back_up(path, now)


def restore_advice(home: Path) -> str | None:
    """What to do about a damaged store whose knowledge is still missing."""
    if not (lost := repair.unrestored(home)):
        return None
    aside, backup = lost
    if backup is None:
        return (
            f"A damaged store is kept in {aside}, and there is no backup from before. `hardwon sync` reads the "
            "sessions and nodes again, and `hardwon doctor --restore` clears this notice."
        )
    return (
        f"A damaged store is kept in {aside}. Run `hardwon doctor --restore` to go back to the backup of "
        f"{local_minute(backups.taken_at(backup))}; what has been written since the damage is kept."
    )


def _index_fault(home: Path, clock: Clock) -> str | None:
    for db in repair.every_project(local_store(home), clock):
        with db.write() as tx:
            if fault := index.damage(tx):
                return fault
    return None


def mend(home: Path, clock: Clock = utc_now) -> str | None:
    """Check the whole store and mend what is damaged. Returns what was done, or None if all was sound."""
    if not (home / STORE_FILE).exists():
        return None
    with FileLock(home / "repair.lock"):
        fault = backups.damage_in(home / STORE_FILE)
        # Newer versions of SQLite look inside the keyword index too.
        if fault is None or "fts5" in fault.lower():
            with suppress(StoreDamaged):
                if not (fault := fault or _index_fault(home, clock)):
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
