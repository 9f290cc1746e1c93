"""What happens in a session, in terms that fit every agent, and the protocol of the readers that report it.

Events are msgspec structs because a backlog makes millions of them. Their text is raw: capture redacts it.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol

from msgspec import Struct


class At(Struct, frozen=True):
    """Where and when an event happened. `id` is its record's own and the same at every reading, or empty."""

    session: str
    id: str
    time: datetime
    cwd: str | None = None
    branch: str | None = None


class Prompt(Struct, frozen=True):
    """A person's own words, with no machine text left in them.

    Rejection reasons, command arguments and queued messages are prompts too. An answer comes with its `question`.
    `headless`: it was given on a command line, as a script does.
    """

    at: At
    text: str
    question: str = ""
    headless: bool = False


class Reply(Struct, frozen=True):
    """Prose from the main agent to the person, a plan included. Never its thinking or a compaction summary.

    `is_plan`: the agent's client marks it as a plan for the person to approve.
    """

    at: At
    text: str
    is_plan: bool = False


ToolKind = Literal["command", "edit", "read", "web", "delegate", "other"]


class Called(Struct, frozen=True):
    """The main agent used a tool. `tool` is its full name, with the MCP server's, by which capture knows our own.

    For an edit, `old` and `new` are the text replaced and its replacement, if the agent records them.
    For a task delegated to a subagent, `tool` is the subagent's role and `command` the task's short description.
    """

    at: At
    call: str
    kind: ToolKind
    tool: str = ""
    command: str = ""
    files: tuple[str, ...] = ()
    old: str = ""
    new: str = ""


class Returned(Struct, frozen=True):
    """How the call ended. One that the person rejected or interrupted is `refused`: it neither failed nor passed."""

    at: At
    call: str
    outcome: Literal["ok", "failed", "refused"]
    output: str = ""


class Report(Struct, frozen=True):
    """A subagent's final answer. `task` is its short description, and `role` its type, such as "Explore".

    Where the record lacks those two, `call` names the delegation that has them.
    """

    at: At
    text: str
    task: str = ""
    role: str = ""
    tokens: int = 0
    call: str = ""


class Shown(Struct, frozen=True):
    """Text that a hook put before the model, which must not be learnt when the agent repeats it."""

    at: At
    text: str


class Rewound(Struct, frozen=True):
    """The person took back the prompt whose id is `prompt`, and all that followed it."""

    at: At
    prompt: str


Event = Prompt | Reply | Called | Returned | Report | Shown | Rewound


@dataclass(frozen=True)
class Transcript:
    """One session's record: a file, or the `part` of a database that a session id names.

    `stamp` changes whenever the content does; while it stays the same, the transcript is not opened.
    """

    agent: str
    path: Path
    stamp: str
    part: str = ""

    @property
    def name(self) -> str:
        """The part, or the file's name without its suffix. For most agents this is the session's id."""
        return self.part or self.path.stem


@dataclass
class Cursor:
    """How far a transcript has been read.

    `state` is the reader's own. It is stored as JSON, unredacted: keep it small, with positions and ids but no text.
    A reader that finds the transcript rewritten calls `restart` before its first batch.
    """

    state: dict[str, Any] = field(default_factory=dict)
    # Records that were understood, whether or not they made an event. A subagent's own transcript has only these.
    known: int = 0
    # Records that were broken, too long or of an unknown type.
    skipped: int = 0
    restarted: bool = False

    def restart(self) -> None:
        self.state.clear()
        self.known = self.skipped = 0
        self.restarted = True


@dataclass(frozen=True)
class Folders:
    """The worktrees of one project, the main one first. Capture passes a subclass that knows more than folders."""

    roots: tuple[Path, ...]

    def hold(self, cwd: str | None) -> bool:
        """Whether a session in `cwd` is this project's. One in a repository nested inside it is not."""
        if not cwd or "\0" in cwd or not Path(cwd).is_absolute():
            return False
        try:
            place = Path(cwd).resolve()
            for folder in (place, *place.parents):
                if folder in self.roots:
                    return True
                if (folder / ".git").exists():
                    return False
        except OSError:
            pass
        return False

    def hold_session(self, path: Path, cwd: str | None, remote: str = "", commit: str = "") -> bool:
        """Whether the transcript at `path` is to be read, given what it records of where it began.

        A finder asks this of every file that holds one session, since a session can move here from elsewhere.
        """
        return self.hold(cwd)

    def note_unreadable(self, path: Path, cause: str) -> None:
        """Told by a finder of a file or folder that may hold the project's sessions, and that it cannot open."""


class Reader(Protocol):
    """Finds and reads one agent's transcripts. A module with these functions will do."""

    def find(self, env: Mapping[str, str], folders: Folders) -> Iterable[Transcript]:
        """The project's transcripts, from wherever the agent keeps them."""

    def recognise(self, path: Path, head: str) -> Iterable[Transcript]:
        """The transcripts in a file that begins with `head`; none if it is not in this agent's format."""

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[list[Event]]:
        """What is new since `cursor`, in order, each event once, in batches of a few megabytes of input at most.

        At each yield, and at the end, the cursor stands just after what has been yielded, so that it can be saved.
        A message that is still being written is left for the next reading. Bad records are counted; a transcript
        that cannot be read at all raises `BadInput` or `OSError`.
        """
