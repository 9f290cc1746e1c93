"""The sessions that have been captured: which there are, what was said in them, and which must be left alone."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import msgspec

from hardwon.agents.events import Transcript
from hardwon.capture.sessions.events import Thread
from hardwon.capture.sessions.reader import Start, address_of, thread_in
from hardwon.store import excerpts
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import history, transcripts
from hardwon.store.sessions.bookmarks import Bookmark, Session


def starts(tx: Tx, found: Sequence[Transcript]) -> list[Start]:
    known = transcripts.bookmarks(tx, (address_of(transcript)[0] for transcript in found))
    marks = [known.get(address_of(one)) or Bookmark(*address_of(one), one.agent) for one in found]
    keys = [thread_in(mark).outline.open_key or "" for mark in marks]
    ids = excerpts.ids_by_key(tx, filter(None, keys))
    stored = excerpts.get_many(tx, ids.values())
    return [Start(one, mark, stored.get(ids.get(key, 0))) for one, mark, key in zip(found, marks, keys, strict=True)]


def threads(tx: Tx, session_ids: Collection[str]) -> dict[str, Thread]:
    """What the readings of these sessions' transcripts remember."""
    found = (
        msgspec.json.decode(saved, type=Thread) for saved in history.threads_holding(tx, filter(None, session_ids))
    )
    return {thread.session: thread for thread in found if thread.session in session_ids}


def heard(tx: Tx, spoken: Iterable[Session]) -> dict[str, Session]:
    """Record that these sessions grew. One that speaks again after its end has been resumed."""
    latest = {session.id: session for session in spoken}
    for name, known in transcripts.sessions_by_id(tx, latest).items():
        later = latest[name].last_active_at > known.last_active_at
        latest[name] = replace(latest[name], narrated=known.narrated, off=known.off) if later or known.off else known
    transcripts.save_sessions(tx, latest.values())
    return latest


def finish(tx: Tx, transcript: Transcript) -> list[Session]:
    [start] = starts(tx, [transcript])
    named = [thread_in(start.bookmark).session]
    ended = [replace(known, finished=True) for known in transcripts.sessions_by_id(tx, named).values()]
    transcripts.save_sessions(tx, ended)
    return [session for session in ended if not session.off]


def turn_off(tx: Tx, session_id: str) -> None:
    known = transcripts.sessions_by_id(tx, [session_id]).get(session_id) or Session(session_id, None, None, tx.now)
    transcripts.save_sessions(tx, [replace(known, off=True)])


def conversation(tx: Tx, session_id: str) -> str:
    """A session's redacted words, without what has been forgotten."""
    return "\n\n".join(
        f"[{speaker}]\n{words}"
        for excerpt in excerpts.of_session(tx, session_id)
        for speaker, words in (("PERSON", excerpt.said), ("AGENT", excerpt.reply))
        if words
    )
