"""The worker's life: listen, answer, and leave when idle, outdated or told to."""

import gc
import marshal
import os
import re
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon import hook_client
from hardwon.worker.listener import Listener, identity, listening

if TYPE_CHECKING:
    from hardwon.worker.requests import Requests

IDLE_SECONDS = 30 * 60
_LOOK_AROUND_SECONDS = 5.0
_FINISH_SECONDS = 2.0


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _receive(connection: socket.socket) -> Mapping[str, Any] | None:
    try:
        connection.settimeout(5)
        with connection.makefile("rb") as stream:
            request = marshal.loads(stream.read(hook_client.MAX_REQUEST_BYTES))
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return request if isinstance(request, dict) else None


class Server:
    def __init__(self, home: Path, listener: Listener, requests: "Requests", idle_seconds: float) -> None:
        self.home, self.listener, self.requests, self.idle_seconds = home, listener, requests, idle_seconds
        self.last_request = time.monotonic()
        self.leaving = threading.Event()
        self.installed = identity(hook_client.__file__)
        self.bound = identity(listener.place)

    def leave(self) -> None:
        self.leaving.set()
        self.listener.wake()

    def _outdated(self, request: Mapping[str, Any]) -> bool:
        newer = _release(str(request.get("version"))) > _release(hook_client.VERSION)
        return newer or identity(hook_client.__file__) != self.installed

    def _needless(self) -> bool:
        idle = time.monotonic() - self.last_request > self.idle_seconds and not self.requests.chores.busy
        return idle or identity(self.listener.place) != self.bound or not self.home.exists()

    def _answer(self, connection: socket.socket) -> None:
        if not self.listener.admits(connection):
            connection.close()
            return
        self.last_request = time.monotonic()
        afterwards: Callable[[bool], None] | None = None
        delivered = False
        with connection, self.requests.right_of_way.taken(), suppress(OSError):
            if (request := _receive(connection)) is None:
                return
            if self._outdated(request):
                self.leave()
                connection.sendall(hook_client.LEAVING)
                return
            reply, afterwards = self.requests.answer(request)
            connection.sendall(hook_client.ANSWERED + reply)
            delivered = True
        if afterwards:
            afterwards(delivered)
        if delivered:
            Path(hook_client.run_file(str(self.home), "missed")).unlink(missing_ok=True)

    def run(self) -> None:
        self.listener.server.settimeout(min(_LOOK_AROUND_SECONDS, self.idle_seconds))
        threads: list[threading.Thread] = []
        while not self.leaving.is_set():
            try:
                connection, _ = self.listener.server.accept()
            except TimeoutError:
                if self._needless():
                    break
                self.requests.chores.tick()
                continue
            thread = threading.Thread(target=self._answer, args=(connection,), daemon=True)
            thread.start()
            threads = [*(other for other in threads if other.is_alive()), thread]
        deadline = time.monotonic() + _FINISH_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def take_lock(home: Path) -> bool:
    """Take the lock for as long as this process lives. False if another worker has it."""
    # Callers take it for a moment, to see whether there is a worker.
    for _ in range(50):
        if (lock := hook_client.take_lock(str(home))) is not None:
            os.write(lock, b"%d" % os.getpid())
            return True
        time.sleep(0.01)
    return False


def serve(home: Path, idle_seconds: float = IDLE_SECONDS, on_loopback: bool = False) -> None:
    """Run until it is time to go. The caller holds the worker's lock."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with listening(home, on_loopback) as listener:
        # Imported only now, so that callers queue at the socket meanwhile. What imports make lasts for good, so the
        # collector need not look at it, neither now nor in the middle of a prompt.
        gc.disable()
        from hardwon.project.sessions.embed import SWITCH_SECONDS
        from hardwon.worker.requests import Requests

        gc.freeze()
        gc.enable()
        sys.setswitchinterval(SWITCH_SECONDS)
        server = Server(home, listener, Requests(home), idle_seconds)
        signal.signal(signal.SIGTERM, lambda *_: server.leave())
        server.run()
