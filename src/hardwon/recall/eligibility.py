"""Whether an item may be served in the asking checkout, and what must be said beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from hardwon.checkout.anchors import check
from hardwon.checkout.git import branches
from hardwon.checkout.nodes import view
from hardwon.checkout.repository import Checkout
from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.items import Item, ref_of
from hardwon.store import conflicts, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.feedback import Feedback
from hardwon.text.dates import local_day

_USEFUL = 1.06
_IRRELEVANT = 0.85
_OTHER_BRANCH = 0.9
_STALE = 0.97
_DOUBTED = 0.6
_MOST_VOTES = 3


@dataclass(frozen=True)
class Vetted:
    """An item as this checkout has it, less the facts that no longer hold.

    `withheld` says why it is not served at all, and `doubted` why it may be searched for but not injected.
    `warnings` must be said beside it. `feedback` and `weights` multiply its score.
    `conflicting` are the ids of the entries that it is in conflict with.
    """

    item: Item
    withheld: str | None = None
    doubted: str | None = None
    warnings: tuple[str, ...] = ()
    feedback: float = 1
    weights: dict[str, float] = field(default_factory=dict)
    lost_facts: frozenset[int] = frozenset()
    changed_facts: frozenset[int] = frozenset()
    conflicting: tuple[int, ...] = ()

    @property
    def reviewed(self) -> bool:
        return isinstance(self.item, Entry) and self.item.reviewed

    @property
    def labels(self) -> tuple[str, ...]:
        """What is shown beside it."""
        return self.warnings if self.reviewed else ("unreviewed", *self.warnings)

    def warned(self, warning: str, **weights: float) -> "Vetted":
        return replace(self, warnings=(*self.warnings, warning), weights=self.weights | weights)


def _with_feedback(vetted: Vetted, given: Sequence[Feedback]) -> Vetted:
    useful, irrelevant = (
        min(sum(each.type == kind for each in given), _MOST_VOTES) for kind in ("useful", "irrelevant")
    )
    vetted = replace(vetted, feedback=_USEFUL**useful * _IRRELEVANT**irrelevant)
    complaints = [each for each in given if each.type in feedback.COMPLAINTS and not each.settled]
    stopping = [each for each in complaints if each.type in feedback.WITHHOLDING]
    if whole := next((each for each in stopping if each.about.fact is None), None):
        warning = f"reported as {whole.type}"
        return replace(vetted.warned(warning, doubt=_DOUBTED), doubted=warning)
    if len(complaints) > len(stopping):
        vetted = vetted.warned("reported to need an update")
    return replace(vetted, lost_facts=frozenset(each.about.fact or 0 for each in stopping))


def _with_anchors(vetted: Vetted, entry: Entry, checkout: Checkout | None, patience: float | None) -> Vetted:
    if not entry.anchors:
        return vetted
    found = check.anchoring(checkout, entry, patience)
    if found.gone:
        return replace(vetted, withheld="the code that it describes is gone from this checkout")
    changed = frozenset(found.changed_facts)
    vetted = replace(vetted, lost_facts=vetted.lost_facts.union(found.gone_facts), changed_facts=changed)
    if found.changed and not changed:
        return vetted.warned(f"{', '.join(found.changed[:2])} changed since")
    return vetted


def _with_lifecycle(vetted: Vetted, entry: Entry, has_node: bool) -> Vetted:
    if entry.superseded_by is not None:
        return replace(vetted, withheld=f"superseded by {entry.label_of(entry.superseded_by)}")
    if not entry.live:
        return replace(vetted, withheld="dismissed")
    if entry.freshness_class == "archived" and not has_node:
        return replace(vetted, withheld=f"archived: last relevant on {local_day(entry.last_relevant_at)}")
    if entry.facts and vetted.lost_facts.issuperset(fact.number for fact in entry.facts):
        return replace(vetted, withheld="none of its facts still holds")
    if entry.freshness_class != "current":
        return vetted.warned(f"stale: last confirmed {local_day(entry.last_relevant_at)}", staleness=_STALE)
    return vetted


def _learnt_on(item: Item) -> tuple[str | None, ...]:
    return (item.branch,) if isinstance(item, Excerpt) else tuple(source.branch for source in item.sources)


def vet(tx: Tx, checkout: Checkout | None, items: Iterable[Item], patience: float | None = None) -> dict[Ref, Vetted]:
    """`patience` is how many seconds git may be waited for; its answer is kept for the next time."""
    by_ref = {ref_of(item): item for item in items}
    stored = [item for item in by_ref.values() if isinstance(item, Entry)]
    seen = {entry.id: entry for entry in view.as_seen(tx, checkout, stored, patience)} if stored else {}
    archived = [entry.id for entry in stored if entry.freshness_class == "archived"]
    with_nodes = view.held(tx, checkout, archived) if archived and checkout else set()
    open_conflicts = conflicts.open_of(tx, seen)
    given = feedback.about(tx, by_ref)
    unmerged: dict[tuple[str | None, ...], str | None] = {}
    found = {}
    for ref, item in by_ref.items():
        if isinstance(item, Entry) and item.id not in seen:
            found[ref] = Vetted(item, withheld="its node is not in this checkout")
            continue
        item = seen[item.id] if isinstance(item, Entry) else item
        vetted = Vetted(item)
        vetted = _with_feedback(vetted, [each for each in given if replace(each.about, fact=None) == ref])
        if isinstance(item, Entry):
            vetted = _with_lifecycle(_with_anchors(vetted, item, checkout, patience), item, item.id in with_nodes)
            others = tuple(each.newer_id + each.older_id - item.id for each in open_conflicts.get(item.id, ()))
            if others:
                names = ", ".join(map(item.label_of, others))
                vetted = replace(vetted.warned(f"disputed by {names}"), conflicting=others)
        learnt_on = _learnt_on(item)
        if learnt_on not in unmerged:
            unmerged[learnt_on] = branches.unmerged_branch(checkout, learnt_on, patience)
        if branch := unmerged[learnt_on]:
            vetted = vetted.warned(f"learnt on unmerged branch {branch}", branch=_OTHER_BRANCH)
        found[ref] = vetted
    return found
