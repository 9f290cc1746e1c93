"""Renderings kept in memory for as long as the project's revision and the time allow."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from hardwon.store.engine.database import Tx

T = TypeVar("T")

# Claims go stale with no write to mark it, after a month at the soonest.
_LIFETIME_SECONDS = 600


class Cache(Generic[T]):
    """For read transactions only: a write has its revision before it has made its changes, and may yet fail."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._kept: OrderedDict[Hashable, tuple[Hashable, T]] = OrderedDict()

    def get(self, tx: Tx, view: Hashable, depends_on: Hashable, make: Callable[[], T]) -> T:
        """One value is kept for each `view` of a project, such as a checkout."""
        key = (tx.project_id, view)
        stamp = (tx.revision, tx.now.timestamp() // _LIFETIME_SECONDS, depends_on)
        with self._lock:
            if (kept := self._kept.get(key)) and kept[0] == stamp:
                self._kept.move_to_end(key)
                return kept[1]
        value = make()
        with self._lock:
            self._kept[key] = (stamp, value)
            if len(self._kept) > self._size:
                self._kept.popitem(last=False)
        return value
