"""The thin client that agents run: it passes the hook's bytes to the worker and prints the reply.

It runs before every prompt, so it imports nothing of ours, and on the way to a warm worker only what is built into
the interpreter. Whatever happens it exits 0, in time, with nothing on stdout but a whole reply.
"""

import _socket
import _thread
import marshal
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess

VERSION = "0.2.0"

HAS_UNIX_SOCKETS = hasattr(_socket, "AF_UNIX") and os.name == "posix"
PATIENCE_SECONDS = 2.2
DEADLINE_SECONDS = 2.6
WARM_UP_SECONDS = 30
MAX_REQUEST_BYTES = 32 * 1024 * 1024
MAX_SOCKET_PATH = 100
# Where there is no Unix socket, this file in run/ holds the worker's port, its callers' secret and its own.
PORT_FILE = "worker.port"
SECRET_BYTES = 32
# Tells a worker to listen on a port, and to take the lock itself.
ON_LOOPBACK = "--loopback"

# A reply's first byte.
ANSWERED = b"+"
LEAVING = b"-"

# All that the worker inherits. Keys and tokens stay with the requests that carry them.
KEPT = (
    "PATH",
    "HOME",
    "LANG",
    "LC_",
    "TZ",
    "TMPDIR",
    "XDG_",
    "HF_HOME",
    "HF_HUB_",
    "SSL_CERT_",
    "SYSTEMROOT",
    "USERPROFILE",
)
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


def run_file(home: str, name: str) -> str:
    return os.path.join(home, "run", name)


def socket_address(home: str) -> str:
    """In the data folder if the path is short enough for a socket, else wherever the worker says that it went."""
    address = run_file(home, "worker.sock")
    return address if len(os.fsencode(address)) < MAX_SOCKET_PATH else os.readlink(address)


