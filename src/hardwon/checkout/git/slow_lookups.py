"""Answers that take git a while, which a prompt cannot wait for but the next one should have."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from hardwon.errors import Unavailable
from hardwon.lru import Lru

T = TypeVar("T")

_MOST_AT_ONCE = threading.BoundedSemaphore(8)


class Lookups(Generic[T]):
    """The latest `size` answers, by key. A key must name everything that its answer depends on."""

    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        self._answers: Lru[Hashable, Future[T | None]] = Lru(size)

    def get(self, key: Hashable, find: Callable[[], T], patience: float | None = None) -> T | None:
        """The answer for `key`, which `find` works out if it is not known.

        Returns None if git fails, or takes longer than `patience` seconds. In that case it goes on in the background.
        """
        with self._lock:
            is_new = key not in self._answers
            if is_new and patience is not None and not _MOST_AT_ONCE.acquire(blocking=False):
                return None
            answer = self._answers.get_or_make(key, Future)
        if is_new and patience is None:
            self._find(key, find, answer)
        elif is_new:
            answer.add_done_callback(lambda _: _MOST_AT_ONCE.release())
            threading.Thread(target=self._find, args=(key, find, answer), daemon=True).start()
        if not answer.done():
            wait([answer], patience)
        return answer.result() if answer.done() else None

    def has(self, key: Hashable) -> bool:
        """Whether the answer is here or on its way."""
        return key in self._answers

    def _find(self, key: Hashable, find: Callable[[], T], answer: "Future[T | None]") -> None:
        try:
            answer.set_result(find())
        except BaseException as error:
            with self._lock:
                self._answers.remove(key)
            if isinstance(error, Unavailable):
                answer.set_result(None)
            else:
                answer.set_exception(error)
