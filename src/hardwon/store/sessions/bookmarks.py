"""The records of `store.transcripts`, apart from its queries, so that a process that only reads loads no SQL."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Bookmark:
    """How far a transcript has been read, with what the reader needs to go on from there."""

    path: str
    part: str
    agent: str
    stamp: str = ""
    ticket: str = ""
    known: int = 0
    skipped: int = 0
    problem: str | None = None
    cursor: dict[str, Any] = field(default_factory=dict)
    thread: str = ""
    pending: str = ""


@dataclass(frozen=True)
class Session:
    """An agent's session. Nothing is kept of one that is `off`.

    `finished` means that the agent said so, and has not spoken since.
    """

    id: str
    agent: str | None
    branch: str | None
    last_active_at: datetime
    finished: bool = False
    narrated: bool = False
    off: bool = False
