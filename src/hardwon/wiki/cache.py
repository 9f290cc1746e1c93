"""Renderings kept in memory for as long as the project's revision and the time allow."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from hardwon.lru import Lru
from hardwon.store.engine.database import Tx

T = TypeVar("T")

# Claims go stale with no write to mark it, after a month at the soonest.
_LIFETIME_SECONDS = 600


class Cache(Generic[T]):
    """For read transactions only: a write has its revision before it has made its changes, and may yet fail."""

    def __init__(self, size: int) -> None:
        self._kept: Lru[Hashable, tuple[Hashable, T]] = Lru(size)

    def get(self, tx: Tx, view: Hashable, depends_on: Hashable, make: Callable[[], T]) -> T:
        """One value is kept for each `view` of a project, such as a checkout."""
        key = (tx.project_id, view)
        stamp = (tx.revision, tx.now.timestamp() // _LIFETIME_SECONDS, depends_on)
        kept = self._kept.get(key)
        if kept and kept[0] == stamp:
            return kept[1]
        value = make()
        self._kept.put(key, (stamp, value))
        return value
