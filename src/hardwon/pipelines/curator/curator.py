"""The curator pipeline: every batch is put to the model, and then all its actions are carried out at once."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from hardwon.checkout.anchors.record import with_anchors
from hardwon.checkout.nodes import ids
from hardwon.errors import BadInput
from hardwon.knowledge import lifecycle
from hardwon.llm.calls import NoCall
from hardwon.model import Progress, Source, no_progress
from hardwon.pipelines import prompts, session_logs
from hardwon.pipelines.curator import actions, batches, pending_conflicts
from hardwon.pipelines.curator.actions import Ruling
from hardwon.pipelines.curator.batches import Search, Waiting
from hardwon.pipelines.model_call import ModelRequest, WorkFailed, ask, new_run_id
from hardwon.pipelines.outcomes import Dropped, Failed, InConflict, Outcome, Written
from hardwon.pipelines.proposal import draft_of
from hardwon.pipelines.schemas import CuratorAction, CuratorOutputSchema, ProposedNode, level_of
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site
from hardwon.public import as_json
from hardwon.store import entries, project_state
from hardwon.store.engine.database import Tx
from hardwon.store.models import proposals
from hardwon.store.models.proposals import Proposal

PROMPT = "curator"
BATCH_FAILED = "batch_failed"

_UNFINISHED_RUN = "curator run"


@dataclass(frozen=True)
class Curated:
    """Each candidate that was dealt with is in exactly one of the four lists. `remaining` counts those that wait."""

    run_id: str
    nodes_written: tuple[Written, ...]
    failures: tuple[Failed, ...]
    conflicts: tuple[InConflict, ...]
    dropped: tuple[Dropped, ...]
    remaining: int
    stopped: str | None


def request(site: Site, search: Search, batch: Sequence[Waiting], run_id: str = "") -> ModelRequest:
    return ModelRequest(prompts.load(site.checkout, PROMPT), run_id, batches.material(site, search, batch))


def _rulings(site: Site, batch: Sequence[Waiting], answer: CuratorOutputSchema) -> list[Ruling | Failed]:
    """The first action for each candidate. One for a candidate that the batch does not hold has nothing to act on."""
    given = {action.candidate_origin: action for action in reversed(answer.actions)}
    shown = {candidate.proposal: site.db.redactor(candidate.proposal.origin) for candidate in batch}
    if given and given.keys().isdisjoint(shown.values()):
        first = next(iter(shown.values()))
        raise WorkFailed(f"no candidate_origin in the answer is of this batch, which begins with {first}")
    found: list[Ruling | Failed] = []
    for proposal, origin in shown.items():
        if (action := given.get(origin)) is None:
            found.append(Failed(proposal.origin, "no_action", "the answer has no action for this candidate"))
            continue
        drafts = [draft_of(action.proposed_node, Source(proposal.captured_at, "model"))] if action.proposed_node else []
        anchors = tuple(anchor for draft in with_anchors(site.checkout, drafts) for anchor in draft.anchors)
        ruling = Ruling(proposal, action, anchors)
        found.append(actions.flaw(ruling) or ruling)
    return found


def _written_earlier(tx: Tx, origins: Collection[str]) -> list[int]:
    """The nodes that earlier `--apply` commands wrote in the run that left these candidates waiting."""
    run = project_state.get(tx, _UNFINISHED_RUN, {"waiting": [], "written": []})
    return list(run["written"]) if set(run["waiting"]).intersection(origins) else []


def _outcome(site: Site, tx: Tx, proposal: Proposal, verdict: Ruling | Failed | None) -> Outcome:
    """Act on one verdict. The evidence is read again, since a person may have acted on it while the model thought."""
    entry = entries.get(tx, proposal.entry_id)
    if entry is None:
        return Dropped(proposal.origin, "", "It has been forgotten.")
    if verdict is None or Waiting(proposal, entry).rejected:
        return Dropped(proposal.origin, entry.title, f"{entry.label} has been dismissed or superseded.")
    outcome = verdict if isinstance(verdict, Failed) else actions.carry_out(site, tx, entry, verdict)
    if isinstance(outcome, Failed) and entry.claim_class == "evidence":
        lifecycle.hold(tx, entry, f"the curator failed on it ({outcome.reason}): {outcome.detail}")
    return outcome


def _record(tx: Tx, run_id: str, proposal: Proposal, verdict: Ruling | Failed | None, outcome: Outcome) -> None:
    """Note that a candidate has been curated. One whose batch got no usable answer goes on waiting."""
    unanswered = isinstance(outcome, Failed) and outcome.reason == BATCH_FAILED
    if unanswered or entries.get(tx, proposal.entry_id) is None:
        return
    if isinstance(outcome, InConflict):
        proposal = replace(proposal, conflict_id=int(outcome.id.removeprefix("C")))
        node = verdict.action.proposed_node if isinstance(verdict, Ruling) else None
        if node:
            proposal = replace(proposal, proposed_id=node.id, summary=node.summary)
    proposals.save(tx, replace(proposal, run_id=run_id, curated_at=tx.now))


def _apply(
    site: Site, run_id: str, candidates: Sequence[Waiting], verdicts: Sequence[Ruling | Failed], by_hand: bool
) -> list[Outcome]:
    by_origin = {candidate.proposal.origin: candidate.proposal for candidate in candidates}
    outcomes = []
    with site.db.write() as tx:
        earlier = _written_earlier(tx, by_origin) if by_hand else []
        written = {str(node.node_id): node.confidence for node in entries.get_many(tx, earlier).values()}
        rulings = actions.one_for_each_node([verdict for verdict in verdicts if isinstance(verdict, Ruling)], written)
        work: list[tuple[Proposal, Ruling | Failed | None]] = [(c.proposal, None) for c in candidates if c.rejected]
        work += [(ruling.proposal, ruling) for ruling in rulings]
        work += [(by_origin[v.candidate_origin], v) for v in verdicts if isinstance(v, Failed)]
        for proposal, verdict in work:
            outcomes.append(_outcome(site, tx, proposal, verdict))
            _record(tx, run_id, proposal, verdict, outcomes[-1])
        earlier += (outcome.entry_id for outcome in outcomes if isinstance(outcome, Written))
        project_state.put(
            tx, _UNFINISHED_RUN, {"waiting": [left.origin for left in proposals.waiting(tx)], "written": earlier}
        )
    return outcomes


def _mark_logs(site: Site, run_id: str, logs: Sequence[SessionLog], errors: Mapping[str, str]) -> int:
    """Write in each log that it was curated, or its error. Returns how many candidates still wait."""
    with site.db.read() as tx:
        pending_conflicts.write(tx, site.checkout)
        left = [proposal.session_id for proposal in proposals.waiting(tx)]
        proposed = {proposal.session_id for proposal in proposals.every(tx)}
    processed = {"curator_processed_at": as_json(tx.now), "curator_run_id": run_id, "curator_error": None}
    for log in logs:
        was_read = log.status == "done" or log.session_id in proposed
        with session_logs.locked(site), suppress(BadInput):
            if log.session_id in errors:
                session_logs.change(log.path, {"curator_error": errors[log.session_id]})
            elif was_read and log.session_id not in left and "curator_processed_at" not in log.values:
                session_logs.change(log.path, processed)
    return len(left)


def curate(
    site: Site,
    search: Search,
    logs: Sequence[SessionLog],
    candidates: Sequence[Waiting],
    progress: Progress = no_progress,
    answer: str | None = None,
) -> Curated:
    """Put the candidates to the model a batch at a time, and carry out its actions."""
    run_id, work = new_run_id(site.db.clock()), batches.in_batches(candidates)
    verdicts: list[Ruling | Failed] = []
    errors: dict[str, str] = {}
    stopped = None
    for number, batch in enumerate(work):
        progress("Curating", number, len(work))
        try:
            verdicts += _rulings(
                site, batch, ask(site, request(site, search, batch, run_id), CuratorOutputSchema, answer)
            )
        except NoCall as error:
            stopped = str(error)
        except WorkFailed as error:
            verdicts += (Failed(candidate.proposal.origin, BATCH_FAILED, error.message) for candidate in batch)
            errors |= {candidate.proposal.session_id: error.message for candidate in batch}
            stopped = error.message if error.stops else None
        except KeyboardInterrupt:
            stopped = "Interrupted. The answers that had come are kept."
        if stopped:
            break
    outcomes = _apply(site, run_id, candidates, verdicts, by_hand=answer is not None)
    return _curated(run_id, outcomes, _mark_logs(site, run_id, logs, errors), stopped)


def _as_written(candidate: Waiting) -> Ruling:
    proposal, entry = candidate.proposal, candidate.entry
    node = ProposedNode(
        id=ids.node_id_for(proposal.kind, entry.title),
        kind=proposal.kind,
        entry_type=entry.entry_type,
        tags=list(entry.tags),
        title=entry.title,
        summary=proposal.summary,
        body=entry.content,
        confidence=level_of(entry.confidence),
    )
    action = CuratorAction(
        action="add",
        candidate_origin=proposal.origin,
        target_node_id=None,
        proposed_node=node,
        rationale="No node covers its subject.",
    )
    return Ruling(proposal, action, entry.anchors)


def keep_new(site: Site, search: Search, logs: Sequence[SessionLog], candidates: Sequence[Waiting]) -> Curated:
    """Add the candidates that there is nothing to compare with. The others go on waiting for the curator."""
    run_id, new = new_run_id(site.db.clock()), batches.on_new_subjects(site, search, candidates)
    outcomes = _apply(site, run_id, new, [_as_written(candidate) for candidate in new], by_hand=False)
    return _curated(run_id, outcomes, _mark_logs(site, run_id, logs, {}), None)


def _curated(run_id: str, outcomes: Sequence[Outcome], remaining: int, stopped: str | None) -> Curated:
    return Curated(
        run_id,
        tuple(outcome for outcome in outcomes if isinstance(outcome, Written)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Failed)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, InConflict)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Dropped)),
        remaining,
        stopped,
    )
