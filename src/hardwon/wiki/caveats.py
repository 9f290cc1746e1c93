"""Which claims the wiki holds back, and what it must say beside the others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from hardwon.checkout.anchors.check import anchoring
from hardwon.checkout.git.branches import unmerged_branch
from hardwon.checkout.repository import Checkout
from hardwon.model import Entry
from hardwon.store import conflicts, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.feedback import Feedback

_LABELS = re.compile(
    r"(?: \((?:disputed|reported to need an update|code changed since: `[^`]*`|from the unmerged branch `[^`]*`)\))+$"
)


@dataclass(frozen=True)
class Caveat:
    """The reasons to doubt a claim that is shown. `changed` is a file, and `branch` is unmerged."""

    in_conflict: bool = False
    needs_update: bool = False
    changed: str | None = None
    branch: str | None = None

    @property
    def is_grave(self) -> bool:
        """Whether there is more against the claim than an edit to a file that it names."""
        return self.in_conflict or self.needs_update or self.branch is not None

    @property
    def labels(self) -> str:
        """What follows the claim's citation."""
        labels = []
        if self.in_conflict:
            labels.append("disputed")
        if self.needs_update:
            labels.append("reported to need an update")
        if self.changed:
            labels.append(f"code changed since: {_as_code(self.changed)}")
        if self.branch:
            labels.append(f"from the unmerged branch {_as_code(self.branch)}")
        return "".join(f" ({label})" for label in labels)


NO_CAVEAT = Caveat()
Caveats = Mapping[int, Caveat]


@dataclass(frozen=True)
class Vetted:
    """`claims` may be shown, and have lost the facts that may not. `caveats` has only the claims that have one."""

    claims: list[Entry]
    caveats: Caveats
    called_wrong: list[Entry]
    code_gone: list[Entry]


def _as_code(name: str) -> str:
    return f"`{' '.join(name.replace('`', ' ').split())}`"


def without_labels(row: str) -> str:
    """A rendered row as it would be with no caveat."""
    return _LABELS.sub("", row)


def unmerged_branch_of(checkout: Checkout | None, claim: Entry) -> str | None:
    """The other branch on which alone the claim was learnt. A person who pins a claim says that it holds anyway."""
    if claim.pinned:
        return None
    return unmerged_branch(checkout, [source.branch for source in claim.sources])


def _complaints(tx: Tx) -> Mapping[int, list[Feedback]]:
    by_entry = defaultdict(list)
    for given in feedback.unsettled(tx):
        if given.about.kind == "entry":
            by_entry[given.about.id].append(given)
    return by_entry


def vet(tx: Tx, checkout: Checkout | None, claims: Iterable[Entry]) -> Vetted:
    """Judge claims by their feedback and conflicts, and by the code and the branches of a checkout if one is given."""
    complaints = _complaints(tx)
    in_conflict = {side for found in conflicts.every_open(tx) for side in (found.newer_id, found.older_id)}
    shown, called_wrong, code_gone = [], [], []
    caveats = {}
    for claim in claims:
        own = complaints.get(claim.id, [])
        wrong = {given.about.fact for given in own if given.type in feedback.WITHHOLDING}
        code = anchoring(checkout, claim)
        facts = tuple(fact for fact in claim.facts if fact.number not in wrong | code.gone_facts)
        if code.gone:
            code_gone.append(claim)
        elif None in wrong or (claim.facts and not facts):
            called_wrong.append(claim)
        else:
            shown.append(claim if facts == claim.facts else replace(claim, facts=facts))
            caveat = Caveat(
                in_conflict=claim.id in in_conflict,
                needs_update=any(given.type not in feedback.WITHHOLDING for given in own),
                changed=next(iter(code.changed), None),
                branch=unmerged_branch_of(checkout, claim) if checkout else None,
            )
            if caveat != NO_CAVEAT:
                caveats[claim.id] = caveat
    return Vetted(shown, caveats, called_wrong, code_gone)
