"""What a live session has said since it was last captured. It is read for matching, and never stored."""

from copy import deepcopy
from pathlib import Path

from hardwon.agents.events import Cursor, Prompt, Reply
from hardwon.agents.records import head_of
from hardwon.capture.sessions.reader import address_of, readers
from hardwon.errors import HardwonError
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import transcripts

# A prompt waits for this, so a transcript that was never captured is read only if it is small.
_MOST_BYTES = 2_000_000
_MOST_MESSAGES = 40


def uncaptured(tx: Tx, agent: str, path: Path) -> list[str]:
    """The unredacted messages, up to the agent's last. Usually none: the end of each turn has its transcript read."""
    reader = readers().get(agent)
    try:
        if reader is None or not path.is_file():
            return []
        found = list(reader.recognise(path.resolve(), head_of(path)))
        if len(found) != 1:
            return []
        address = address_of(found[0])
        bookmark = transcripts.bookmarks(tx, [address[0]]).get(address)
        if bookmark and bookmark.stamp == found[0].stamp:
            return []
        if not bookmark and path.stat().st_size > _MOST_BYTES:
            return []
        events = next(iter(reader.read(found[0], Cursor(deepcopy(bookmark.cursor) if bookmark else {}))), [])
    except (HardwonError, OSError):
        return []
    messages = [event for event in events if isinstance(event, Prompt | Reply)]
    while messages and isinstance(messages[-1], Prompt):
        messages.pop()
    return [message.text for message in messages[-_MOST_MESSAGES:]]
