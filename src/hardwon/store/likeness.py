"""The index by which an entry's look-alikes are found."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sqlalchemy import delete, insert, select

from hardwon.model import Entry
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.tables.knowledge import likeness
from hardwon.text.signatures import signatures

# A key that this many entries share tells nothing apart, and would make every look-up slower.
CROWD = 24


def keys_of(entry: Entry) -> tuple[int, ...]:
    return signatures(entry.content, entry.title, [fact.text for fact in entry.facts])


def holders(tx: Tx, keys: Iterable[int]) -> dict[int, list[int]]:
    """The ids of the entries that have each key."""
    found: dict[int, list[int]] = {}
    query = select(likeness.c.key, likeness.c.entry_id).filter_by(project_id=tx.project_id)
    for batch in in_batches(set(keys)):
        for key, entry_id in tx.conn.execute(query.where(likeness.c.key.in_(batch))):
            found.setdefault(key, []).append(entry_id)
    return found


def put(tx: Tx, reworded: Sequence[Entry]) -> None:
    """Index these entries under their keys, but not under a key that is crowded already."""
    if not reworded:
        return
    keys = {entry.id: keys_of(entry) for entry in reworded}
    tx.conn.execute(delete(likeness).filter_by(project_id=tx.project_id).where(likeness.c.entry_id.in_(list(keys))))
    crowd = Counter({key: len(ids) for key, ids in holders(tx, (k for some in keys.values() for k in some)).items()})
    rows = []
    for entry_id, some in keys.items():
        crowd.update(some)
        rows += [{"project_id": tx.project_id, "key": key, "entry_id": entry_id} for key in some if crowd[key] <= CROWD]
    if rows:
        tx.conn.execute(insert(likeness), rows)
