"""Changing this machine's copy of shared claims without changing anybody else's."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement


@contextmanager
def only_here(tx: Tx) -> Iterator[None]:
    """Whatever the block does to shared claims counts as agreed, and so is never sent."""
    agreed = agreements.of(tx, "claim", agreements.keys(tx, "claim"))
    before = _digests(tx, set(agreed))
    yield
    moved = {}
    for uid, now in _digests(tx, set(agreed)).items():
        ours = agreed[uid].ours
        # A change that was waiting to be sent still is.
        were_level = [part for part in now if before[uid][part] == ours.get(part)]
        level = {part: now[part] for part in were_level if now[part] != ours[part]}
        if level:
            moved[uid] = Agreement({**ours, **level}, agreed[uid].theirs)
    agreements.save(tx, "claim", moved)


def _digests(tx: Tx, uids: set[str]) -> dict[str, dict[str, str]]:
    if not uids:
        return {}
    from hardwon.team import parts, shared_claims

    shared = shared_claims.as_shared(tx, entries.by_uid(tx, uids).values())
    return {uid: parts.digests(claim) for uid, claim in shared.items()}
