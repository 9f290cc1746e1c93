"""What a compile takes in, and the one transaction in which it does so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from hardwon.checkout.anchors.check import anchoring
from hardwon.checkout.nodes.ids import with_node_ids
from hardwon.checkout.repository import Checkout
from hardwon.knowledge import conflicts, duplicate_or_conflict, lifecycle
from hardwon.knowledge.intake import Intake
from hardwon.model import Entry
from hardwon.store import conflicts as stored_conflicts
from hardwon.store import entries, entry_history, entry_lists, nodes, project_state
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.wiki import claims, compilations
from hardwon.store.wiki.compilations import Outline
from hardwon.wiki import caveats, context, document, generated_pages

_UNSEEN = "wiki.unseen"


@dataclass(frozen=True)
class KeptBack:
    """Pending evidence that turns out to repeat or contradict a claim, such as one that came with a pull."""

    evidence: Entry
    claim: Entry
    contradicts: bool


@dataclass(frozen=True)
class Batch:
    """`again` are compiled claims that a rebuild takes afresh; `retired` counts those that have left the context.

    `on_branches` has the ids of the entries that wait for a branch to be merged, each with that branch.
    `code_gone` has those that wait for code to return, each with its name.
    With `shown`, a person has seen what is pending.
    """

    pending: tuple[Entry, ...]
    kept_back: tuple[KeptBack, ...]
    again: tuple[Entry, ...]
    retired: int
    rebuild: bool
    on_branches: Mapping[int, str] = field(default_factory=dict)
    code_gone: Mapping[int, str] = field(default_factory=dict)
    shown: bool = False

    @property
    def publishes(self) -> bool:
        return bool(self.pending or self.again or self.retired)

    @property
    def as_claims(self) -> list[Entry]:
        return [e if e.claim_class == "claim" else replace(e, claim_class="claim") for e in self.pending]


def retired_since(tx: Tx, last: Outline | None) -> int:
    """How many claims of the last compilation's context have since been dismissed or superseded, or gone stale."""
    return claims.count_retired(tx, last.cited) if last else 0


def _kept_back(tx: Tx, evidence: Sequence[Entry]) -> list[KeptBack]:
    found = []
    for some in in_batches(evidence, 500):
        intake = Intake(tx, some, ())
        for entry in some:
            for other in intake.look_alikes(entry):
                if other.claim_class != "claim" or not other.live or set(other.paths) != set(entry.paths):
                    continue
                relation = duplicate_or_conflict.relation(entry.content, other.content)
                facts = bool(entry.facts or other.facts)
                if relation in ("same", "repeat") and (not facts or entry.facts == other.facts):
                    found.append(KeptBack(entry, other, contradicts=False))
                    break
                if relation == "conflict" and not facts and not stored_conflicts.between(tx, entry.id, other.id):
                    found.append(KeptBack(entry, other, contradicts=True))
                    break
    return found


def waiting_for_branches(checkout: Checkout | None, pending: Sequence[Entry]) -> dict[int, str]:
    """The entries that were learnt only on an unmerged branch, by id, with that branch.

    A node does not say where it was learnt, so teammates would take what holds on one branch for true on all.
    """
    found = {entry.id: caveats.unmerged_branch_of(checkout, entry) for entry in pending}
    return {number: branch for number, branch in found.items() if branch}


def _waiting_for_code(checkout: Checkout | None, pending: Sequence[Entry]) -> dict[int, str]:
    """The entries that cite code which is gone, by id, with the name of that code. `check` would refuse their nodes."""
    found = {}
    for entry in pending:
        gone = [one.name for one in anchoring(checkout, entry).checked if one.state == "gone"]
        if gone:
            found[entry.id] = gone[0]
    return found


