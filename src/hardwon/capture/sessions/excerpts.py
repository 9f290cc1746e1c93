"""Cutting a conversation into excerpts: what the person said, and all the prose that answered it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from hashlib import blake2b

from msgspec import Struct

from hardwon.agents.events import At
from hardwon.capture.sessions.harvest import Retraction
from hardwon.model import Excerpt
from hardwon.text.sentences import BETWEEN_MESSAGES

LONGEST_PART = 12_000
# Beyond this a message is a pasted file or log, and only its two ends are kept.
LONGEST_MESSAGE = 10 * LONGEST_PART
_MOST_FILES = 40
# A longer branch is more often left to free the agent's context than taken back, and what it found still holds.
_MOST_REWOUND = 3
_SHORTEST_UNIQUE_ID = 20


class Turn(Struct, array_like=True):
    prompt: str
    time: datetime
    key: str
    parts: int = 0

    def key_of(self, part: int) -> str:
        return f"{self.key}.{part}" if part else self.key


class Outline(Struct):
    """What must be remembered of a conversation to go on cutting it."""

    position: int = 0
    turns: list[Turn] = []

    @property
    def open_key(self) -> str | None:
        return self.turns[-1].key_of(self.turns[-1].parts - 1) if self.turns and self.turns[-1].parts else None


def key_of(agent: str, record: str) -> str:
    """The key of the exchange that begins with this record."""
    return blake2b(f"{agent} {record}".encode(errors="replace"), digest_size=12).hexdigest()


def parts_of(text: str) -> Iterator[str]:
    """Redacted text in parts that end, where they can, with a paragraph."""
    if len(text) > LONGEST_MESSAGE:
        text = f"{text[: LONGEST_MESSAGE - LONGEST_PART]}\n\n[…]\n\n{text[-LONGEST_PART:]}"
    while len(text) > LONGEST_PART:
        ends = (text.rfind(end, LONGEST_PART // 2, LONGEST_PART) for end in ("\n\n", "\n", " "))
        cut = next((end for end in ends if end > 0), LONGEST_PART)
        yield text[:cut]
        text = text[cut:].lstrip()
    yield text


class Exchanges:
    """`last` is the stored excerpt that a reply would extend; None if there is none, or it has been forgotten."""

    def __init__(self, agent: str, outline: Outline, last: Excerpt | None) -> None:
        self._agent, self._outline, self._last = agent, outline, last
        self._changed: dict[str, Excerpt] = {}

    def take(self) -> dict[str, Excerpt]:
        """The excerpts made or extended since the last call, by key."""
        changed, self._changed = self._changed, {}
        return changed

    def said(self, at: At, text: str) -> None:
        self._begin_turn(at)
        for part in parts_of(text):
            self._open(at, said=part, reply="")

    def replied(self, at: At, text: str) -> None:
        if not self._outline.turns or (self._last and self._last.session_id != at.session):
            self._begin_turn(at)
        for part in parts_of(text):
            last = self._last
            if last is None or (last.reply and len(last.reply) + len(part) > LONGEST_PART):
                self._open(at, said="", reply=part)
            elif not last.reply.endswith(part):
                self._keep(replace(last, reply=f"{last.reply}{BETWEEN_MESSAGES}{part}" if last.reply else part))

    def edited(self, file: str) -> None:
        last = self._last
        if last and file not in last.files and len(last.files) < _MOST_FILES:
            self._keep(replace(last, files=(*last.files, file)))

    def rewind(self, session: str, prompt: str) -> Retraction | None:
        turns = self._outline.turns
        start = next((place for place, turn in enumerate(turns) if turn.prompt == prompt), None)
        if start is None:
            return None
        keys = tuple(turn.key_of(part) for turn in turns[start:] for part in range(turn.parts))
        retraction = Retraction(session, keys, tuple(turn.time for turn in turns[start:]))
        for key in keys:
            self._changed.pop(key, None)
        del turns[start:]
        self._outline.position -= len(keys)
        self._last = None
        return retraction

    def _begin_turn(self, at: At) -> None:
        """A resumed or forked session copies records with their ids, so an id that is unique makes the key alone."""
        unique = len(at.id) >= _SHORTEST_UNIQUE_ID
        name = at.id if unique else f"{at.session} {at.id} {self._outline.position}"
        key = key_of(self._agent, name)
        turns = self._outline.turns
        if not turns or turns[-1].key != key:
            turns.append(Turn(at.id, at.time, key))
            del turns[:-_MOST_REWOUND]
        self._last = None

    def _open(self, at: At, said: str, reply: str) -> None:
        self._outline.turns[-1].parts += 1
        position, branch = self._outline.position, None if at.branch == "HEAD" else at.branch
        self._outline.position += 1
        self._keep(Excerpt(0, "", "exchange", said, reply, at.time, self._agent, at.session, position, branch=branch))

    def _keep(self, excerpt: Excerpt) -> None:
        self._last = self._changed[str(self._outline.open_key)] = excerpt
