"""What a person needs in order to judge an entry: its whole text, where it came from, and how its code stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from hardwon.checkout.anchors.check import State, anchoring
from hardwon.checkout.nodes.view import as_seen
from hardwon.knowledge import lookup
from hardwon.knowledge.feedback import Verdict, verdicts
from hardwon.model import Entry, Fact, Ref, Source
from hardwon.project.workspace import Workspace
from hardwon.store import entries

_MOST_NAMED = 4


@dataclass(frozen=True)
class Grounds:
    """For an entry, or for its fact `id.fact`. `intact`, `changed` and `gone` name the code that it is anchored to.

    `withheld_facts` are the numbers of the facts that have been called wrong or outdated.
    """

    id: Ref
    entry: Entry
    intact: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    withheld_facts: frozenset[int] = frozenset()

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(fact for fact in self.entry.facts if self.id.fact in (None, fact.number))

    @property
    def source(self) -> Source | None:
        """Where it was first said."""
        return min(self.entry.sources, key=lambda source: source.time, default=None)

    @property
    def code(self) -> str:
        """How its code stands in this checkout, in a sentence or two; nothing if it is tied to none."""
        trouble = []
        if self.gone:
            trouble.append(f"Its code is gone: {_some(self.gone)}.")
        if self.changed:
            trouble.append(f"Its code has changed since: {_some(self.changed)}.")
        if self.intact and not trouble:
            return f"Its code is unchanged: {_some(self.intact)}."
        return " ".join(trouble)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _of(ws: Workspace, ref: Ref, entry: Entry, verdict: Verdict) -> Grounds:
    own = tuple(anchor for anchor in entry.anchors if ref.fact in (None, anchor.fact))
    checked = anchoring(ws.checkout, replace(entry, anchors=own)).checked

    def named(state: State) -> tuple[str, ...]:
        return tuple(dict.fromkeys(one.name for one in checked if one.state == state))

    return Grounds(ref, entry, named("intact"), named("changed"), named("gone"), verdict.withheld_facts)


def _of_each(ws: Workspace, wanted: Mapping[Ref, Entry]) -> dict[Ref, Grounds]:
    with ws.db.read() as tx:
        found = verdicts(tx, wanted)
    return {ref: _of(ws, ref, entry, found.get(Ref("entry", entry.id), Verdict())) for ref, entry in wanted.items()}


def grounds(ws: Workspace, refs: Sequence[Ref]) -> dict[Ref, Grounds]:
    """For those of `refs` that name an entry or a fact, with the text that this checkout has for it."""
    with ws.db.read() as tx:
        found = entries.get_many(tx, {ref.id for ref in refs if ref.kind == "entry"})
        found |= {entry.id: entry for entry in as_seen(tx, ws.checkout, found.values())}
    return _of_each(ws, {ref: found[ref.id] for ref in refs if ref.kind == "entry" and ref.id in found})


def grounds_for(ws: Workspace, item_id: str | int) -> Grounds:
    """For one entry or fact, by any of its names."""
    with ws.db.read() as tx:
        lookup.entry(tx, item_id)
        ref, _ = lookup.item(tx, item_id)
    return grounds(ws, [ref])[ref]


def grounds_of(ws: Workspace, listed: Sequence[Entry]) -> list[Grounds]:
    """For each of these entries as it is given, in their order."""
    return list(_of_each(ws, {Ref("entry", entry.id): entry for entry in listed}).values())
