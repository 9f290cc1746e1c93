"""`claude -p` as a back end: the real program against a scripted model, and stand-ins that misbehave."""

import json
import os
import subprocess
import sys
import time

import pytest
from filelock import FileLock

from hardwon.llm.calls import NoCall, Request
from hardwon.llm.claude_cli import BACKEND
from tests.support.clients import claude_environment, client
from tests.support.scripted_model import Refuse, ScriptedModel, Use

SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}

# The lock is freed only when every process that inherited it has gone.
RUNAWAY = """
import fcntl, os, signal, time
held = open({lock!r}, "w")
fcntl.flock(held, fcntl.LOCK_EX)
os.environ.clear()
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork() == 0:
    open({lock!r} + ".forked", "w").close()
    time.sleep(120)
while not os.path.exists({lock!r} + ".forked"):
    time.sleep(0.01)
{then}
"""

needs_fork = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")


def stand_in(folder, code):
    (folder / "claude").write_text(f"#!{sys.executable} -IS\n{code}")
    (folder / "claude").chmod(0o755)
    return {"PATH": str(folder)}


def call(env, timeout=120):
    return BACKEND.call(Request("Summarise.", SCHEMA, "sonnet", None, timeout, env))


def assert_all_gone(lock):
    assert lock.with_suffix(".forked").exists()
    with FileLock(lock, timeout=20):
        pass


@pytest.fixture
def real(box):
    with ScriptedModel(aside=None) as model:
        path = f"{client('claude').parent}{os.pathsep}{box.env['PATH']}"
        yield model, box.env | claude_environment(model) | {"PATH": path}


def test_the_structured_answer_and_its_cost_are_read(real):
    model, env = real
    model.script(Use("StructuredOutput", {"text": "Done."}))
    reply = call(env)
    assert (json.loads(reply.text), reply.failure) == ({"text": "Done."}, None)
    assert reply.usage.input_tokens >= 100
    assert reply.usage.cost_usd > 0
    assert [request.tools for request in model.requests] == [["StructuredOutput"]]


@pytest.mark.parametrize(("status", "kind"), [(429, "limit"), (401, "setup"), (500, "error")])
def test_an_api_error_is_a_failure_and_is_not_retried(real, status, kind):
    model, env = real
    model.script(*[Refuse(status, "No.")] * 5)
    assert call(env).failure.kind == kind
    assert len(model.requests) == 1


def test_json_in_plain_text_is_taken_when_no_structured_answer_comes(real):
    model, env = real
    model.script(*['{"text": "Done."}'] * 9)
    reply = call(env)
    assert (reply.text, reply.failure) == ('{"text": "Done."}', None)
    assert len(model.requests) <= 2


def test_a_missing_program_is_named_before_any_call(tmp_path):
    with pytest.raises(NoCall, match="not on PATH"):
        BACKEND.check(Request("", SCHEMA, "sonnet", None, 1, {"PATH": str(tmp_path)}))


@needs_fork
def test_the_child_gets_the_callers_environment_and_the_mark_that_silences_hooks(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKERS", "1")
    code = "import json, os; print(json.dumps({'type': 'result', 'structured_output': dict(os.environ)}))"
    seen = json.loads(call(stand_in(tmp_path, code) | {"CALLERS": "1", "CLAUDECODE": "1"}).text)
    assert (seen["CALLERS"], seen["KB_BUILDER_INTERNAL"]) == ("1", "1")
    assert not seen.keys() & {"WORKERS", "CLAUDECODE"}


@needs_fork
@pytest.mark.parametrize(
    ("output", "kind", "words"),
    [
        ({"type": "result", "subtype": "success", "is_error": True, "result": "You've hit your limit"}, "limit", "hit"),
        ({"type": "result", "is_error": True, "result": "Not logged in. Please run /login"}, "setup", "login"),
        ({"type": "system", "subtype": "init"}, "error", "no final result"),
        ([[["result"]]], "error", "no final result"),
    ],
)
def test_a_run_that_fails_in_words_or_says_nothing_is_a_failure(tmp_path, output, kind, words):
    failure = call(stand_in(tmp_path, f"print({json.dumps(output)!r})")).failure
    assert failure.kind == kind
    assert words in failure.reason


@needs_fork
def test_the_deadline_ends_a_child_that_forks_and_sleeps(tmp_path):
    lock = tmp_path / "alive"
    reply = call(stand_in(tmp_path, RUNAWAY.format(lock=str(lock), then="time.sleep(120)")), timeout=3)
    assert reply.failure.kind == "timeout"
    assert_all_gone(lock)


@needs_fork
def test_nothing_outlives_a_child_that_answers(tmp_path):
    lock = tmp_path / "alive"
    answer = """print('{"type": "result", "result": "{}"}')"""
    assert call(stand_in(tmp_path, RUNAWAY.format(lock=str(lock), then=answer))).text == "{}"
    assert_all_gone(lock)


@needs_fork
def test_the_child_goes_when_hardwon_is_killed(tmp_path):
    lock = tmp_path / "alive"
    stand_in(tmp_path, RUNAWAY.format(lock=str(lock), then="time.sleep(120)"))
    code = f"from hardwon.llm.deadlines import run_child; run_child([{str(tmp_path / 'claude')!r}], '', {{}}, 120)"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        while not lock.with_suffix(".forked").exists() and parent.poll() is None:
            time.sleep(0.02)
        parent.kill()
    assert_all_gone(lock)
