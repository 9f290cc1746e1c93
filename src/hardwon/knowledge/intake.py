"""The entries that one batch of drafts may meet, read at once, and what the batch changes, written at once."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hardwon.model import Entry
from hardwon.store import entries, entry_history, likeness
from hardwon.store.engine.database import Tx
from hardwon.store.entry_history import Change
from hardwon.store.sessions import sightings

_MOST_COMPARED = 16


class Intake:
    def __init__(self, tx: Tx, arriving: Sequence[Entry], digests: Iterable[str]) -> None:
        self.tx = tx
        self._holders = likeness.holders(tx, (key for entry in arriving for key in likeness.keys_of(entry)))
        self._seen = sightings.known(tx, digests)
        likely = {entry_id for entry in arriving for entry_id in self._likeliest(entry)}
        self._entries = entries.get_many(tx, likely | set(self._seen.values()))
        self._changed: dict[int, Entry] = {}
        self._history: list[Change] = []
        self._sighted: dict[str, int] = {}
        self._last_id = entries.last_id(tx)
        self._unreserved = 0

    def _likeliest(self, entry: Entry) -> list[int]:
        """The ids of the entries that are most like this one.

        A shared key counts for more the fewer entries hold it.
        """
        shared: Counter[int] = Counter()
        for key in likeness.keys_of(entry):
            ids = self._holders.get(key, [])
            for entry_id in ids:
                shared[entry_id] += likeness.CROWD**2 // len(ids)
        return sorted(shared, key=lambda entry_id: (-shared[entry_id], -entry_id))[:_MOST_COMPARED]

    def get(self, entry_id: int) -> Entry | None:
        if entry_id not in self._entries:
            self._entries |= entries.get_many(self.tx, [entry_id])
        return self._entries.get(entry_id)

    def look_alikes(self, entry: Entry) -> list[Entry]:
        return [found for entry_id in self._likeliest(entry) if (found := self.get(entry_id))]

    def seen_as(self, digest: str | None) -> int | None:
        return self._seen.get(digest) if digest else None

    def sight(self, digest: str | None, entry: Entry) -> None:
        if digest:
            self._seen[digest] = self._sighted[digest] = entry.id

    def new_id(self) -> int:
        self._last_id += 1
        self._unreserved += 1
        return self._last_id

    def put(self, entry: Entry, change: Change) -> None:
        for key in likeness.keys_of(entry):
            ids = self._holders.setdefault(key, [])
            if len(ids) < likeness.CROWD and entry.id not in ids:
                ids.append(entry.id)
        self._entries[entry.id] = self._changed[entry.id] = entry
        self._history.append(change)

    def flush(self) -> None:
        if self._unreserved:
            entries.new_ids(self.tx, self._unreserved)
        entries.save(self.tx, *self._changed.values())
        entry_history.record(self.tx, *self._history)
        sightings.record(self.tx, self._sighted)
        self._changed, self._history, self._sighted, self._unreserved = {}, [], {}, 0
