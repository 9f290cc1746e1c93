"""Background work that gives way to prompts."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from hardwon.worker import memory

# However many requests come, background work gets a step in this often.
_LONGEST_PAUSE_SECONDS = 1.0


class RightOfWay:
    """Python runs one thread at a time, so background work pauses between its steps while a request is served."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._requests = 0

    @contextmanager
    def taken(self) -> Iterator[None]:
        with self._changed:
            self._requests += 1
        try:
            yield
        finally:
            with self._changed:
                self._requests -= 1
                self._changed.notify_all()

    def give_way(self, *progress: object) -> None:
        """Also serves as the `Progress` of a background job."""
        with self._changed:
            self._changed.wait_for(lambda: not self._requests, _LONGEST_PAUSE_SECONDS)


class Lane:
    """One thread that runs jobs as they fall due. A job replaces a waiting one of the same key."""

    def __init__(self, name: str) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Hashable, tuple[float, Callable[[], None]]] = {}
        self._running = False
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def add(self, key: Hashable, job: Callable[[], None], delay: float = 0) -> None:
        with self._changed:
            due = time.monotonic() + delay
            self._waiting[key] = (min(due, self._waiting.get(key, (due,))[0]), job)
            self._changed.notify_all()

    @property
    def busy(self) -> bool:
        with self._changed:
            return self._running or bool(self._waiting)

    def _next(self) -> Callable[[], None]:
        with self._changed:
            self._running = False
            while True:
                key = min(self._waiting, key=lambda key: self._waiting[key][0], default=None)
                wait = None if key is None else self._waiting[key][0] - time.monotonic()
                if wait is not None and wait <= 0:
                    self._running = True
                    return self._waiting.pop(key)[1]
                self._changed.wait(wait)

    def _run(self) -> None:
        while True:
            self._next()()
            if not self._waiting:
                memory.give_back()
