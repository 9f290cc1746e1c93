"""Reading transcripts on from their bookmarks.

A stretch's harvest and the bookmark after it are stored together, so a run that is killed loses and repeats nothing.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import msgspec

from hardwon.agents.events import Cursor, Reader, Shown, Transcript
from hardwon.agents.table import AGENTS
from hardwon.capture.sessions.events import Follower, Pending, Thread
from hardwon.capture.sessions.harvest import Harvest
from hardwon.capture.sessions.territory import Share
from hardwon.errors import BadInput
from hardwon.model import Excerpt
from hardwon.store.sessions.bookmarks import Bookmark
from hardwon.text.redaction.redactor import Redactor

T = TypeVar("T")


@dataclass(frozen=True)
class Start:
    """Where a reading begins. `last` is the stored excerpt that the agent's next words would extend.

    Without a `share`, the whole transcript is the project's. `shown` is what it was told but does not record.
    """

    transcript: Transcript
    bookmark: Bookmark
    last: Excerpt | None
    share: Share | None = None
    shown: tuple[Shown, ...] = ()


@dataclass(frozen=True)
class Stretch:
    """To be stored only if the transcript's bookmark still has the ticket `after`. `skipped` counts its own records."""

    transcript: Transcript
    harvest: Harvest
    after: str
    bookmark: Bookmark
    session: str
    skipped: int


def readers() -> dict[str, Reader]:
    return {name: agent.reader for name, agent in AGENTS.items() if agent.reader}


def address_of(transcript: Transcript) -> tuple[str, str]:
    return os.fsencode(transcript.path).decode(errors="backslashreplace"), transcript.part


def _restored(saved: str, kind: type[T]) -> T:
    return msgspec.json.decode(saved or "{}", type=kind)


def _saved(value: object) -> str:
    return msgspec.json.encode(value).decode()


def thread_in(bookmark: Bookmark) -> Thread:
    return _restored(bookmark.thread, Thread)


def stretches(start: Start, redactor: Redactor, worktrees: Sequence[str]) -> Iterator[Stretch]:
    """What is new in a transcript. The last stretch marks it as read, and says if it could not be."""
    transcript, mark, reader = start.transcript, start.bookmark, readers()[start.transcript.agent]
    pending = _restored(mark.pending, Pending)
    follower = Follower(transcript.agent, redactor, worktrees, thread_in(mark), pending, start.last)
    cursor = Cursor(_restored(_saved(mark.cursor), dict), mark.known, mark.skipped)

    def moved_to(harvest: Harvest, new: Bookmark) -> Stretch:
        nonlocal mark
        old, mark = mark, replace(new, ticket=os.urandom(8).hex())
        return Stretch(
            transcript, harvest, old.ticket, mark, follower.thread.session, max(0, mark.skipped - old.skipped)
        )

    def here() -> Bookmark:
        return replace(
            mark,
            stamp="",
            known=cursor.known,
            skipped=cursor.skipped,
            cursor=_restored(_saved(cursor.state), dict),
            thread=_saved(follower.thread),
            pending=_saved(follower.pending()),
        )

    try:
        for events in reader.read(transcript, cursor):
            if cursor.restarted:
                cursor.restarted = False
                follower = Follower(transcript.agent, redactor, worktrees, Thread(), Pending(), None)
            ours = filter(start.share.includes, events) if start.share else events
            yield moved_to(follower.follow([*start.shown, *ours]), here())
    except BadInput as error:
        yield moved_to(Harvest(), replace(mark, stamp=transcript.stamp, problem=redactor(error.message)))
    except OSError as error:
        # With no stamp it is tried again: mending a file's permissions does not change its stamp.
        yield moved_to(Harvest(), replace(mark, stamp="", problem=f"{mark.path}: cannot be read ({error.strerror})."))
    else:
        if cursor.restarted:
            follower = Follower(transcript.agent, redactor, worktrees, Thread(), Pending(), None)
        may_be_empty = start.share is not None and start.share.may_be_empty
        problem = None if follower.thread.session or may_be_empty else _problem(mark.path, cursor)
        yield moved_to(Harvest(), replace(here(), stamp=transcript.stamp, problem=problem))


def trial_problem(transcript: Transcript) -> str | None:
    """What a reading would say is wrong with a transcript. It is read only as far as its first events."""
    path, cursor = address_of(transcript)[0], Cursor()
    try:
        has_events = any(readers()[transcript.agent].read(transcript, cursor))
    except BadInput as error:
        return error.message
    except OSError as error:
        return f"{path}: cannot be read ({error.strerror})."
    return None if has_events else _problem(path, cursor)


def _problem(path: str, cursor: Cursor) -> str | None:
    """Formats drift, and the sign of it is a file with content from which no message comes."""
    if not cursor.skipped or (cursor.known > cursor.skipped and cursor.skipped < 3):
        return None
    total = cursor.known + cursor.skipped
    return f"{path}: yields no messages; {cursor.skipped} of its {total} records are not understood."
