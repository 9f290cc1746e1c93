"""Reading many transcripts: oldest first, and a large backlog ahead of the store, on other cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress

from hardwon.capture.sessions.reader import Start, Stretch, stretches
from hardwon.text.redaction.redactor import Redactor

# With two, storing is the slower half.
_HELPERS = 2
_AHEAD = 16
# Below this, starting the helpers costs more than they save.
_SMALLEST_BACKLOG = 32 * 1024 * 1024
# A helper hands over a whole transcript's harvest at once, so a larger one is streamed here instead.
_LARGEST_SHARE = 128 * 1024 * 1024
# Reading makes millions of short-lived objects and hardly a cycle, so the collector's usual pace is wasted.
_COLLECT_AFTER = 100_000


def readings(
    starts: Sequence[Start], redactor: Redactor, worktrees: Sequence[str], parallel: bool
) -> Generator[Iterable[Stretch], None, None]:
    """Oldest first, so that numbers follow time, and an exchange that was copied stays with its first session."""
    ordered = sorted(((start, *_time_and_share(start)) for start in starts), key=lambda found: found[1])
    shares = deque(start for start, _, share in ordered if share)
    worthwhile = sum(share for *_, share in ordered) > _SMALLEST_BACKLOG and (os.cpu_count() or 1) > 1
    pool = _helpers() if parallel and worthwhile and len(shares) > 1 else None
    ahead: deque[Future[list[Stretch]]] = deque()
    thresholds = gc.get_threshold()
    if pool:
        gc.set_threshold(_COLLECT_AFTER)
    try:
        for start, _, share in ordered:
            read = None
            if pool and share:
                try:
                    while shares and len(ahead) < _AHEAD:
                        ahead.append(pool.submit(_read_whole, shares.popleft(), redactor, worktrees))
                    read = ahead.popleft().result()
                except (BrokenExecutor, OSError):
                    pool.shutdown(cancel_futures=True)
                    pool = None
            yield read or stretches(start, redactor, worktrees)
    finally:
        gc.set_threshold(*thresholds)
        if pool:
            pool.shutdown(cancel_futures=True)


def _time_and_share(start: Start) -> tuple[float, int]:
    """When a transcript was written, and its size if it is one for a helper: a whole file that was never read."""
    try:
        found = start.transcript.path.stat()
    except OSError:
        return 0, 0
    fits = not start.bookmark.ticket and not start.transcript.part and found.st_size <= _LARGEST_SHARE
    return found.st_mtime, found.st_size if fits else 0


def _helpers() -> ProcessPoolExecutor | None:
    """None in a sandbox that allows no semaphores. Forking would copy the store's open connections."""
    with suppress(OSError, NotImplementedError):
        return ProcessPoolExecutor(_HELPERS, multiprocessing.get_context("spawn"), _follow_parent)
    return None


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    gc.set_threshold(_COLLECT_AFTER)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _read_whole(start: Start, redactor: Redactor, worktrees: Sequence[str]) -> list[Stretch]:
    return list(stretches(start, redactor, worktrees))
