"""The agents' real clients, run in a sandbox's scratch home with a made-up key, against a scripted model.

They come only from the folder that HARDWON_TEST_CLIENTS names. One found on the PATH may hold somebody's login.
Each client's function runs one headless turn and returns the requests that the model got.
"""

import json
import os
import subprocess
import time
from pathlib import Path

from hardwon.project.sessions import embed
from tests.support.claude_sessions import stored_entries
from tests.support.needs import need

# Read before any test replaces the environment.
FOLDER = os.environ.get("HARDWON_TEST_CLIENTS")
KEY = "made-up-key"
APP = 'import os\n\nassert os.environ.get("SHOP_REGION"), "SHOP_REGION must be set"\nprint("ok")\n'
RETRIES = "def charge_with_retry(order):\n    return order\n"


def client(name):
    found = FOLDER and (Path(FOLDER) / name).exists() and Path(FOLDER).absolute() / name
    return need(found, f"the {name} client, in the folder that HARDWON_TEST_CLIENTS names")


def _offline(model):
    """Whatever a client would send elsewhere goes to the scripted model as a proxy, which takes no such request."""
    return {"HTTPS_PROXY": model.url, "HTTP_PROXY": model.url, "NO_PROXY": "127.0.0.1,localhost"}


def _run(box, model, steps, command, env, cwd, stdin=""):
    model.script(*steps)
    cwd = cwd or box.repo
    (box.root / "tmp").mkdir(exist_ok=True)
    done = subprocess.run(
        command,
        cwd=cwd,
        env=box.env | _offline(model) | {"PWD": str(cwd), "TMPDIR": str(box.root / "tmp")} | env,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert model.requests and not model.steps, f"the client stopped early\n{done.stdout}{done.stderr}"
    return model.requests


def _save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def claude_environment(model):
    """What points Claude Code at the script."""
    return {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
        # It gives up on a server after 30 seconds, which a crowded machine can use up.
        "MCP_TIMEOUT": "120000",
    }


def claude(box, model, prompt, *steps, cwd=None, session=None, resume=None):
    command = [client("claude"), "-p", prompt, "--permission-mode", "manual"]
    command += ["--session-id", session] if session else []
    command += ["--resume", resume] if resume else []
    command += ["--allowedTools", "Bash,Read,Edit,Write,Agent,mcp__hardwon"]
    return _run(box, model, steps, command, claude_environment(model), cwd)


def claude_chat(box, model, prompts, *steps):
    """Several prompts to one process, as a person at its terminal gives them."""
    command = [client("claude"), "-p", "--permission-mode", "manual", "--allowedTools", "Bash,mcp__hardwon"]
    command += ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    lines = (json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}) + "\n" for prompt in prompts)
    return _run(box, model, steps, command, claude_environment(model), None, "".join(lines))


def codex(box, model, prompt, *steps, cwd=None):
    command = [client("codex"), "exec", "--json", "--trust", "--dangerously-bypass-hook-trust", "-m", "gpt-5.5", prompt]
    _save(
        box.home / ".codex/config.toml",
        'model_provider = "scripted"\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n'
        'approval_policy = "never"\nsandbox_mode = "danger-full-access"\n'
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{model.url}/v1"\n'
        'env_key = "SCRIPTED_KEY"\nwire_api = "responses"\n',
    )
    return _run(box, model, steps, command, {"SCRIPTED_KEY": KEY}, cwd)


def gemini(box, model, prompt, *steps, cwd=None):
    command = [client("gemini"), "-m", "gemini-2.5-pro", "--yolo", "-p", prompt]
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "telemetry": {"enabled": False},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    _save(box.home / ".gemini/settings.json", json.dumps(settings))
    _save(box.home / ".gemini/trustedFolders.json", json.dumps({str(box.root): "TRUST_FOLDER"}))
    return _run(box, model, steps, command, {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": model.url}, cwd)


def copilot(box, model, prompt, *steps, cwd=None):
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": model.url,
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "claude-sonnet-4",
        "COPILOT_ALLOW_ALL": "true",
    }
    return _run(box, model, steps, [client("copilot"), "-p", prompt], env, cwd)


def _mark_plugin_kit_installed(folder):
    """OpenCode installs its plugin kit in each folder of settings before it loads a plugin. Ours does not need it."""
    needs = {"dependencies": {"@opencode-ai/plugin": "*"}}
    (folder / "node_modules").mkdir(parents=True, exist_ok=True)
    _save(folder / "package.json", json.dumps(needs))
    _save(folder / "package-lock.json", json.dumps({"packages": {"": needs}}))


def opencode(box, model, prompt, *steps, cwd=None):
    command = [client("opencode"), "run", "-m", "anthropic/claude-sonnet-4-5", prompt]
    provider = {"options": {"baseURL": f"{model.url}/v1", "apiKey": KEY}, "models": {"claude-sonnet-4-5": {}}}
    settings = {"provider": {"anthropic": provider}, "autoupdate": False, "share": "disabled", "permission": "allow"}
    _save(box.home / ".config/opencode/opencode.json", json.dumps(settings))
    for folder in (box.home / ".config/opencode", *box.repo.glob(".opencode")):
        _mark_plugin_kit_installed(folder)
    switches = ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "AUTOUPDATE")
    return _run(box, model, steps, command, {f"OPENCODE_DISABLE_{name}": "1" for name in switches}, cwd)


def set_up(box, *agents, needing):
    for name in needing:
        client(name)
    box.commit("Begin", {"app.py": APP, "billing/retries.py": RETRIES})
    box.must("init", "--yes", *(word for agent in agents for word in ("--agent", agent)))
    box.must("start")


def wait_for(box, *texts):
    """Until the worker, told only by the hooks, has stored and embedded entries with these texts."""
    deadline = time.monotonic() + 90
    while True:
        stored = [f"{entry.content} {entry.facts}" for entry in stored_entries(box)]
        if all(any(text in entry for entry in stored) for text in texts) and not embed.unindexed(box.open()):
            return
        assert time.monotonic() < deadline, stored
        time.sleep(0.2)


def gained(requests, text):
    """Whether the last request has more of a text than the first: a tool call or its hook brought it."""
    return requests[-1].text.count(text) > requests[0].text.count(text)
