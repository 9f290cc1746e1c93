"""The hook cannot hurt: whatever goes wrong it exits 0, with valid output or none."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hardwon
from hardwon import hook_client
from hardwon.agents.setup.hook_files import HOOK_SECONDS
from hardwon.project.entries import add
from hardwon.worker import client
from hardwon.worker.requests import Requests
from tests.support.hooks import command, eventually, failures, fire, injected, is_alive, patient_hook, payload, set_up
from tests.support.sandbox import Sandbox

RULE = "Invoices are rounded half to even in billing/rounding.py, because the auditors require banker's rounding."
QUESTION = "How should invoices be rounded in billing/rounding.py?"


@pytest.fixture
def warm(box):
    set_up(box)
    add.add(box.open(), RULE, "decision")
    box.must("sync")
    return client.start(box.env, box.repo)


def test_the_hook_has_the_packages_version():
    assert hardwon.__version__ == hook_client.VERSION


def test_the_hook_gives_up_in_time_to_report_it_and_leaves_before_the_agent_ends_it():
    assert hook_client.PATIENCE_SECONDS < hook_client.DEADLINE_SECONDS < HOOK_SECONDS


def test_a_warm_call_imports_only_what_is_built_in(box, warm):
    traced = [*command(box)[:1], "-X", "importtime", *command(box, script=patient_hook(box))[1:]]
    done = subprocess.run(traced, input=payload(box, prompt=QUESTION), env=box.env, capture_output=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "half to even" in done.stdout.decode()
    assert "_socket" in imported
    assert not imported & {"json", "re", "socket", "subprocess", "pathlib", "typing", "hardwon"}


def test_input_that_is_empty_broken_or_absurd_gets_no_reply_and_harms_nothing(box, warm):
    for data in (b"", b"{", b"[]", b"\xff\xfe\0", b"[" * 200_000, b'{"cwd": 5}', b"x" * 20_000_000):
        assert fire(box, data) == {}
    assert fire(box, payload(box, prompt=QUESTION), agent="no-such-agent") == {}
    assert "half to even" in injected(box, QUESTION)
    assert client.worker_pid(box.env) == warm


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["command", "file_path"]), inner),
    max_leaves=5,
)
_EVENTS = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "BeforeAgent", "AfterTool"]


def test_no_payload_makes_the_worker_fail(box):
    set_up(box)
    requests = Requests(box.data)

    @given(
        st.sampled_from(["claude-code", "codex", "gemini"]),
        st.sampled_from(_EVENTS),
        st.sampled_from(["Bash", "Read", "Edit", "run_shell_command"]),
        st.dictionaries(st.sampled_from(["prompt", "error", "tool_input", "tool_response", "session_id"]), _JSON),
    )
    def answers(agent, event, tool, fields):
        data = json.dumps(json.loads(payload(box, event, tool_name=tool)) | fields).encode()
        reply, _ = requests.answer({"op": "hook", "agent": agent, "payload": data, "env": box.env})
        assert isinstance(json.loads(reply or "{}"), dict)

    answers()
    assert all("unknown caller" in line for line in failures(box).splitlines())


def test_input_that_is_never_closed_does_not_hold_the_agent(box):
    with subprocess.Popen(command(box), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=box.env) as running:
        assert running.wait(timeout=30) == 0
        assert running.stdout.read() == b""


def test_a_locked_store_does_not_keep_knowledge_from_a_prompt(box, warm):
    with closing(sqlite3.connect(box.data / "hardwon.db", isolation_level=None, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "half to even" in injected(box, QUESTION)


def test_a_corrupt_store_is_logged_and_the_user_is_told_once_a_session(box):
    set_up(box)
    (box.data / "hardwon.db").write_bytes(b"not a database" * 500)
    requests = Requests(box.data)
    request = {"op": "hook", "agent": "claude-code", "payload": payload(box, prompt=QUESTION), "env": box.env}
    assert "hardwon doctor" in json.loads(requests.answer(request)[0])["systemMessage"]
    assert requests.answer(request)[0] == b""
    assert "damaged" in failures(box)


def test_a_frozen_worker_is_reported_once_and_then_replaced(box, warm):
    long_ago = time.time() - 2 * hook_client.WARM_UP_SECONDS
    os.utime(box.data / "run" / "worker.lock", (long_ago, long_ago))
    os.kill(warm, signal.SIGSTOP)
    asked = payload(box, session="s", prompt=QUESTION)
    assert "did not answer" in fire(box, asked, patience=0.2)["systemMessage"]
    assert fire(box, asked, patience=0.2) == {}
    eventually(lambda: not is_alive(warm))
    assert "did not answer" in failures(box)
    eventually(lambda: "half to even" in injected(box, QUESTION))


def test_a_worker_that_cannot_start_is_reported(box):
    bare = box.root / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    without_hardwon = [bare / "bin" / "python", *command(box, script=patient_hook(box))[1:]]
    done = subprocess.run(without_hardwon, input=payload(box, prompt=QUESTION), env=box.env, capture_output=True)
    assert done.returncode == 0
    assert "stops as soon as it starts" in json.loads(done.stdout)["systemMessage"]


def test_a_data_folder_that_cannot_be_written_is_reported_when_a_session_starts(box):
    blocked = {"HARDWON_HOME": str(box.write("a file", ""))}
    assert "hardwon doctor" in fire(box, payload(box, "SessionStart", "s"), blocked)["systemMessage"]
    assert fire(box, payload(box, session="s", prompt=QUESTION), blocked) == {}
    checks = json.loads(box.run("doctor", "--json", env=blocked).stdout)
    assert [check["name"] for check in checks if check["state"] == "failed"] == ["store"]


def test_nothing_happens_inside_our_own_model_runs(box):
    assert fire(box, payload(box, prompt=QUESTION), {"KB_BUILDER_INTERNAL": "1"}) == {}
    assert not (box.data / "run").exists()


def test_a_session_can_turn_injection_off(box, warm):
    assert injected(box, QUESTION, {"HARDWON_OFF": "1"}) == ""
    assert "half to even" in injected(box, QUESTION)


def test_an_agent_that_wanders_out_of_its_project_stays_with_it(box, warm):
    assert "half to even" in injected(box, QUESTION, {"CLAUDE_PROJECT_DIR": str(box.repo)}, cwd=str(box.home))


def test_a_long_home_with_accents_and_a_legacy_encoding_works(tmp_path):
    box = Sandbox(tmp_path / "Zoë Smith" / ("very-long-" * 12))
    box.env["PYTHONIOENCODING"] = "cp1252"
    box.must("add", f"{RULE} Zoë 部署", "--type", "decision")
    box.must("sync")
    box.must("start")
    assert "Zoë 部署" in injected(box, QUESTION)
    assert "Zoë 部署" in box.must("search", "rounding")
    elsewhere = Path(hook_client.socket_address(str(box.data))).parent
    assert elsewhere.stat().st_mode & 0o777 == 0o700
    box.must("stop")
    assert not elsewhere.exists()
