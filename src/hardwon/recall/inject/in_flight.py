"""What has just been handed to a session but is not yet on record. Agents run tools, and so our hooks, in parallel."""

import threading
from collections.abc import Set
from datetime import datetime, timedelta

# A reply that has not been recorded by then never arrived, and its items are eligible again.
_LASTS = timedelta(seconds=2)

Context = tuple[str, str, str]

_lock = threading.Lock()
_labels: dict[tuple[Context, str], datetime] = {}


def labels(context: Context, now: datetime) -> set[str]:
    with _lock:
        for key in [key for key, then in _labels.items() if abs(now - then) > _LASTS]:
            del _labels[key]
        return {label for where, label in _labels if where == context}


def claim(context: Context, wanted: Set[str], now: datetime) -> set[str]:
    """Those that no other firing has taken meanwhile."""
    with _lock:
        free = {label for label in wanted if (context, label) not in _labels}
        _labels.update({(context, label): now for label in free})
    return free


def release(context: Context) -> None:
    with _lock:
        for key in [key for key in _labels if key[0] == context]:
            del _labels[key]
