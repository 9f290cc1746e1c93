"""Where the worker listens, so that only its own user is heard: a Unix socket, or else a port with two secrets."""

import hmac
import os
import secrets
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hardwon import hook_client
from hardwon.files import write_atomically

_BACKLOG = 128
_GREETING_SECONDS = 5


def identity(path: str | Path) -> tuple[int, int] | None:
    """Changes when another file takes the place of this one."""
    try:
        found = Path(path).stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


def _remove_own(place: Path, bound: tuple[int, int] | None) -> None:
    """If the data folder was deleted, the socket there now is the next worker's."""
    if identity(place) == bound:
        place.unlink(missing_ok=True)


@dataclass(frozen=True)
class Listener:
    """`place` is the file by which callers find it. On a port, it has its callers' secret and its own."""

    server: socket.socket
    place: Path
    callers_secret: bytes = b""
    own_secret: bytes = b""

    def admits(self, connection: socket.socket) -> bool:
        """Whether the caller is this user. Nothing else that it sends may be read before."""
        if not self.callers_secret:
            return True
        with suppress(OSError):
            connection.settimeout(_GREETING_SECONDS)
            if hmac.compare_digest(hook_client.receive_secret(connection), self.callers_secret):
                connection.sendall(self.own_secret)
                return True
        return False

    def wake(self) -> None:
        """End a wait for the next caller."""
        with suppress(OSError), socket.socket(self.server.family) as caller:
            # As a signal's handler this runs on the thread that accepts, which must not wait for itself.
            caller.setblocking(False)
            caller.connect(self.server.getsockname())


def _on_unix_socket(home: Path, stack: ExitStack) -> Listener:
    place = Path(hook_client.run_file(str(home), "worker.sock"))
    place.unlink(missing_ok=True)
    if len(os.fsencode(place)) >= hook_client.MAX_SOCKET_PATH:
        roomy = len(os.fsencode(tempfile.gettempdir())) < 60
        folder = tempfile.mkdtemp(prefix="hardwon-", dir=None if roomy else "/tmp")
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        place.symlink_to(Path(folder) / "worker.sock")
    listener = stack.enter_context(socket.socket(socket.AF_UNIX))
    listener.bind(hook_client.socket_address(str(home)))
    listener.listen(_BACKLOG)
    return Listener(listener, place)


def _on_port(home: Path, stack: ExitStack) -> Listener:
    listener = stack.enter_context(socket.socket(socket.AF_INET))
    if exclusive := getattr(socket, "SO_EXCLUSIVEADDRUSE", None):
        # Without it, Windows lets another program take over a port that is in use.
        listener.setsockopt(socket.SOL_SOCKET, exclusive, 1)
    listener.bind(("127.0.0.1", 0))
    listener.listen(_BACKLOG)
    place = Path(hook_client.run_file(str(home), hook_client.PORT_FILE))
    callers, own = secrets.token_hex(hook_client.SECRET_BYTES // 2), secrets.token_hex(hook_client.SECRET_BYTES // 2)
    write_atomically(place, f"{listener.getsockname()[1]} {callers} {own}", private=True, durable=False)
    return Listener(listener, place, callers.encode(), own.encode())


@contextmanager
def listening(home: Path, on_loopback: bool = False) -> Iterator[Listener]:
    """The caller holds the worker's lock, so whatever is in the socket's place was left by a dead worker."""
    (home / "run").chmod(0o700)
    with ExitStack() as stack:
        listener = None
        if not on_loopback:
            # Some file systems, such as a virtual machine's shared folders, cannot hold a socket.
            with suppress(OSError):
                listener = _on_unix_socket(home, stack)
        listener = listener or _on_port(home, stack)
        stack.callback(_remove_own, listener.place, identity(listener.place))
        yield listener
