"""The records of `store.transcripts`, apart from its queries, so that a process that only reads loads no SQL."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Bookmark:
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
    """`finished` means that the agent said so, and has not spoken since. Nothing is kept of a session that is `off`."""

    id: str
    agent: str | None
    branch: str | None
    last_active_at: datetime
    finished: bool = False
    narrated: bool = False
    off: bool = False
