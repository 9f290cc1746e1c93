"""An entry as people made it through hardwon, apart from what node files have said since.

A node file changes with every checkout, stash and reset, so what it says holds only here. The history tells the two
kinds of change apart, and only the deliberate kind is a team's business.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from hardwon.model import Anchor, Entry, Fact
from hardwon.store.entry_history import Change

# The stored detail of every change that a node file made. Histories hold it, so it cannot be reworded.
FROM_NODE = "from its node file"

_TRACKED = frozenset(
    {
        *("title", "content", "facts", "entry_type", "tags", "paths", "anchors", "confidence", "pinned"),
        *("last_relevant_at", "compiled_at", "claim_class", "dismissed", "superseded_by", "supersession_reason"),
    }
)


def text_digest(content: str, facts: Iterable[str]) -> str:
    """The same however the lines are wrapped, as they may be differently in a node file."""
    words = [" ".join(text.split()) for text in (content, *facts)]
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:16]


def _with_values(entry: Entry, stored: Mapping[str, Any]) -> Entry:
    """The entry with values in the form in which a history keeps them."""
    values = {name: value for name, value in stored.items() if name in _TRACKED}
    for name, value in values.items():
        if name == "facts":
            values[name] = tuple(Fact(fact["number"], fact["text"]) for fact in value)
        elif name == "anchors":
            values[name] = tuple(Anchor(**anchor) for anchor in value)
        elif name in ("tags", "paths"):
            values[name] = tuple(value)
        elif name.endswith("_at") and value:
            values[name] = datetime.fromisoformat(value)
    return replace(entry, **values) if values else entry


def fields_changed(change: Change) -> set[str]:
    if change.action == "compiled":
        return {"compiled_at", "claim_class"}
    return change.before.keys() & _TRACKED


def last_state(entry: Entry, history: Sequence[Change]) -> Entry:
    """The entry with each field as it was last set deliberately, or else as it was at first."""
    settled: set[str] = set()
    undone: dict[str, Any] = {}
    for change in reversed(history):
        if change.detail == FROM_NODE:
            undone |= {name: value for name, value in change.before.items() if name not in settled}
        else:
            settled |= fields_changed(change)
    return _with_values(entry, undone)


def states(entry: Entry, history: Sequence[Change]) -> list[Entry]:
    """The entry as it was at first and after each deliberate change; so the last is its `last_state`."""
    results: list[tuple[set[str], Entry]] = []
    state = entry
    for change in reversed(history):
        if change.detail != FROM_NODE and _TRACKED.intersection(change.before):
            results.append((fields_changed(change), state))
        state = _with_values(state, change.before)
    found = [state]
    for names, result in reversed(results):
        found.append(replace(found[-1], **{name: getattr(result, name) for name in names}))
    return [*found[:-1], last_state(entry, history)]
