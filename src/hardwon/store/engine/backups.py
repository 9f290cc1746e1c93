"""Copies of a SQLite store."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from hardwon.errors import StoreDamaged, Unavailable

KEPT_BACKUPS = 3
_STAMP = "%Y%m%dT%H%M%S%fZ"


def backups_of(store: Path) -> list[Path]:
    """Newest first."""
    return sorted((store.parent / "backups").glob("*Z.db"), reverse=True)


def stamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):{_STAMP}}"


def taken_at(copy: Path) -> datetime:
    return datetime.strptime(copy.name.removesuffix(".db"), _STAMP).replace(tzinfo=UTC)


def damage_in(store: Path) -> str | None:
    """The first fault that SQLite finds in a file's structure."""
    try:
        with closing(sqlite3.connect(store, timeout=60)) as connection:
            verdict: str = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Unavailable(f"The store {store} cannot be checked: {error}.") from None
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
            for old in [other for other in backups_of(store) if other != backup][keep - 1 :]:
                old.unlink()
    except (OSError, sqlite3.Error) as error:
        raise Unavailable(f"The store cannot be backed up to {folder}: {error}.", "Free some disk space.") from None
    return backup
