"""A scratch home and git repository, in which hardwon is used as a library or as the installed program."""

import json
import os
import shlex
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hardwon.project.workspace import local_store, open_workspace

PROGRAM = Path(sys.executable).with_name("hardwon")
PASSED_ON = ("PATH", "LANG", "SSL_", "REQUESTS_CA", "CURL_CA", "HF_", "HARDWON_TEST_")
MODEL_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface")


class FakeClock:
    """Starts at the present, and moves only when told to, or by a millisecond a reading so that order holds."""

    def __init__(self):
        self.now = datetime.now(UTC).replace(microsecond=0)

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def scratch_environment(root):
    env = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
    return env | {
        "HOME": str(root / "home"),
        "HARDWON_HOME": str(root / "data"),
        "HF_HOME": MODEL_CACHE,
        "PATH": f"{PROGRAM.parent}{os.pathsep}{env.get('PATH', '')}",
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def editor(box, script):
    """The variables for an editor that runs this Python on `draft`, the path of the file to edit."""
    (box.root / "editor.py").write_text(f"import sys, pathlib\ndraft = pathlib.Path(sys.argv[1])\n{script}")
    return {"EDITOR": shlex.join([sys.executable, str(box.root / "editor.py")]), "TMPDIR": str(box.root)}


class Sandbox:
    """One developer's machine. Make a second one, with `clone_of`, for a teammate."""

    def __init__(self, root, *, remote="git@example.com:acme/shop.git", clone_of=None, store=None):
        self._store = store
        self.root = root
        self.home, self.data, self.repo = root / "home", root / "data", root / "my shop"
        self.env = scratch_environment(root)
        self.clock = FakeClock()
        self.home.mkdir(parents=True, exist_ok=True)
        self.repo.mkdir()
        (self.home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        if clone_of:
            self.git("clone", "-q", "-o", "upstream", str(clone_of.repo), ".")
        else:
            self.git("init", "-q", "-b", "main")
        if remote:
            self.git("remote", "add", "origin", remote)

    @property
    def store(self):
        """What `open` uses. The installed program always uses SQLite."""
        return self._store or local_store(self.data)

    def git(self, *args, cwd=None):
        done = subprocess.run(["git", *args], cwd=cwd or self.repo, env=self.env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def write(self, name, content):
        path = self.repo / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def commit(self, message="Change things", files=None):
        for name, content in (files or {}).items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD").strip()

    def open(self, directory=None, author=None):
        """A workspace as one request would open it. Open another after changing files or settings."""
        return open_workspace(directory or self.repo, author=author, env=self.env, clock=self.clock, store=self.store)

    def run(self, *args, stdin="", cwd=None, env=None):
        return subprocess.run(
            [PROGRAM, *map(str, args)],
            cwd=cwd or self.repo,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )

    def must(self, *args, **options):
        done = self.run(*args, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *args, **options):
        return json.loads(self.must(*args, "--json", **options))
