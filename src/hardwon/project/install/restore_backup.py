"""Going back to a backup without losing what has been written since."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import NotFound, StoreDamaged
from hardwon.model import SYSTEM, Clock, utc_now
from hardwon.project.entries import import_export
from hardwon.project.entries.forget import forget_in_copy
from hardwon.project.install import recovery
from hardwon.project.workspace import Workspace, local_store
from hardwon.settings import Settings
from hardwon.store import projects, tombstones
from hardwon.store.engine import backups, carry_over, losses, repair
from hardwon.store.engine.database import ProjectStore, Store
from hardwon.text.redaction.redactor import Redactor


@dataclass(frozen=True)
class Restored:
    """`displaced` is the folder that keeps the store which was in use until now."""

    backup: Path
    displaced: Path


def _bare(home: Path, store: Store, project_id: str, clock: Clock) -> Workspace:
    """A workspace with no checkout, so that no file in a repository is read or written."""
    return Workspace(home, ProjectStore(store, project_id, SYSTEM, clock, Redactor()), None, Settings(), {})


def _carry_over(home: Path, interim: Store, restored: Store, clock: Clock) -> None:
    with tempfile.TemporaryDirectory(dir=home) as folder:
        for project in projects.every(interim):
            target = carry_over.carry_project(interim, restored, project)
            since, before = _bare(home, interim, project.id, clock), _bare(home, restored, target, clock)
            # `forget` has done this to the backup already, unless it could not write there.
            with since.db.read() as tx:
                forget_in_copy(before.db, tombstones.every(tx))
            import_export.export_file(since, Path(folder, "since.jsonl"))
            import_export.import_file(before, Path(folder, "since.jsonl"))


def restore(home: Path, clock: Clock = utc_now) -> Restored:
    """After a damaged store was set aside: go back to the backup from before, and add what was written since.

    If the personal rules were lost as well as the projects, their turn comes at the next call.
    """
    recovery.mend(home, clock)
    waiting = [folder for folder in recovery.store_folders(home) if losses.unrestored(folder)]
    return _restore_in(waiting[0] if waiting else home, clock)


def _restore_in(home: Path, clock: Clock) -> Restored:
    with recovery.repair_lock(home):
        loss = losses.unrestored(home)
        if loss is None:
            raise NotFound("No damaged store is waiting to be restored.", "`hardwon doctor` checks the one in use.")
        if loss.backup is None:
            losses.settle(loss)
            raise NotFound(f"There is no backup from before the damage. What was left stays in {loss.folder}.")
        if fault := backups.damage_in(loss.backup):
            raise StoreDamaged(
                f"The backup {loss.backup} is damaged too: {fault}.", f"Older ones are in {home / 'backups'}."
            )
        displaced = home / repair.REPLACED / backups.stamp(clock())
        interim = local_store(home)
        # The store in use stays in place until the other one is complete.
        with repair.restoring(home, loss.backup, displaced) as restored:
            _carry_over(home, interim, restored, clock)
            interim.close()
        losses.settle(loss)
    return Restored(loss.backup, displaced)
