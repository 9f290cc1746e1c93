"""The proposal pipeline: what a model has not yet read of a session goes to it, and comes back as evidence."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from hardwon.checkout.anchors.record import with_anchors
from hardwon.knowledge import lifecycle
from hardwon.knowledge.add import AddOptions, add_many
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import Draft, Entry, Source
from hardwon.pipelines import session_logs
from hardwon.pipelines.chunks import packed
from hardwon.pipelines.model_call import ModelRequest, WorkFailed, ask
from hardwon.pipelines.prompts import Prompt
from hardwon.pipelines.schemas import CONFIDENCE, Candidate, ProposalOutputSchema, Statement
from hardwon.pipelines.session_logs import SLICE_CHARACTERS, SessionLog
from hardwon.pipelines.site import Site
from hardwon.public import as_json
from hardwon.store.engine.database import Tx
from hardwon.store.models import proposals
from hardwon.store.models.proposals import Proposal

WAITS_FOR_CURATOR = "it waits for the curator"

_LATER_PART = "(The session began earlier. That part has been read already.)\n\n"


@dataclass(frozen=True)
class Slice:
    """One call's worth of a session. `passages` maps digests to text."""

    log: SessionLog
    passages: Mapping[str, str]
    opens_session: bool

    def request(self, prompt: Prompt) -> ModelRequest:
        text = ("" if self.opens_session else _LATER_PART) + "\n\n".join(self.passages.values())
        return ModelRequest(prompt, self.log.session_id, text)


def _sent(tx: Tx, log: SessionLog) -> set[str]:
    """The passages that the model has read: none, if a person has set a completed log back to pending."""
    set_back = log.status != "done" and "proposal_completed_at" in log.values
    return set() if set_back else proposals.sent(tx, log.session_id)


def _slice(log: SessionLog, passages: Mapping[str, str], keys: Iterable[str]) -> Slice:
    chosen = {key: passages.get(key, "") for key in keys}
    return Slice(log, chosen, next(iter(passages), None) in chosen)


def slices(tx: Tx, log: SessionLog) -> list[Slice]:
    passages, sent = log.passages, _sent(tx, log)
    unsent = (key for key in passages if key not in sent)
    return [_slice(log, passages, keys) for keys in packed(unsent, lambda key: len(passages[key]), SLICE_CHARACTERS)]


def slice_of(log: SessionLog, keys: Collection[str]) -> Slice:
    """The slice that was handed out, though the session may have grown since."""
    return _slice(log, log.passages, keys)


def draft_of(statement: Statement, source: Source) -> Draft:
    return Draft(
        statement.body,
        statement.type_or(),
        "pipeline",
        title=statement.title,
        tags=tuple(tag.lower() for tag in statement.tags),
        confidence=CONFIDENCE[statement.confidence],
        source=source,
    )


def with_drafts(site: Site, found: Sequence[tuple[Candidate, Source]]) -> list[tuple[Candidate, Draft]]:
    """Each candidate with its evidence, anchored. That asks git, so it comes before the transaction."""
    drafts = with_anchors(site.checkout, [draft_of(candidate, source) for candidate, source in found])
    return [(candidate, draft) for (candidate, _), draft in zip(found, drafts, strict=True)]


def save_candidates(tx: Tx, found: Sequence[tuple[Candidate, Draft]]) -> list[tuple[Proposal, Entry]]:
    """Add the candidates as evidence that waits for the curator, and return those that are new."""
    kept = []
    results = add_many(tx, [draft for _, draft in found], AddOptions(held=WAITS_FOR_CURATOR))
    for (candidate, draft), added in zip(found, results, strict=True):
        entry, source = added.entry, draft.source
        if entry is None or source is None:
            continue
        owner = source.session or proposals.owner_for_commit(source.commit or "")
        known = proposals.of_session(tx, owner)
        if any(other.entry_id == entry.id for other in known):
            continue
        if entry.claim_class == "evidence" and not entry.held:
            entry = lifecycle.hold(tx, entry, WAITS_FOR_CURATOR)
        position = 1 + max((other.position for other in known if other.kind == candidate.kind), default=-1)
        hints = (candidate.supports_existing_node, candidate.contradicts_existing_node)
        saved = Proposal(owner, candidate.kind, position, entry.id, source.time, candidate.summary, *hints)
        proposals.save(tx, saved)
        kept.append((saved, entry))
    return kept


def _keep(site: Site, log: SessionLog, keys: Iterable[str], answer: ProposalOutputSchema) -> list[Entry]:
    source = Source(log.captured_at, "model", log.values.get("agent"), log.session_id, branch=log.values.get("branch"))
    found = with_drafts(site, [(candidate, source) for candidate in answer.candidates])
    with site.db.write() as tx:
        kept = save_candidates(tx, found)
        proposals.save_sent(tx, log.session_id, _sent(tx, log) | set(keys))
    return [entry for _, entry in kept]


def reopen(site: Site, log: SessionLog) -> None:
    """Have the session read again from its start. The candidates that it has given stay."""
    with session_logs.locked(site):
        with site.db.write() as tx:
            proposals.save_sent(tx, log.session_id, ())
        mark_progress(site, log)


def mark_progress(site: Site, log: SessionLog, *, new_candidates: bool = False) -> None:
    """Write in the log whether the model has read all of it. The caller holds the logs' lock."""
    with site.db.read() as tx:
        done = log.passages.keys() <= proposals.sent(tx, log.session_id)
    changes = {
        "proposal_status": "done" if done else "pending",
        "proposal_error": None,
        "proposal_completed_at": as_json(tx.now) if done else None,
    }
    queued = {"curator_processed_at": None, "curator_run_id": None} if new_candidates else {}
    session_logs.change(log.path, changes | queued)


def propose(site: Site, prompt: Prompt, piece: Slice, answer: str | None = None) -> list[Entry]:
    """The evidence that one slice yields. If that fails, its log says why and `WorkFailed` is raised."""
    path = piece.log.path
    with site.db.read() as tx:
        if forgotten(tx).has_session(piece.log.session_id) or not path.exists():
            return []
    if answer is None:
        # Some of it may have been forgotten or rewound while it waited behind other slices.
        log = session_logs.read(path)
        piece = slice_of(log, [key for key in log.passages if key in piece.passages])
        if not piece.passages:
            return []
    try:
        result = ask(site, piece.request(prompt), ProposalOutputSchema, answer)
    except WorkFailed as failure:
        with session_logs.locked(site):
            session_logs.change(path, {"proposal_status": "failed", "proposal_error": failure.message})
        raise
    with session_logs.locked(site):
        log = session_logs.read(path) if path.exists() else piece.log
        kept = _keep(site, log, piece.passages, result)
        mark_progress(site, log, new_candidates=bool(kept))
    return kept
