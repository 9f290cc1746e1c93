"""Running the hook as an agent does, and waiting for the worker."""

import json
import re
import subprocess
import sys
import time
import uuid
from pathlib import Path

from hardwon import hook, hook_client
from hardwon.project.install import init


def set_up(box):
    """Hooks and the worker do nothing in a project that `init` has not seen."""
    if not (box.repo / ".claude/settings.local.json").exists():
        init.set_up(box.repo, box.env, ["claude-code"])


def command(box, agent="claude-code", script=hook.__file__):
    return [sys.executable, "-I", "-S", str(script), agent, str(box.data)]


def patient_hook(box, seconds=30):
    """A copy of the hook that waits this long for the worker, so that a crowded machine cannot make it give up."""
    source = Path(hook_client.__file__).read_text(encoding="utf-8")
    for name, value in (("PATIENCE_SECONDS", seconds), ("DEADLINE_SECONDS", seconds + 20)):
        source, count = re.subn(rf"(?m)^{name} = .*$", f"{name} = {value}", source)
        assert count == 1
    script = box.root / "patient_hook.py"
    script.write_text(f"{source}\nmain()\n", encoding="utf-8")
    return script


def payload(box, event="UserPromptSubmit", session=None, **fields):
    common = {"session_id": session or str(uuid.uuid4()), "cwd": str(box.repo), "hook_event_name": event}
    return json.dumps(common | fields).encode()


def fire(box, data, env=None, agent="claude-code", patience=30):
    """The hook's reply. Whatever else happens, it must exit 0 and print a JSON object or nothing."""
    set_up(box)
    running = command(box, agent, patient_hook(box, patience))
    done = subprocess.run(running, input=data, cwd=box.repo, env=box.env | (env or {}), capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout) if done.stdout else {}


def injected(box, prompt, env=None, **fields):
    reply = fire(box, payload(box, prompt=prompt, **fields), env)
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def eventually(condition, seconds=90):
    """The condition's value, once it is true. The pauses grow, since asking takes time from what is waited for."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
        pause = min(2 * pause, 0.3)
    return value


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def failures(box):
    log = Path(box.data, "logs", "errors.log")
    return log.read_text(encoding="utf-8") if log.exists() else ""
