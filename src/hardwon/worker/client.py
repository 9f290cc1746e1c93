"""Starting, asking and stopping the worker. Nothing heavy is imported unless the work has to be done here."""

import json
import os
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon import errors, hook_client
from hardwon.data_folder import data_home

WARM_UP_SECONDS = 300
REQUEST_SECONDS = 20


def _request(op: str, env: Mapping[str, str], directory: Path | None, **more: object) -> dict[str, object]:
    return {"op": op, "env": dict(env), "directory": str(directory or Path.cwd()), **more}


def _result(reply: bytes) -> Any:
    answer = json.loads(reply)
    if failure := answer.get("error"):
        kind = getattr(errors, failure["kind"], errors.HardwonError)
        raise kind(failure["message"], failure["hint"], **failure["details"])
    return answer["result"]


def worker_pid(env: Mapping[str, str] = os.environ) -> int | None:
    home = str(data_home(env))
    lock_file = Path(hook_client.run_file(home, "worker.lock"))
    for _ in range(100):
        if not lock_file.exists() or not hook_client.is_running(home):
            return None
        if pid := lock_file.read_text(encoding="ascii"):
            return int(pid)
        time.sleep(0.02)
    return None


def ensure_started(env: Mapping[str, str] = os.environ, directory: Path | None = None, *, wait: bool = False) -> None:
    """Have the worker catch up on this project in the background.

    With `wait`, return once a worker has taken the request up: an outdated one drops it as it leaves.
    """
    with suppress(OSError):
        hook_client.ask(str(data_home(env)), dict(env), _request("visit", env, directory), REQUEST_SECONDS, wait)


def _wait_for(op: str, env: Mapping[str, str], directory: Path | None) -> int:
    try:
        return int(
            _result(hook_client.ask(str(data_home(env)), dict(env), _request(op, env, directory), WARM_UP_SECONDS))
        )
    except OSError as error:
        cause = error.strerror or str(error) or "it does not answer"
        raise errors.Unavailable(f"The worker did not start: {cause}.", f"See {data_home(env) / 'logs'}.") from None


def start(env: Mapping[str, str] = os.environ, directory: Path | None = None) -> int:
    """Return the worker's process id once it is warm for this project."""
    return _wait_for("warm", env, directory)


def stop(env: Mapping[str, str] = os.environ) -> bool:
    """Return once the worker has gone; False if there was none."""
    if (pid := worker_pid(env)) is None:
        return False
    for request, seconds in ((signal.SIGTERM, 8), (getattr(signal, "SIGKILL", signal.SIGTERM), 5)):
        with suppress(ProcessLookupError):
            os.kill(pid, request)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if worker_pid(env) != pid:
                return True
            time.sleep(0.02)
    raise errors.Unavailable(f"The worker (process {pid}) will not stop.")


def if_running(op: str, options: Mapping[str, object], env: Mapping[str, str], directory: Path | None) -> Any:
    """The running worker's result, or None if the caller has to do the work itself."""
    try:
        reply = hook_client.send(
            str(data_home(env)), _request(op, env, directory, options=dict(options)), REQUEST_SECONDS
        )
    except OSError:
        return None
    return None if reply is None else _result(reply)


def if_possible(op: str, options: Mapping[str, object], directory: str, env: Mapping[str, str] = os.environ) -> Any:
    """Like `if_running`, but a worker is started if there is none."""
    request = _request(op, env, Path(directory), options=dict(options))
    try:
        return _result(hook_client.ask(str(data_home(env)), dict(env), request, REQUEST_SECONDS))
    except OSError:
        return None


def view(name: str, personal: bool, options: Mapping[str, Any]) -> dict[str, Any] | None:
    """A quick command's view and its warnings, from the running worker; None if the caller has to make them."""
    asked = {"name": name, "personal": personal, "options": options, "zone": time_zone()}
    answer: dict[str, Any] | None = if_running("view", asked, os.environ, None)
    return answer


def time_zone() -> list[object]:
    """The zone that this process shows times in. A worker keeps the one that it was started with."""
    return [*time.tzname, time.timezone, time.altzone]


def try_out(env: Mapping[str, str] = os.environ) -> str:
    """See that a worker starts and answers, leaving none behind that was not there."""
    was_running = worker_pid(env)
    pid = _wait_for("ping", env, None)
    if was_running:
        return f"Running (process {pid})."
    stop(env)
    return "Starts and answers."
