"""Where a pipeline runs, and the lock that it holds there."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from hardwon.checkout.repository import Checkout, private_folder
from hardwon.errors import Refused
from hardwon.settings import Settings
from hardwon.store.engine.database import ProjectStore


@dataclass(frozen=True)
class Site:
    home: Path
    db: ProjectStore
    checkout: Checkout
    settings: Settings
    env: Mapping[str, str]

    def private(self, folder: str) -> Path:
        """`_sessions`, `_logs` or `.state`, made if need be, and ignored by git."""
        return private_folder(self.checkout, folder)


class Busy(Refused):
    """Another pipeline holds the lock."""


@contextmanager
def pipeline_lock(site: Site, patience: float = 30) -> Iterator[None]:
    """One pipeline at a time for the whole data folder. The system frees the lock of a process that dies."""
    lock = FileLock(site.home / "pipeline.lock")
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise Busy("Another model pipeline is running.", "Try again when it has finished.") from None
    try:
        yield
    finally:
        lock.release()
