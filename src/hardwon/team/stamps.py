"""When each part of a claim last changed on the server, by the server's own clock.

A member who holds a later stamp than the server has a change that the server lost in a restore. The member sends it
again with its stamp, so that of several members the one who saw most has the last word.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from hardwon.knowledge import deliberate
from hardwon.model import Entry
from hardwon.store import entry_history
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.team import shared_claims
from hardwon.team.parts import ENTRY_FIELDS, TEXT
from hardwon.team.wire import SharedClaim

# The stamp of a part that has not changed since the claim was made.
NEVER = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class Seen:
    """On a member's machine: the latest stamp known of each part, and the parts that the server has lost."""

    stamps: Mapping[str, datetime] = field(default_factory=dict)
    lost: frozenset[str] = frozenset()

    def later_than(self, stamps: Mapping[str, datetime]) -> frozenset[str]:
        return frozenset(part for part, stamp in self.stamps.items() if stamp > stamps.get(part, NEVER))

    def updated(self, stamps: Mapping[str, datetime], lost: Collection[str]) -> "Seen":
        later = {part: stamp for part, stamp in stamps.items() if stamp > self.stamps.get(part, NEVER)}
        return Seen({**self.stamps, **later}, frozenset(lost))


def seen(tx: Tx, uids: Collection[str]) -> dict[str, Seen]:
    found = dict.fromkeys(uids, Seen())
    for uid, row in agreements.of(tx, "stamps", uids).items():
        found[uid] = Seen({part: datetime.fromisoformat(at) for part, at in row.ours.items()}, frozenset(row.theirs))
    return found


def note_seen(tx: Tx, by_uid: Mapping[str, Seen]) -> None:
    rows = {
        uid: Agreement({part: at.isoformat() for part, at in one.stamps.items()}, dict.fromkeys(one.lost, "lost"))
        for uid, one in by_uid.items()
    }
    agreements.save(tx, "stamps", rows)


def stamped(tx: Tx, claims: Collection[Entry]) -> dict[str, SharedClaim]:
    """On the server: the shared claims with their stamps, which for what was sent again are the first ones."""
    history = entry_history.of_entries(tx, (entry.id for entry in claims))
    shared = shared_claims.from_states(tx, {e.uid: deliberate.states(e, history.get(e.id, ())) for e in claims})
    resent = agreements.of(tx, "resent", shared)
    for entry in claims:
        stamps: dict[str, datetime] = {}
        for change in history.get(entry.id, ()):
            names = deliberate.fields_changed(change)
            stamps |= {part: change.time for part, fields in ENTRY_FIELDS.items() if names.intersection(fields)}
        row = resent.get(entry.uid, Agreement())
        for part, times in row.ours.items():
            first, again = map(datetime.fromisoformat, times.split())
            if stamps.get(part, NEVER) <= again:
                stamps[part] = first
        earlier = [*shared[entry.uid].earlier, *row.theirs.get("earlier", "").split()]
        shared[entry.uid] = shared[entry.uid].model_copy(update={"stamps": stamps, "earlier": earlier})
    return shared


def note_resent(tx: Tx, claims: Collection[SharedClaim]) -> None:
    """On the server: keep the stamps that these came with, and the texts that they had replaced before the restore."""
    rows = agreements.of(tx, "resent", (claim.uid for claim in claims))
    for claim in claims:
        row = rows.get(claim.uid, Agreement())
        times = {part: f"{min(at, tx.now).isoformat()} {tx.now.isoformat()}" for part, at in claim.stamps.items()}
        earlier = {"earlier": " ".join(claim.earlier[: shared_claims.EARLIER_TEXTS])} if TEXT in times else row.theirs
        rows[claim.uid] = Agreement({**row.ours, **times}, earlier)
    agreements.save(tx, "resent", rows)
