"""A scratch store that is filled, as its clock moves on, with what a project knew at each time."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from hardwon.model import SYSTEM, Clock, Entry, Excerpt
from hardwon.project.sessions import embed
from hardwon.project.workspace import Workspace
from hardwon.recall.items import Item
from hardwon.store import entries, entry_lists, excerpts, projects
from hardwon.store.engine.database import ProjectStore, Store
from hardwon.store.index import backlog
from hardwon.store.sessions import transcripts

# The store keeps when an exchange began, and not when it ended. No reply is taken to have lasted longer than this.
_LONGEST_TURN = timedelta(minutes=15)


@contextmanager
def scratch(like: Workspace, clock: Clock, folder: Path | None = None) -> Iterator[Workspace]:
    """A project with the same settings and no checkout, in a store of its own: a temporary one, or that in `folder`."""
    with TemporaryDirectory(prefix="hardwon-replay-") as temporary:
        home = folder or Path(temporary)
        store = Store.in_folder(home)
        try:
            project_id = projects.find_or_create(store, ["replay"], "replay", None, clock())
            db = ProjectStore(store, project_id, SYSTEM, clock, like.db.redactor)
            yield Workspace(
                home, db, None, replace(like.settings, context_injection=True, auto_narrative=False), like.env
            )
        finally:
            store.close()


@dataclass(frozen=True)
class _Arrival:
    time: datetime
    key: str
    item: Item


class _Clock:
    def __init__(self) -> None:
        self.now = datetime.fromtimestamp(0, UTC)

    def __call__(self) -> datetime:
        return self.now


def _arrivals(source: Workspace) -> list[_Arrival]:
    """Each item with the time from which a prompt could have been given it."""
    with source.db.read() as tx:
        by_key = dict(entry_lists.every_excerpt(tx))
        found = [_Arrival(entry.created_at, "", entry) for entry in entry_lists.every_entry(tx)]
        endings = {session.id: session.last_active_at for session in transcripts.every_session(tx)}
    starts = {(each.session_id, each.position): each.time for each in by_key.values()}
    for key, each in by_key.items():
        ended = starts.get((each.session_id, each.position + 1)) or endings.get(each.session_id or "", each.time)
        found.append(_Arrival(max(each.time, min(ended, each.time + _LONGEST_TURN)), key, each))
    return sorted(found, key=lambda arrival: arrival.time)


class Stage:
    """`ws` is the scratch project. Its items keep their ids, and the vectors that the source has for them."""

    def __init__(self, source: Workspace, ws: Workspace, clock: _Clock) -> None:
        self.ws = ws
        self._source, self._clock = source, clock
        self._waiting = deque(_arrivals(source))
        self.exchanges = {
            arrival.key: arrival.item
            for arrival in self._waiting
            if isinstance(arrival.item, Excerpt) and arrival.item.kind == "exchange"
        }
        self.ends_at = self._waiting[-1].time if self._waiting else source.db.clock()

    def move_to(self, time: datetime, before: Excerpt | None = None) -> None:
        """Set the clock, and store all that was known by then, other than the exchange that is about to begin."""
        self._clock.now = time
        due: list[_Arrival] = []
        later: list[_Arrival] = []
        while self._waiting and self._waiting[0].time <= time:
            arrival = self._waiting.popleft()
            is_its_own = before is not None and (arrival.item is before or (not arrival.key and arrival.time == time))
            (later if is_its_own else due).append(arrival)
        self._waiting.extendleft(later)
        if not due:
            return
        with self.ws.db.write() as tx:
            project_id = tx.project_id
            excerpts.put(tx, {each.key: each.item for each in due if isinstance(each.item, Excerpt)})
            learnt = (each.item for each in due if isinstance(each.item, Entry))
            entries.save(tx, *(replace(entry, project_id=project_id) for entry in learnt))
        self._copy_vectors()

    def _copy_vectors(self) -> None:
        from hardwon.store.index import vectors

        embedder = embed.embedder_of(self.ws)
        if embedder is None:
            return
        with self._source.db.read() as source, self.ws.db.write() as tx:
            while lacking := backlog.next_items(tx, embedder.name, 500):
                known = vectors.of_items(source, embedder.name, lacking.values())
                nothing = embedder.embed([])
                vectors.put(tx, embedder.name, {document: known.get(ref, nothing) for document, ref in lacking.items()})
        embed.calibrate(self.ws, embedder)


@contextmanager
def staged(source: Workspace) -> Iterator[Stage]:
    clock = _Clock()
    with scratch(source, clock) as ws:
        yield Stage(source, ws, clock)
