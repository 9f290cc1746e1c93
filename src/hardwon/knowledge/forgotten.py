"""What was forgotten must not come back when its source is read again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from hardwon.model import Draft, Excerpt
from hardwon.store import tombstones
from hardwon.store.engine.database import Tx
from hardwon.store.tombstones import Kind, Tombstone
from hardwon.text.phrase_digests import Phrase, phrase_of, without
from hardwon.text.plain import digest, folded


def tombstone(kind: Kind, value: str, now: datetime) -> Tombstone:
    if kind == "phrase":
        phrase = phrase_of(value)
        return Tombstone(kind, phrase.digest, now, phrase.length, phrase.checksum)
    return Tombstone(kind, digest(folded(value) if kind == "text" else value), now)


@dataclass(frozen=True)
class Forgotten:
    """A project's tombstones. Text is barred only from what was said before it was forgotten; it may be said anew."""

    times: Mapping[tuple[Kind, str], datetime]
    phrases: tuple[Tombstone, ...]

    @classmethod
    def of(cls, stones: Sequence[Tombstone]) -> "Forgotten":
        times = {(stone.kind, stone.digest): stone.time for stone in stones}
        return cls(times, tuple(stone for stone in stones if stone.kind == "phrase"))

    def has_text(self, content: str) -> bool:
        return ("text", digest(folded(content))) in self.times

    def has_excerpt(self, key: str) -> bool:
        return ("excerpt", digest(key)) in self.times

    def has_session(self, session_id: str | None) -> bool:
        return bool(self.times and session_id) and ("session", digest(session_id)) in self.times

    def has_uid(self, uid: str) -> bool:
        return bool(self.times) and ("uid", digest(uid)) in self.times

    def scrub(self, text: str, said: datetime | None = None) -> str:
        """The text without forgotten phrases. With no time, it counts as old."""
        barred = (stone for stone in self.phrases if said is None or said <= stone.time)
        return without(text, (Phrase(stone.digest, stone.length, stone.checksum) for stone in barred))

    def bars(self, draft: Draft) -> bool:
        source = draft.source
        if not self.times or not source:
            return False
        # A file's time is that of its last edit, which says nothing of the age of any one line.
        said = source.time if source.session or source.commit else None
        forgotten_at = self.times.get(("text", digest(folded(draft.content))))
        if self.has_session(source.session) or (forgotten_at and (said is None or said <= forgotten_at)):
            return True
        text = "\n".join((draft.title or "", draft.content, *draft.facts, source.quote or "", draft.failure or ""))
        return self.scrub(text, said) != text

    def excerpts(self, by_key: Mapping[str, Excerpt]) -> dict[str, Excerpt]:
        """The excerpts that may be stored, without forgotten phrases."""
        if not self.times:
            return dict(by_key)
        return {
            key: replace(one, said=self.scrub(one.said, one.time), reply=self.scrub(one.reply, one.time))
            for key, one in by_key.items()
            if not self.has_excerpt(key) and not self.has_session(one.session_id)
        }


def forgotten(tx: Tx) -> Forgotten:
    return Forgotten.of(tombstones.every(tx))
