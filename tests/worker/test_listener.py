"""The worker on a system without Unix sockets, where any user could reach its port."""

import json
import marshal
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon import hook_client
from hardwon.project.entries import add
from hardwon.worker import client
from hardwon.worker.listener import listening
from tests.support.hooks import eventually, failures, is_alive, payload, set_up

RULE = "Invoice totals are rounded half to even in billing/round.py, because the bank does the same."


@pytest.fixture(autouse=True)
def no_unix_sockets(monkeypatch):
    monkeypatch.setattr(hook_client, "HAS_UNIX_SOCKETS", False)


def test_one_worker_answers_hooks_hears_no_stranger_and_is_replaced_when_killed(box):
    set_up(box)
    add.add(box.open(), RULE, "decision")
    with ThreadPoolExecutor(3) as pool:
        [pid] = set(pool.map(lambda _: client.start(box.env, box.repo), range(3)))
    port_file = box.data / "run" / hook_client.PORT_FILE
    assert (port_file.stat().st_mode & 0o777, (box.data / "run" / "worker.sock").exists()) == (0o600, False)

    script = "import _socket; del _socket.AF_UNIX; from hardwon import hook_client; hook_client.DEADLINE_SECONDS = 60; "
    script += "hook_client.PATIENCE_SECONDS = 50; hook_client.main()"
    asked = payload(box, prompt="How are invoice totals rounded?")
    done = subprocess.run([sys.executable, "-c", script, "claude-code"], input=asked, env=box.env, capture_output=True)
    assert "half to even" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    with socket.create_connection(("127.0.0.1", int(port_file.read_text().split()[0]))) as stranger:
        request = marshal.dumps({"op": "ping", "directory": str(box.repo), "version": hook_client.VERSION})
        stranger.sendall(request[: hook_client.SECRET_BYTES])
        assert stranger.recv(100) == b""

    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_alive(pid))
    assert client.start(box.env, box.repo) != pid
    assert client.stop(box.env) and not port_file.exists()
    assert failures(box) == ""


def test_a_program_that_has_the_port_but_not_the_secret_is_sent_no_request(box):
    def pretend(server):
        with server.accept()[0] as caller:
            hook_client.receive_secret(caller)
            caller.sendall(b"0" * hook_client.SECRET_BYTES)
            return caller.recv(1000)

    lock = hook_client.take_lock(str(box.data))
    with listening(box.data, on_loopback=True) as listener, ThreadPoolExecutor() as pool:
        heard = pool.submit(pretend, listener.server)
        assert hook_client.send(str(box.data), {"op": "ping", "env": {"API_KEY": "made up"}}, 30) is None
        assert heard.result() == b""
    os.close(lock)


def test_a_folder_that_cannot_hold_a_socket_gets_a_port(box):
    (box.data / "run" / "worker.sock").mkdir(parents=True)
    with listening(box.data) as listener:
        assert listener.server.getsockname()[0] == "127.0.0.1"
