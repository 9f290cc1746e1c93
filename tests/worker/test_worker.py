import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time

from hardwon import hook_client
from hardwon.project.install import init
from hardwon.project.sessions import embed
from hardwon.worker import client
from hardwon.worker.lane import Lane
from hardwon.worker.requests import Requests
from tests.support.claude_sessions import ClaudeSession, stored_excerpts
from tests.support.hooks import command, eventually, failures, fire, is_alive, payload, set_up


def test_twenty_hooks_at_once_start_one_worker(box):
    counted = "from hardwon.hook_client import *; print(start_worker(sys.argv[1], dict(os.environ)))"
    crowd = [
        subprocess.Popen([sys.executable, "-c", counted, box.data], env=box.env, stdout=subprocess.PIPE, text=True)
        for _ in range(20)
    ]
    assert sorted(caller.communicate()[0].strip() for caller in crowd) == ["False"] * 19 + ["True"]
    first = client.start(box.env, box.repo)
    hooks = [
        subprocess.Popen(command(box), env=box.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(20)
    ]
    for running in hooks:
        running.stdin.write(payload(box, prompt="ok continue"))
        running.stdin.close()
    assert [(running.stdout.read(), running.wait()) for running in hooks] == [(b"", 0)] * 20
    assert client.worker_pid(box.env) == first


def test_the_worker_gets_none_of_its_callers_secrets():
    env = {"PATH": "/bin", "ANTHROPIC_API_KEY": "k", "HF_TOKEN": "t", "GIT_DIR": "/x", "PYTHONPATH": "/y"}
    assert env.keys() & hook_client.worker_environment("/data", env).keys() == {"PATH"}


def test_it_leaves_when_idle(box):
    (box.data / "run").mkdir(parents=True)
    brief = "import sys, pathlib; from hardwon.worker.server import serve; serve(pathlib.Path(sys.argv[1]), 0.2)"
    assert subprocess.run([sys.executable, "-c", brief, box.data], env=box.env, timeout=120).returncode == 0
    assert not (box.data / "run" / "worker.sock").exists()


def test_it_leaves_when_a_newer_version_calls_and_stays_for_an_older(box, monkeypatch):
    pid = client.start(box.env, box.repo)
    ping = {"op": "ping", "env": box.env, "directory": str(box.repo)}
    monkeypatch.setattr(hook_client, "VERSION", "0.0.1")
    assert json.loads(hook_client.send(str(box.data), ping, 60)) == {"result": pid}
    monkeypatch.setattr(hook_client, "VERSION", "999.0.0")
    assert hook_client.send(str(box.data), ping, 60) is None
    eventually(lambda: not is_alive(pid))


def test_start_status_and_stop(box):
    assert box.json("status")["worker_pid"] is None
    box.must("start")
    pid = box.json("status")["worker_pid"]
    assert is_alive(pid)
    assert (box.data / "run").stat().st_mode & 0o777 == 0o700
    assert "has stopped" in box.must("stop")
    eventually(lambda: not is_alive(pid))
    assert "not running" in box.must("stop")


def test_a_worker_killed_at_random_points_is_replaced_and_its_capture_finished(box):
    set_up(box)
    for day in range(30):
        ClaudeSession(box, days_ago=day + 1).user(f"Why does report {day} fail at night?").agent(
            f"Report {day} fails because the warehouse lock is held by the nightly vacuum until three."
        )
    embed.embed_all(box.open())
    for pause in random.Random(3).sample(range(600), 4):
        pid = client.start(box.env, box.repo)
        time.sleep(pause / 1000)
        os.kill(pid, signal.SIGKILL)
        eventually(lambda pid=pid: not is_alive(pid))
    client.start(box.env, box.repo)
    eventually(lambda: len(stored_excerpts(box)) == 30 and not embed.unindexed(box.open()))
    assert failures(box) == ""


def test_an_answer_that_reaches_the_disk_after_the_stop_hook_is_captured(box):
    client.start(box.env, box.repo)
    session = ClaudeSession(box, days_ago=0, folder=box.root / "elsewhere").user("Why is the checkout page slow?")
    assert fire(box, payload(box, "Stop", transcript_path=str(session.path))) == {}
    session.agent("The checkout page is slow because every line item loads its tax rate in a separate query.")
    eventually(lambda: any("tax rate" in excerpt.reply for excerpt in stored_excerpts(box)))


def test_search_is_the_same_with_and_without_a_worker_errors_included(box):
    box.must(
        "add",
        "Migrations run through scripts/migrate.sh, never by hand, so that the lock is taken.",
        "--type",
        "convention",
    )
    box.must("sync")
    asked = [("search", "migrations", "--json"), ("search", "migrations", "--scope", "never")]
    cold = [box.run(*arguments) for arguments in asked]
    box.must("start")
    warm = [box.run(*arguments) for arguments in asked]
    assert [result["id"] for done in (cold[0], warm[0]) for result in json.loads(done.stdout)["results"]] == [
        "K001"
    ] * 2
    assert cold[1].returncode == warm[1].returncode != 0
    assert cold[1].stderr == warm[1].stderr


def _visit_and_end_a_turn(box, session, directory=None):
    requests = Requests(box.data)
    requests.answer({"op": "visit", "env": box.env, "directory": str(directory or box.repo)})
    for event in ("UserPromptSubmit", "Stop"):
        data = payload(box, event, prompt="Why is checkout slow?", transcript_path=str(session.path))
        _, afterwards = requests.answer({"op": "hook", "agent": "claude-code", "payload": data, "env": box.env})
        if afterwards:
            afterwards(True)
    eventually(lambda: not requests.chores.busy)
    assert failures(box) == ""
    return len(stored_excerpts(box))


def _session(box):
    return ClaudeSession(box).user("Why is checkout slow?").agent("Each line item loads its tax rate by itself.")


def test_a_server_that_an_agent_starts_everywhere_captures_only_where_init_ran(box):
    init.set_up(box.root, box.env, ["copilot"])
    session = _session(box)
    assert _visit_and_end_a_turn(box, session) == 0
    assert box.json("logs") == []
    assert "No agent is set up" in box.must("doctor")
    init.set_up(box.repo, box.env, ["copilot"])
    assert _visit_and_end_a_turn(box, session) == 1


def test_a_teams_committed_files_count_as_set_up_until_uninstall(box):
    box.commit("Share", {".mcp.json": json.dumps({"mcpServers": {"hardwon": {"command": "hardwon", "args": ["mcp"]}}})})
    session = _session(box)
    assert _visit_and_end_a_turn(box, session) == 1
    box.must("uninstall", "--purge")
    assert _visit_and_end_a_turn(box, session) == 0


def test_a_visit_is_left_at_the_socket_and_done_later(box):
    set_up(box)
    pid = client.start(box.env, box.home)
    _session(box)
    os.kill(pid, signal.SIGSTOP)
    visit = {"op": "visit", "env": box.env, "directory": str(box.repo)}
    try:
        assert hook_client.ask(str(box.data), box.env, visit, 5, wait=False) == b""
    finally:
        os.kill(pid, signal.SIGCONT)
    eventually(lambda: stored_excerpts(box))


def test_a_clone_that_was_moved_is_still_set_up(box):
    set_up(box)
    box.repo = box.repo.rename(box.root / "moved")
    assert _visit_and_end_a_turn(box, _session(box)) == 1


def test_a_worker_whose_folder_was_deleted_leaves_the_next_ones_socket_alone(box):
    old = client.start(box.env, box.repo)
    shutil.rmtree(box.data / "run")
    os.kill(old, signal.SIGSTOP)
    new = client.start(box.env, box.repo)
    os.kill(old, signal.SIGCONT)
    eventually(lambda: not is_alive(old))
    assert client.if_running("ping", {}, box.env, box.repo) == new


def test_a_lane_runs_jobs_as_they_fall_due_and_a_waiting_one_once():
    lane, ran, held = Lane("test"), [], threading.Event()
    lane.add("first", held.wait)
    lane.add("late", lambda: ran.append("late"), delay=3600)
    for number in range(3):
        lane.add("same", lambda number=number: ran.append(number))
    held.set()
    eventually(lambda: ran)
    assert ran == [2] and lane.busy
    lane.add("late", lambda: ran.append("late"), delay=0.01)
    eventually(lambda: not lane.busy)
    assert ran == [2, "late"]
