"""Holding each caller to a number of requests a minute. Every copy of the server counts for itself."""

import math
import threading
from datetime import datetime

from hardwon.lru import Lru
from hardwon.web.errors import TooFast

_MOST_CALLERS = 10_000


class RateLimit:
    """A caller may spend a whole minute's allowance at once, and earns it back evenly. 0 means no limit."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._allowances: Lru[str, tuple[float, datetime]] = Lru(_MOST_CALLERS)
        self._lock = threading.Lock()

    def spend(self, caller: str, now: datetime) -> None:
        if not self._per_minute:
            return
        per_second = self._per_minute / 60
        with self._lock:
            left, then = self._allowances.get(caller) or (self._per_minute, now)
            left = min(self._per_minute, left + max(0, (now - then).total_seconds()) * per_second)
            self._allowances.put(caller, (left - 1 if left >= 1 else left, now))
        if left < 1:
            wait = math.ceil((1 - left) / per_second)
            raise TooFast(
                f"The limit is {self._per_minute} requests a minute.", f"Try again in {wait} s.", retry_after=wait
            )