def plan(tx: Tx, checkout: Checkout | None, rebuild: bool = False) -> Batch:
    pending = entry_lists.matching(tx, entry_lists.PENDING)
    on_branches = waiting_for_branches(checkout, pending)
    pending = [entry for entry in pending if entry.id not in on_branches]
    code_gone = _waiting_for_code(checkout, pending)
    pending = [entry for entry in pending if entry.id not in code_gone]
    kept_back = _kept_back(tx, [entry for entry in pending if entry.claim_class == "evidence"])
    kept_ids = {kept.evidence.id for kept in kept_back}
    return Batch(
        tuple(entry for entry in pending if entry.id not in kept_ids),
        tuple(kept_back),
        tuple(generated_pages.published_here(tx, checkout)) if rebuild else (),
        retired_since(tx, compilations.latest(tx)),
        rebuild,
        on_branches,
        code_gone,
    )


def outline_of(tx: Tx, batch: Batch) -> Outline:
    """The compilation that this batch would make, but for what its context cites."""
    recent = context.by_value(batch.pending or batch.again, tx.now)[: context.RECENT_NAMED]
    return Outline(
        id=compilations.next_id(tx),
        kind="rebuild" if batch.rebuild else "compile",
        compiled_at=tx.now,
        entries_compiled=len(batch.pending) + len(batch.again),
        entries_retired=batch.retired,
        recent=[claim.id for claim in recent],
        cited=[],
    )


def document_before(tx: Tx, checkout: Checkout | None, budget: int, batch: Batch) -> str:
    """The context document before this batch. If claims were retired, it is the last snapshot, which still has them."""
    last = compilations.latest(tx)
    snapshot = compilations.get(tx, last.id) if last and batch.retired else None
    if snapshot:
        generated = snapshot.context_after.partition(context.MARKER)[2].strip()
    else:
        generated = document.render(tx, checkout, budget, last).text
    return document.with_hand_written(tx, checkout, generated).context_document


def settle_kept_back(tx: Tx, batch: Batch) -> None:
    for kept in batch.kept_back:
        if kept.contradicts:
            why = duplicate_or_conflict.contradiction(kept.evidence.content, kept.claim.content) or "they disagree"
            conflicts.open_conflict(tx, kept.evidence, kept.claim, why)
        else:
            lifecycle.hold(tx, kept.evidence, f"it repeats {kept.claim.label}")


def unseen(tx: Tx) -> set[int]:
    """The ids of the entries that no person wrote, and that a compile published without showing them."""
    return set(project_state.get(tx, _UNSEEN, []))


def _note_unseen(tx: Tx, batch: Batch) -> None:
    automatic = {entry.id for entry in batch.pending if not entry.reviewed and entry.origin != "person"}
    if batch.shown:
        project_state.put(tx, _UNSEEN, sorted(unseen(tx) - automatic))
    else:
        project_state.put(tx, _UNSEEN, sorted(unseen(tx) | automatic))


def publish(tx: Tx, checkout: Checkout | None, budget: int, batch: Batch) -> context.Generated:
    """Make the batch compiled claims whose node files are pending, and record the compilation."""
    before, outline = document_before(tx, checkout, budget, batch), outline_of(tx, batch)
    named = with_node_ids(tx, checkout, batch.as_claims)
    entries.save(tx, *(replace(claim, compiled_at=tx.now, updated_at=tx.now) for claim in named))
    claims.mark_compiled(tx, [claim.id for claim in batch.again])
    nodes.queue_writes(tx, [claim.id for claim in named])
    why = f"in compilation {outline.id}"
    promoted = (entry for entry in batch.pending if entry.claim_class == "evidence")
    entry_history.record(
        tx, *(entry_history.made(tx, entry.id, "promoted", why, claim_class="evidence") for entry in promoted)
    )
    entry_history.record(tx, *(entry_history.made(tx, claim.id, "compiled", why) for claim in named))
    project_state.remove(tx, generated_pages.HIDDEN)
    _note_unseen(tx, batch)

    generated = document.render(tx, checkout, budget, outline)
    after = document.with_hand_written(tx, checkout, generated.text).context_document
    cited = {claim.id for claim in generated.claims}.union(outline.recent)
    compilations.add(tx, replace(outline, cited=sorted(cited)), tx.redactor(before), tx.redactor(after))
    return generated
