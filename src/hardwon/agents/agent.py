"""What hardwon needs to know about an agent. Each agent's module fills in one of these."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hardwon.agents import hook_calls
from hardwon.agents.events import Folders, Reader
from hardwon.agents.hook_calls import CommonFields, Hook, Payload, ReplyShape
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
class LiveSession:
    """How to tell the session of an agent that does not name it in its MCP calls.

    `client` is the name that it gives the MCP server. `session_variable` holds the session that it was in when it
    started the server. `process_variable`, if it has one, tells its hooks its process id.
    """

    client: str
    session_variable: str
    process_variable: str = ""


@dataclass(frozen=True)
class Guest:
    """How to know an agent that also runs the hooks of its `hosts`. `is_calling` goes by payload and environment."""

    hosts: tuple[str, ...]
    is_calling: Callable[[Payload, Mapping[str, str]], bool]


@dataclass(frozen=True)
class Agent:
    """One coding agent. `approval` is what the person must still do before the agent uses what we added."""

    name: str
    title: str
    in_use: Callable[[Site], bool]
    additions: Callable[[Site], Sequence[Addition]]
    approval: str
    hooks: tuple[Hook, ...] = ()
    reader: Reader | None = None
    # Whether its transcripts have the text that our hooks handed to the model.
    records_context: bool = True
    common_fields: CommonFields = hook_calls.common_fields
    reply: ReplyShape = hook_calls.nested_reply
    guest: Guest | None = None
    # What it loads by itself from the repository, beside CLAUDE.md and AGENTS.md.
    instruction_files: tuple[str, ...] = ()
    # Finds the notes that it keeps for itself about a project.
    memory_notes: Callable[[Mapping[str, str], Folders], Iterable[Path]] | None = None
    live_session: LiveSession | None = None
    # An agent that comes in the same program, and so is set up with this one.
    ships_with: str | None = None