def _lock(file: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        # Windows bars reading what is locked, so the lock lies far beyond the process id.
        os.lseek(file, 1 << 20, os.SEEK_SET)
        msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        os.lseek(file, 0, os.SEEK_SET)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def take_lock(home: str) -> int | None:
    """The worker's lock as an open file, or None while a worker holds it."""
    os.makedirs(home, 0o700, exist_ok=True)
    os.makedirs(run_file(home, ""), 0o700, exist_ok=True)
    lock = os.open(run_file(home, "worker.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _lock(lock)
    except (BlockingIOError, PermissionError):
        os.close(lock)
        return None
    os.ftruncate(lock, 0)
    # Another program may have the port of a worker that died.
    try:
        os.unlink(run_file(home, PORT_FILE))
    except OSError:
        pass
    return lock


def is_running(home: str) -> bool:
    if (lock := take_lock(home)) is not None:
        os.close(lock)
    return lock is None


def worker_environment(home: str, env: dict[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in env.items() if name.startswith(KEPT) or name.upper() in PROXIES}
    # Each allocator arena and each BLAS thread costs memory that a small, threaded process never gets back.
    return kept | {"HARDWON_HOME": home, "MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}


def _spawn(home: str, env: dict[str, str], arguments: list[str], inherited: list[int]) -> "subprocess.Popen[bytes]":
    import subprocess

    child = subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", "hardwon.worker", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=home,
        env=worker_environment(home, env),
        pass_fds=inherited,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    _thread.start_new_thread(child.wait, ())
    return child


def start_worker(home: str, env: dict[str, str]) -> bool:
    """Start a worker unless there is one. It inherits the lock, so a crowd of callers starts only one."""
    if (lock := take_lock(home)) is None:
        return False
    try:
        if HAS_UNIX_SOCKETS:
            os.write(lock, b"%d" % _spawn(home, env, [], [lock]).pid)
            return True
    finally:
        os.close(lock)
    # Such a system cannot hand a lock on either. Of the workers that a crowd starts, one gets it and the rest leave.
    child, deadline = _spawn(home, env, [ON_LOOPBACK], []), time.monotonic() + WARM_UP_SECONDS
    while child.returncode is None and not os.path.exists(run_file(home, PORT_FILE)) and time.monotonic() < deadline:
        time.sleep(0.01)
    return True


def receive_secret(connection: _socket.socket) -> bytes:
    secret = b""
    while len(secret) < SECRET_BYTES and (more := connection.recv(SECRET_BYTES - len(secret))):
        secret += more
    return secret


def _greet(connection: _socket.socket, home: str) -> None:
    """Any user can reach a port, so each side shows a secret that only this user can read, before a word is sent."""
    with open(run_file(home, PORT_FILE), "rb") as file:
        port, ours, theirs = file.read().split()
    if not is_running(home):
        raise ConnectionRefusedError
    connection.connect(("127.0.0.1", int(port)))
    connection.sendall(ours)
    if receive_secret(connection) != theirs:
        raise ConnectionRefusedError


def send(home: str, request: dict[str, object], seconds: float, wait: bool = True) -> bytes | None:
    """One request to a running worker; None if there is none, or if it is on its way out.

    Without `wait`, the reply is empty and comes as soon as the request is queued.
    """
    has_port = not HAS_UNIX_SOCKETS or os.access(run_file(home, PORT_FILE), os.F_OK)
    connection = _socket.socket(_socket.AF_INET if has_port else _socket.AF_UNIX)
    try:
        connection.settimeout(max(seconds, 0.01))
        if has_port:
            _greet(connection, home)
        else:
            connection.connect(socket_address(home))
        connection.sendall(marshal.dumps(request | {"version": VERSION}, 4))
        connection.shutdown(_socket.SHUT_WR)
        reply = b"".join(iter(lambda: connection.recv(1 << 16), b"")) if wait else ANSWERED
    except (FileNotFoundError, ConnectionError, BlockingIOError):
        return None
    finally:
        connection.close()
    return reply[1:] if reply[:1] == ANSWERED else None


def ask(home: str, env: dict[str, str], request: dict[str, object], seconds: float, wait: bool = True) -> bytes:
    """One request to the worker, which is started if need be."""
    deadline, starts = time.monotonic() + seconds, 0
    while (reply := send(home, request, deadline - time.monotonic(), wait)) is None:
        if time.monotonic() > deadline:
            raise TimeoutError
        starts += start_worker(home, env)
        if starts > 2:
            raise ChildProcessError("the worker stops as soon as it starts")
        time.sleep(0.01)
    return reply


def _first_time(home: str, name: str, value: str) -> bool:
    with open(run_file(home, name), "a+", encoding="utf-8", errors="replace") as seen:
        seen.seek(0)
        if value in (known := seen.read().splitlines()):
            return False
        seen.truncate(0)
        seen.write("".join(f"{line}\n" for line in (*known[-50:], value)))
    return True


def _unfreeze(home: str) -> str | None:
    """End a worker that misses two hooks running, so that the next prompt does not wait. None while it warms up."""
    with open(run_file(home, "worker.lock"), encoding="ascii") as file:
        pid, age = file.read(), time.time() - os.fstat(file.fileno()).st_mtime
    if age < WARM_UP_SECONDS or not is_running(home):
        return None
    if not _first_time(home, "missed", pid):
        os.kill(int(pid), 9)
    return "the worker did not answer in time"


def _report(home: str, payload: bytes, cause: str) -> bytes:
    """Log a failure, and tell the user once a session."""
    import json

    try:
        os.makedirs(os.path.join(home, "logs"), exist_ok=True)
        with open(os.path.join(home, "logs", "errors.log"), "a", encoding="utf-8") as log:
            log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S+00:00', time.gmtime())} hook: {cause}\n")
        is_news = _first_time(home, "told", ascii(json.loads(payload)["session_id"])[:200])
    except OSError:
        # With nowhere to note who has been told, a session's start is the one moment that comes once.
        is_news = json.loads(payload)["hook_event_name"] == "SessionStart"
    if not is_news:
        return b""
    return json.dumps({"systemMessage": f"hardwon is not working: {cause}. Run `hardwon doctor`."}).encode()


def _reply(agent: str, home: str = "") -> bytes:
    env = dict(os.environ)
    if home := os.path.expanduser(env.get("HARDWON_HOME") or home):
        home = os.path.abspath(home)
    else:
        from platformdirs import user_data_dir

        home = user_data_dir("hardwon", appauthor=False)
    payload = sys.stdin.buffer.read(MAX_REQUEST_BYTES // 2)
    if not payload or env.get("KB_BUILDER_INTERNAL") == "1":
        return b""
    request: dict[str, object] = {"op": "hook", "agent": agent, "payload": payload, "env": env}
    try:
        return ask(home, env, request, PATIENCE_SECONDS)
    except TimeoutError:
        cause = _unfreeze(home)
    except OSError as error:
        cause = error.strerror or str(error)
    return _report(home, payload, cause) if cause else b""


def _leave_at_deadline() -> None:
    time.sleep(DEADLINE_SECONDS)
    os._exit(0)


def main() -> None:
    try:
        _thread.start_new_thread(_leave_at_deadline, ())
        sys.stdout.buffer.write(_reply(*sys.argv[1:3]))
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)
