"""On a team a claim moves on while its node stays as it was. What the team has replaced, a node cannot bring back."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from hardwon.checkout.nodes.fields import TEXT_FIELDS, Says, says_of
from hardwon.knowledge import deliberate, lifecycle, receive
from hardwon.model import Entry
from hardwon.store import entries, entry_history, nodes
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.text.plain import digest

_TEXT = "text"
_HEARD_KEPT = 20


def _digests(says: Says) -> dict[str, str]:
    """A digest of each field. The content and the facts count as one text."""
    found = {name: digest(json.dumps(value))[:16] for name, value in says.items() if name not in ("content", "facts")}
    return found | {_TEXT: deliberate.text_digest(says["content"], (text for _, text in says["facts"]))}


@dataclass(frozen=True)
class TeamClaim:
    """What a shared claim says `now`, and by field the digests of all the values that the team is known to have met."""

    now: Says
    known: Mapping[str, set[str]]

    def newer_fields(self, says: Says) -> dict[str, Any]:
        """The team's value of each field in which a node has one that the team has replaced or turned down."""
        now = _digests(self.now)
        names = [name for name, value in _digests(says).items() if value != now[name] and value in self.known[name]]
        if _TEXT in names:
            names = [*(name for name in names if name != _TEXT), *TEXT_FIELDS]
        return {name: self.now[name] for name in names}

    def own_fields(self, says: Says) -> set[str]:
        """The fields in which a node has a value that the team has never met, as after an edit by hand."""
        names = {name for name, value in _digests(says).items() if value not in self.known[name]}
        return names.union(TEXT_FIELDS) - {_TEXT} if _TEXT in names else names


def _shared_among(tx: Tx, claims: Collection[Entry]) -> dict[str, Agreement]:
    """The agreements, by uid, of those claims that are shared through the server that this machine is logged in to."""
    agreed = agreements.of(tx, "claim", (entry.uid for entry in claims))
    return {} if not agreed or agreements.has_left(tx) else agreed


def team_claims(tx: Tx, claims: Collection[Entry]) -> dict[int, TeamClaim]:
    """What the team knows of each of these claims that is shared, by id."""
    agreed = _shared_among(tx, claims)
    if not agreed:
        return {}
    shared = [entry for entry in claims if entry.uid in agreed]
    history = entry_history.of_entries(tx, (entry.id for entry in shared))
    heard = agreements.of(tx, "committed", agreed)
    found = {}
    for entry in shared:
        past = [says_of(state) for state in deliberate.states(entry, history.get(entry.id, ()))]
        digests, committed = [_digests(says) for says in past], heard.get(entry.uid, Agreement()).theirs
        known = {name: {*(each[name] for each in digests), *committed.get(name, "").split()} for name in digests[0]}
        known[_TEXT].update(agreed[entry.uid].theirs.get("earlier", "").split())
        found[entry.id] = TeamClaim(past[-1], known)
    return found


def undone_successors(tx: Tx, claims: Collection[Entry]) -> dict[int, set[int]]:
    """By id, what each shared claim was once superseded by and is no longer. Its node may still name that."""
    agreed = _shared_among(tx, claims)
    shared = [entry for entry in claims if entry.uid in agreed]
    history = entry_history.of_entries(tx, (entry.id for entry in shared))
    found = {}
    for entry in shared:
        *earlier, last = deliberate.states(entry, history.get(entry.id, ()))
        once = {state.superseded_by for state in earlier if state.superseded_by}
        found[entry.id] = once - {last.superseded_by}
    return found


def is_undone(tx: Tx, claim: Entry, successor: Entry) -> bool:
    """Whether the team has taken back the claim's supersession by this entry."""
    return successor.id in undone_successors(tx, [claim]).get(claim.id, ())


def without_nodes(tx: Tx, claims: Collection[Entry]) -> dict[int, Entry]:
    """By id, those that are shared, as they are without anything that a node file has made of them."""
    agreed = _shared_among(tx, claims)
    shared = {entry.id: entry for entry in claims if entry.uid in agreed}
    history = entry_history.of_entries(tx, nodes.bases(tx, shared))
    for entry_id, changes in history.items():
        entry = shared[entry_id]
        shared[entry_id] = replace(
            lifecycle.changed(tx, deliberate.last_state(entry, changes)), updated_at=entry.updated_at
        )
    return shared


def drop_what_nodes_said(tx: Tx, entry_ids: Collection[int]) -> None:
    """Some files of these claims have gone. Shared ones that no checkout has a node of are the team's again."""
    files = nodes.files_by_checkout(tx, entry_ids)
    gone = [entry_id for entry_id, places in files.items() if all(file.state != "held" for file in places.values())]
    stored = entries.get_many(tx, gone)
    as_shared = without_nodes(tx, stored.values())
    changed = {entry_id: entry for entry_id, entry in as_shared.items() if says_of(entry) != says_of(stored[entry_id])}
    receive.receive(tx, list(changed.values()), deliberate.FROM_NODE)
    bases = nodes.bases(tx, changed)
    nodes.save_bases(tx, [replace(base, says=says_of(changed[entry_id])) for entry_id, base in bases.items()])


def fields_to_spare(tx: Tx, entry: Entry, says: Says, since: datetime) -> set[str]:
    """The fields of a shared claim's node that hold words of its own, and that nobody has changed here `since`.

    The store may have a teammate's value for them, and an act such as a pin must not write that over the file's.
    """
    team = team_claims(tx, [entry]).get(entry.id)
    if team is None:
        return set()
    changed_here: set[str] = set()
    for change in entry_history.of_entries(tx, [entry.id]).get(entry.id, ()):
        if change.time >= since and change.detail != deliberate.FROM_NODE:
            changed_here |= deliberate.fields_changed(change)
    if changed_here.intersection(("content", "facts")):
        changed_here.update(TEXT_FIELDS)
    return team.own_fields(says) - changed_here


def note_heard(tx: Tx, by_uid: Mapping[str, Says]) -> None:
    """Record what these claims' nodes say on the default branch."""
    rows = dict.fromkeys(by_uid, Agreement()) | agreements.of(tx, "committed", by_uid)
    for uid, says in by_uid.items():
        values = {name: [*rows[uid].theirs.get(name, "").split(), new] for name, new in _digests(says).items()}
        rows[uid] = Agreement(theirs={name: " ".join(some[-_HEARD_KEPT:]) for name, some in values.items()})
    agreements.save(tx, "committed", rows)
