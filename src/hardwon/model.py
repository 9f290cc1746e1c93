"""What hardwon knows: the records and the vocabulary that every layer shares."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from hardwon.choices import one_of

MAX_ENTRY_BYTES = 64 * 1024
MAX_PAGE_BYTES = 1024 * 1024
MAX_REQUEST_BYTES = 2 * 1024 * 1024
MAX_LINE_BYTES = 32 * 1024 * 1024

# The id of the project that holds a person's own rules, whose labels begin with P.
PERSONAL = "personal"

EntryType = Literal["decision", "convention", "pattern", "discovery", "dependency", "bug"]
ClaimClass = Literal["evidence", "claim", "note"]
Freshness = Literal["current", "stale", "archived"]
FeedbackType = Literal["useful", "irrelevant", "needs_update", "outdated", "wrong"]
NodeKind = Literal["practice", "map"]

# How an entry first reached this store. "capture" is evidence found by rule, "fix" a failed command with
# what mended it, "memory" an agent's own note, and "pipeline" a language model's candidate.
Origin = Literal["person", "agent", "capture", "finding", "fix", "memory", "narrative", "pipeline", "node", "server"]

FIXED_TAG = "fixed"

Clock = Callable[[], datetime]

# Told the name of a step, how much of it is done, and its total if that is known.
Progress = Callable[[str, int, int | None], None]


def utc_now() -> datetime:
    return datetime.now(UTC)


def no_progress(step: str, done: int, total: int | None) -> None:
    """The `Progress` of a caller who is not watching."""


@dataclass(frozen=True)
class TypeTraits:
    window: timedelta
    heading: str
    page: str
    kind: NodeKind


ENTRY_TYPES: dict[EntryType, TypeTraits] = {
    "decision": TypeTraits(timedelta(days=365), "Key Decisions", "key-decisions", "practice"),
    "convention": TypeTraits(timedelta(days=180), "Coding Conventions", "coding-conventions", "practice"),
    "pattern": TypeTraits(timedelta(days=90), "Patterns & Conventions", "patterns", "practice"),
    "discovery": TypeTraits(timedelta(days=90), "Discoveries", "discoveries", "map"),
    "dependency": TypeTraits(timedelta(days=60), "Dependencies & Integrations", "dependencies", "map"),
    "bug": TypeTraits(timedelta(days=30), "Known Issues & Workarounds", "known-issues", "practice"),
}


def entry_type_of(name: str) -> EntryType:
    return one_of(name, ENTRY_TYPES, "an entry type", "entry_type")


def freshness_of(entry_type: EntryType, last_relevant_at: datetime, pinned: bool, now: datetime) -> Freshness:
    windows = (now - last_relevant_at) / ENTRY_TYPES[entry_type].window
    if pinned or windows <= 1:
        return "current"
    return "stale" if windows <= 2 else "archived"


@dataclass(frozen=True)
class Author:
    """Who makes a change. Capture, compile and the exchange act as the system."""

    kind: Literal["person", "agent", "system"]
    name: str
    session_id: str | None = None


SYSTEM = Author("system", "hardwon")


@dataclass(frozen=True)
class Source:
    """One occasion on which something was said. `time` is when it was said, not when it was read."""

    time: datetime
    speaker: Literal["person", "agent", "subagent", "model"]
    agent: str | None = None
    session: str | None = None
    commit: str | None = None
    file: str | None = None
    branch: str | None = None
    quote: str | None = None


@dataclass(frozen=True)
class Fact:
    """One statement of a finding. Its number is never reused."""

    number: int
    text: str


@dataclass(frozen=True)
class Anchor:
    """A file, or a symbol in one, as it was when an entry (or its fact number `fact`) was learnt."""

    path: str
    symbol: str | None = None
    digest: str | None = None
    fact: int | None = None


@dataclass(frozen=True)
class Draft:
    """An entry on its way in, not yet redacted or gated. What is left unset gets its default.

    An anchor's `fact` counts from 1 in this draft's `facts`.
    """

    content: str
    entry_type: EntryType
    origin: Origin
    title: str | None = None
    facts: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    confidence: float | None = None
    source: Source | None = None
    anchors: tuple[Anchor, ...] = ()
    paths: tuple[str, ...] = ()
    research_tokens: int = 0
    failure: str | None = None


@dataclass(frozen=True)
class Entry:
    """One typed piece of knowledge. `created_at` is when it was first said."""

    id: int
    uid: str
    project_id: str
    entry_type: EntryType
    title: str
    content: str
    confidence: float
    claim_class: ClaimClass
    origin: Origin
    created_at: datetime
    updated_at: datetime
    last_relevant_at: datetime
    freshness_class: Freshness = "current"
    facts: tuple[Fact, ...] = ()
    tags: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    paths: tuple[str, ...] = ()
    pinned: bool = False
    session_id: str | None = None
    compiled_at: datetime | None = None
    dismissed: bool = False
    superseded_by: int | None = None
    supersession_reason: str | None = None
    node_id: str | None = None
    research_tokens: int = 0
    # For a fix: the failed command and its error, which a later failure is matched against.
    failure: str | None = None
    # Why compile must not promote this evidence, such as that it waits for the curator.
    held: str | None = None

    @property
    def personal(self) -> bool:
        return self.project_id == PERSONAL

    @property
    def label(self) -> str:
        return self.label_of(self.id)

    def label_of(self, entry_id: int) -> str:
        """The label of an entry in the same store, such as the one that supersedes this."""
        return str(Ref("entry", entry_id, personal=self.personal))

    @property
    def live(self) -> bool:
        """Neither rejected nor replaced, whatever its age."""
        return self.claim_class != "note" and not self.dismissed and self.superseded_by is None

    @property
    def active(self) -> bool:
        return self.claim_class == "claim" and self.live and self.freshness_class == "current"

    @property
    def fixed(self) -> bool:
        """A bug that has been mended. It is kept for its lesson, and is no current issue."""
        return self.entry_type == "bug" and FIXED_TAG in self.tags

    @property
    def reviewed(self) -> bool:
        return self.claim_class == "claim" and (self.origin != "agent" or self.compiled_at is not None)


@dataclass(frozen=True)
class Excerpt:
    """A redacted, verbatim passage: an exchange of a session, or a commit's subject (`said`) and body (`reply`).

    `position` orders the excerpts of one session.
    """

    id: int
    project_id: str
    kind: Literal["exchange", "commit"]
    said: str
    reply: str
    time: datetime
    agent: str | None = None
    session_id: str | None = None
    position: int = 0
    commit: str | None = None
    branch: str | None = None
    files: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return str(Ref("excerpt", self.id))


_LABEL = re.compile(r"([kx]?)0*([0-9]{1,9})(?:\.([0-9]{1,6}))?", re.IGNORECASE)


@dataclass(frozen=True)
class Ref:
    """Names an entry (K042), one of its facts (K042.3) or an excerpt (X017) within a project."""

    kind: Literal["entry", "excerpt"]
    id: int
    fact: int | None = None
    personal: bool = field(default=False, compare=False)

    @classmethod
    def parse(cls, text: str) -> "Ref | None":
        if not (match := _LABEL.fullmatch(text.strip())):
            return None
        fact = int(match[3]) if match[3] else None
        return cls("excerpt" if match[1].lower() == "x" else "entry", int(match[2]), fact)

    def __str__(self) -> str:
        letter = "K" if self.kind == "entry" else "X"
        label = f"{'P' if self.personal else letter}{self.id:03d}"
        return label if self.fact is None else f"{label}.{self.fact}"
