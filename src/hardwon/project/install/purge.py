"""Deleting all that one project keeps privately on this machine."""

import os
from contextlib import suppress
from pathlib import Path

from hardwon.checkout.repository import PRIVATE_FOLDERS, Checkout
from hardwon.errors import Unavailable
from hardwon.project.entries.forget import delete_project
from hardwon.project.install.init_git import tracked_under
from hardwon.project.workspace import Workspace


def purge(ws: Workspace) -> list[str]:
    """The project's rows, its team token and its private folders. Never a tracked file, a node or a page.

    Returns the copies of the store that may still hold some of it.
    """
    holders = delete_project(ws)
    if ws.checkout:
        _delete_private_folders(ws.checkout)
    return [holder.name for holder in holders]


def shared_knowledge(ws: Workspace) -> Path | None:
    """The folder of nodes and pages, if it holds any."""
    if ws.checkout and any(path.name not in PRIVATE_FOLDERS for path in ws.checkout.knowledge_base.glob("*")):
        return ws.checkout.knowledge_base
    return None


def _delete_private_folders(checkout: Checkout) -> None:
    base = checkout.private_base
    # A link in a cloned repository can lead anywhere, and we never wrote through one.
    if not base.is_dir() or not base.resolve().is_relative_to(checkout.main_root):
        return
    base = base.resolve()
    tracked = tracked_under(checkout, base)
    for folder in (base / name for name in PRIVATE_FOLDERS if not (base / name).is_symlink()):
        for parent, _, names in os.walk(folder, topdown=False):
            for file in {Path(parent, name) for name in names} - tracked:
                try:
                    file.unlink()
                except OSError as error:
                    raise Unavailable(f"{file}: cannot be deleted ({error.strerror}).", file=str(file)) from None
            with suppress(OSError):
                Path(parent).rmdir()
    with suppress(OSError):
        base.rmdir()
        base.parent.rmdir()
