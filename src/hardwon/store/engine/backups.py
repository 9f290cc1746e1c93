"""Copies of a SQLite store."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from hardwon.errors import StoreDamaged, Unavailable
from hardwon.store.engine.engines import read_only

KEPT_BACKUPS = 3
EMPTY = "it is empty"
_STAMP = "%Y%m%dT%H%M%S%fZ"
_NAME = re.compile(r"[0-9]{8}T[0-9]{12}Z\.db")


def backups_of(store: Path) -> list[Path]:
    """The store's backups, newest first."""
    return copies_in(store.parent / "backups")


def copies_in(folder: Path) -> list[Path]:
    """The backups in a folder, newest first. A file that a person put there is neither used nor deleted."""
    return sorted((file for file in folder.glob("*Z.db") if _NAME.fullmatch(file.name)), reverse=True)


def stamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):{_STAMP}}"


def taken_at(copy: Path) -> datetime:
    return datetime.strptime(copy.name.removesuffix(".db"), _STAMP).replace(tzinfo=UTC)


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damage_in(store: Path) -> str | None:
    """The first fault that SQLite finds in a file's structure, or that it holds nothing at all."""
    try:
        with closing(sqlite3.connect(store, timeout=60)) as connection:
            verdict: str = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
            if connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
                return EMPTY
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise read_only(store) or Unavailable(f"The store {store} cannot be checked: {error}.") from None
        verdict = str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def back_up(store: Path, now: datetime, *, keep: int = KEPT_BACKUPS) -> Path:
    """Copy the store and drop all but the newest `keep` copies. A damaged copy never displaces a sound one."""
    folder = store.parent / "backups"
    partial = folder / "partial"
    try:
        folder.mkdir(exist_ok=True)
        with FileLock(folder / "lock"):
            try:
                partial.unlink(missing_ok=True)
                with closing(sqlite3.connect(store, timeout=60)) as source, closing(sqlite3.connect(partial)) as copy:
                    source.backup(copy)
                    copy.execute("PRAGMA journal_mode=DELETE")
                if fault := damage_in(partial):
                    raise StoreDamaged(f"The store {store} is damaged: {fault}.", "Run `hardwon doctor`.")
                backup = partial.replace(folder / f"{stamp(now)}.db")
            finally:
                for leftover in folder.glob("partial*"):
                    leftover.unlink()
            others = [other for other in backups_of(store) if other != backup]
            # One that is dated after this one was made while the clock was wrong, and must not be kept for ever.
            others.sort(key=lambda other: other.name > backup.name)
            for old in others[keep - 1 :]:
                old.unlink()
    except (OSError, sqlite3.Error) as error:
        if _is_damage(error):
            raise StoreDamaged(f"The store {store} is damaged: {error}.", "Run `hardwon doctor`.") from None
        hint = "Free some disk space, and check that you may write there."
        raise Unavailable(f"The store cannot be backed up to {folder}: {error}.", hint) from None
    return backup
