"""What a stretch of reading yields, redacted and ready to be stored in one short transaction."""

from dataclasses import dataclass, field
from datetime import datetime

from hardwon.model import Draft, Excerpt, Source
from hardwon.store.sessions.bookmarks import Session


@dataclass(frozen=True)
class Retraction:
    """Exchanges that the person rewound: their excerpts' keys, and when their prompts were said."""

    session: str
    keys: tuple[str, ...]
    times: tuple[datetime, ...]

    def covers(self, source: Source | None) -> bool:
        return bool(
            source and source.session == self.session and source.speaker == "person" and source.time in self.times
        )


@dataclass
class Harvest:
    excerpts: dict[str, Excerpt] = field(default_factory=dict)
    drafts: list[Draft] = field(default_factory=list)
    # Rules for all of the person's projects, which go to a store of their own.
    personal: list[Draft] = field(default_factory=list)
    retractions: list[Retraction] = field(default_factory=list)
    sessions: dict[str, Session] = field(default_factory=dict)
    # The redaction rules that changed something, so that the person can be told.
    redacted: set[str] = field(default_factory=set)

    @property
    def has_knowledge(self) -> bool:
        return bool(self.excerpts or self.drafts or self.retractions)

    @property
    def weight(self) -> int:
        """Roughly the cost of storing it, in characters."""
        prose = sum(len(excerpt.said) + len(excerpt.reply) + 200 for excerpt in self.excerpts.values())
        return 2000 + prose + sum(4000 + 4 * sum(map(len, draft.facts)) for draft in self.drafts)
