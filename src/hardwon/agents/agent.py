"""What hardwon needs to know about an agent. Each agent's module fills in one of these."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hardwon.agents.events import Reader
from hardwon.agents.hook_calls import Hook
from hardwon.agents.records import user_home
from hardwon.agents.setup.additions import Addition


@dataclass(frozen=True)
class Site:
    """A worktree to be set up, the person's environment and the skills' texts."""

    root: Path
    env: Mapping[str, str]
    skills: Mapping[str, str] = field(default_factory=dict)

    @property
    def home(self) -> Path:
        return user_home(self.env)

    def shows(self, program: str, *paths: Path) -> bool:
        """Whether a program is on the PATH, or has left one of these files or folders."""
        return any(path.exists() for path in paths) or bool(shutil.which(program, path=self.env.get("PATH", "")))


@dataclass(frozen=True)
class Agent:
    """`approval` is what the person must still do before the agent uses what we added."""

    name: str
    title: str
    in_use: Callable[[Site], bool]
    additions: Callable[[Site], Sequence[Addition]]
    approval: str
    hooks: tuple[Hook, ...] = ()
    reader: Reader | None = None
