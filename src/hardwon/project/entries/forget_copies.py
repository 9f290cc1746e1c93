"""Reaching the copies of the store that a repair has set aside, one of which `doctor --restore` may bring back."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.project.install.recovery import repair_lock
from hardwon.project.workspace import Workspace
from hardwon.store import delete_text, projects
from hardwon.store.engine import backups, engines
from hardwon.store.engine.database import ProjectStore, Store
from hardwon.store.engine.losses import DAMAGED
from hardwon.store.engine.repair import REPLACED


def _changed(ws: Workspace, path: Path, keys: Sequence[str], change: Callable[[ProjectStore], None]) -> bool:
    """Whether the copy has been changed, or needed no change."""
    try:
        if fault := backups.damage_in(path):
            return fault == backups.EMPTY
        with closing(Store(engines.sqlite_engine(path))) as store:
            # Opening a copy in an older format has just backed it up.
            shutil.rmtree(path.parent / "backups", ignore_errors=True)
            project_id = ws.db.project_id if projects.get(store, ws.db.project_id) else projects.find(store, keys)
            if project_id is None:
                return True
            change(replace(ws.db, store=store, project_id=project_id, node_files=None))
            return delete_text.compact(store)
    except HardwonError:
        return False


def change_copies(ws: Workspace, keys: Sequence[str], change: Callable[[ProjectStore], None]) -> list[Path]:
    """Apply `change` to the project with these keys in each copy. Returns the copies that could not be changed."""
    copies = [path for folder in (DAMAGED, REPLACED) for path in sorted((ws.home / folder).glob("*/*.db"))]
    if not copies or not ws.db.store.is_sqlite:
        return []
    with repair_lock(ws.home):
        return [path for path in copies if not _changed(ws, path, keys, change)]
