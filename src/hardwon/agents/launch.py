"""The commands by which an agent starts our hook and our MCP server."""

import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from hardwon.data_folder import data_home

Shell = Literal["sh", "powershell"]

# The shell of agents that do not bring their own.
NATIVE_SHELL: Shell = "powershell" if os.name == "nt" else "sh"

# What moves the store, the embedding model or an agent's sessions. Some agents clear a server's environment.
NEEDED_VARIABLES = (
    *("HARDWON_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "HF_HOME", "HF_HUB_CACHE"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "OPENCODE_DB", "CURSOR_CONFIG_DIR"),
)

_CACHES = re.compile(r"/archive-v\d+/|/(?:\.cache|Caches)/pipx/|/pipx/\.cache/")
_HOOK = re.compile(r"hardwon[/\\]hook\.py|\bhardwon-hook\b")


@dataclass(frozen=True)
class Launch:
    """The commands that start us. Each of `hooks` is tried if the one before is missing, with `after` at its end."""

    hooks: tuple[tuple[str, ...], ...]
    program: tuple[str, ...]
    after: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def server(self) -> list[str]:
        return [*self.program, "mcp"]

    def hook_arguments(self, agent: str) -> list[tuple[str, ...]]:
        """The ways to run the hook without a shell."""
        return [(*way, agent, *self.after) for way in self.hooks]

    def hook_command(self, agent: str, shell: Shell) -> str:
        """The hook as a shell command. It succeeds in silence when hardwon is gone: a failure can block the prompt.

        Codex skips a hook whose text has changed since the person approved it, so this text must not change.
        """
        ways = self.hook_arguments(agent)
        if shell == "sh":
            return " || ".join([*(f"{shlex.join(way)} 2>/dev/null" for way in ways), "true"])
        words = " ".join("'{}'".format(word.replace("'", "''")) for word in ways[0])
        return f"try {{ & {words} 2>$null }} catch {{}}; exit 0"


# For a file that other people may get.
PORTABLE = Launch(hooks=(("hardwon-hook",),), program=("hardwon",))


def local_launch(env: Mapping[str, str]) -> Launch:
    """The commands by absolute paths, which start quicker and work where an editor's PATH lacks us.

    The script beside the interpreter takes over when a newer Python has moved the package.
    """
    python = Path(sys.executable).as_posix()
    hooks: list[tuple[str, ...]] = [(python, "-I", "-S", (Path(__file__).parents[1] / "hook.py").as_posix())]
    if hook := _script("hardwon-hook"):
        hooks.append((hook,))
    program = _script("hardwon")
    home = data_home(env).as_posix()
    # Some agents clear a server's environment, and the server must find the store that the hook uses.
    moved = env.get("HARDWON_HOME") or env.get("XDG_DATA_HOME")
    return Launch(
        tuple(hooks),
        (program,) if program else (python, "-P", "-m", "hardwon"),
        (home,),
        {"HARDWON_HOME": home} if moved else {},
    )


def is_temporary() -> bool:
    """Whether `uvx` or `pipx run` made this environment, so that commands which name it will stop working."""
    return bool(_CACHES.search(Path(sys.prefix).as_posix()))


def is_our_hook(command: object) -> bool:
    return isinstance(command, str) and bool(_HOOK.search(command))


def is_our_server(entry: object) -> bool:
    """Whether a server entry is one that `init` writes, rather than the person's own way to start us."""
    if not isinstance(entry, Mapping):
        return False
    command, args = entry.get("command"), entry.get("args")
    words = [*(command if isinstance(command, list) else [command]), *(args if isinstance(args, list) else [])]
    if words[1:] == ["mcp"]:
        return Path(str(words[0])).stem == "hardwon"
    return words[1:] == ["-P", "-m", "hardwon", "mcp"]


def _script(name: str) -> str | None:
    folders = (Path(sys.executable).parent, sysconfig.get_path("scripts"), Path(sys.argv[0]).parent)
    paths = (Path(folder, name + (".exe" if os.name == "nt" else "")) for folder in folders)
    return next((path.as_posix() for path in paths if path.is_absolute() and path.is_file()), None)
