"""Following a running session's transcript from hook to hook, in memory. Nothing that is read here is stored."""

import threading
from copy import deepcopy
from pathlib import Path

from hardwon.agents.events import Cursor, Event, Prompt, Transcript
from hardwon.agents.records import head_of
from hardwon.capture.lessons.moments import Lookout, Moment
from hardwon.capture.sessions.reader import address_of, readers
from hardwon.errors import HardwonError
from hardwon.lru import Lru
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import transcripts

# A hook waits for the reading, so a larger transcript is taken up from where capture has got to.
_MOST_BYTES = 1_000_000
_MOST_SESSIONS = 64


class LiveTranscript:
    """Agents run hooks in parallel, so each method holds a lock."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lookout = Lookout()
        self._cursor: Cursor | None = None
        self._stamp = ""

    def moment(self, prompt: Prompt | None = None) -> Moment | None:
        """The moment that this prompt makes, or else the last one in what has been read."""
        with self._lock:
            made = self._lookout.in_prompt(prompt) if prompt else None
            return made or self._lookout.latest

    def read_on(self, tx: Tx, agent: str, path: Path, prompt: str = "") -> None:
        """Read what is new. `prompt` is the hook's own, which some agents have written down already.

        A transcript that cannot be read is passed over: capture reports it.
        """
        with self._lock:
            try:
                self._read_on(tx, agent, path, prompt)
            except (HardwonError, OSError):
                self._cursor = None

    def _read_on(self, tx: Tx, agent: str, path: Path, prompt: str) -> None:
        reader = readers().get(agent)
        found = list(reader.recognise(path.resolve(), head_of(path))) if reader and path.is_file() else []
        if reader is None or len(found) != 1 or found[0].stamp == self._stamp:
            return
        self._cursor = self._cursor or _first_cursor(tx, found[0])
        if self._cursor is None:
            return
        for events in reader.read(found[0], self._cursor):
            if self._cursor.restarted:
                self._cursor.restarted, self._lookout = False, Lookout()
            for event in events:
                self._see(event, prompt)
        self._stamp = found[0].stamp

    def _see(self, event: Event, prompt: str) -> None:
        """A prompt ends the moments of the turn before it, but not until its own hook has had them."""
        before = self._lookout.latest
        self._lookout.see(event)
        if isinstance(event, Prompt) and event.text == prompt:
            self._lookout.latest = self._lookout.latest or before


def _first_cursor(tx: Tx, transcript: Transcript) -> Cursor | None:
    if transcript.path.stat().st_size <= _MOST_BYTES:
        return Cursor()
    address = address_of(transcript)
    bookmark = transcripts.bookmarks(tx, [address[0]]).get(address)
    return Cursor(deepcopy(bookmark.cursor)) if bookmark else None


_live: Lru[tuple[str, str], LiveTranscript] = Lru(_MOST_SESSIONS)


def of_session(project_id: str, session_id: str) -> LiveTranscript:
    return _live.get_or_make((project_id, session_id), LiveTranscript)
