"""Keeping note that a SQLite store has lost its knowledge, until a backup has been restored."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hardwon.store.engine import backups

DAMAGED = "damaged"

# Lies beside a damaged store until its backup has been restored.
_NOT_RESTORED = "not-restored"
# Lies beside a store once it has its tables, so that a file which is later found empty is not taken for a new one.
_IN_USE = "in-use"


@dataclass(frozen=True)
class Loss:
    """A store that lost its knowledge. `folder` keeps what was left, and `backup` is the last sound one from before."""

    folder: Path
    backup: Path | None


def note_in_use(store: Path) -> None:
    marker = store.with_name(_IN_USE)
    if not marker.exists():
        with suppress(OSError):
            marker.touch()


def forget_use_if_deleted(store: Path) -> None:
    """Drop the note that a store was in use if it was deleted, so that it begins afresh unless it has backups."""
    if not store.exists():
        with suppress(OSError):
            store.with_name(_IN_USE).unlink()


def was_in_use(store: Path) -> bool:
    return store.with_name(_IN_USE).exists() or bool(backups.backups_of(store))


def record(store: Path, folder: Path) -> None:
    """Note the loss in `folder`, and keep a backup there, out of reach of the daily rotation."""
    folder.mkdir(parents=True, exist_ok=True)
    for backup in backups.backups_of(store):
        if backups.damage_in(backup) is None:
            link_or_copy(backup, folder / backup.name)
            break
    (folder / _NOT_RESTORED).touch()


def unrestored(home: Path) -> Loss | None:
    """The latest loss that is still to be made good. After that one, any earlier one has its turn."""
    markers = sorted((home / DAMAGED).glob(f"*/{_NOT_RESTORED}"))
    if not markers:
        return None
    folder = markers[-1].parent
    return Loss(folder, next(iter(backups.copies_in(folder)), None))


def settle(loss: Loss) -> None:
    (loss.folder / _NOT_RESTORED).unlink(missing_ok=True)


def link_or_copy(source: Path, target: Path) -> None:
    """Give a file a second name. Some file systems, such as exFAT and containers' shared folders, have no links."""
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)
