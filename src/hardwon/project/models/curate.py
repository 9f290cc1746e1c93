"""Having a model, or the user's own agent, turn candidates into nodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from hardwon.errors import NotFound
from hardwon.llm import backends
from hardwon.llm.ledger import Estimate
from hardwon.model import Entry, Progress, no_progress
from hardwon.pipelines import handouts, model_call, session_logs
from hardwon.pipelines.curator import batches, curator
from hardwon.pipelines.curator.batches import Search, Waiting
from hardwon.pipelines.curator.curator import Curated
from hardwon.pipelines.handouts import Handout
from hardwon.pipelines.site import Site, pipeline_lock
from hardwon.project.models.pipelines import site_of
from hardwon.project.sessions.search import search_entries
from hardwon.project.workspace import Workspace

# Evidence and other candidates rank among the nodes, and are then passed over.
_RESULTS_LOOKED_AT = 30


@dataclass(frozen=True)
class Queue:
    candidates: int
    estimate: Estimate


def _search(ws: Workspace) -> Search:
    @cache
    def search(query: str) -> Sequence[Entry]:
        return search_entries(ws, query, include_stale=True, limit=_RESULTS_LOOKED_AT)

    return search


def _queue(site: Site, search: Search, candidates: Sequence[Waiting]) -> Queue:
    questions = (curator.question(site, search, batch) for batch in batches.in_batches(candidates))
    return Queue(len(candidates), model_call.estimate(site, questions))


def queue(ws: Workspace) -> Queue:
    """What a run would send. It calls no model."""
    site = site_of(ws)
    with pipeline_lock(site):
        return _queue(site, _search(ws), batches.waiting(site, session_logs.read_all(site)[0]))


def curate(
    ws: Workspace, *, announce: Callable[[Queue], object] = lambda queue: None, progress: Progress = no_progress
) -> Curated:
    """`announce` sees the estimate before any call, and may raise to prevent them."""
    site, search = site_of(ws), _search(ws)
    backends.check(ws.settings, ws.env)
    with pipeline_lock(site):
        logs = session_logs.read_all(site)[0]
        candidates = batches.waiting(site, logs)
        announce(_queue(site, search, candidates))
        return curator.curate(site, search, logs, candidates, progress)


def next_prompt(ws: Workspace) -> Handout:
    site = site_of(ws)
    with pipeline_lock(site):
        if not (work := batches.in_batches(batches.waiting(site, session_logs.read_all(site)[0]))):
            return Handout(None, 0)
        prompt = model_call.filled(site, curator.question(site, _search(ws), work[0]))
        handouts.give(site, curator.PROMPT, [candidate.proposal.origin for candidate in work[0]])
        return Handout(prompt, len(work))


def apply_answer(ws: Workspace, answer: str) -> Curated:
    site = site_of(ws)
    with pipeline_lock(site):
        logs = session_logs.read_all(site)[0]
        candidates = batches.waiting(site, logs)
        printed = handouts.ticket_for(site, curator.PROMPT, answer)
        if not (work := batches.in_batches([c for c in candidates if not printed or c.proposal.origin in printed])):
            raise NotFound("No candidate is waiting for this answer.", "Run `hardwon curate --print` first.")
        rejected = [candidate for candidate in candidates if candidate.rejected]
        result = curator.curate(site, _search(ws), logs, [*work[0], *rejected], answer=answer)
        if not any(failure.reason == curator.BATCH_FAILED for failure in result.failures):
            handouts.settle(site, curator.PROMPT, answer)
        return result
