"""Having a model, or the user's own agent, turn candidates into nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from hardwon.errors import NotFound
from hardwon.llm.ledger import Estimate
from hardwon.model import Entry, Progress
from hardwon.pipelines import session_logs
from hardwon.pipelines.curator import batches, curator
from hardwon.pipelines.curator.batches import Batch, Search, Waiting
from hardwon.pipelines.curator.curator import Curated
from hardwon.pipelines.model_call import ModelRequest
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import pipeline_lock
from hardwon.project.models.driver import Pipeline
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


class Curate(Pipeline[Batch, Queue, Curated]):
    """Puts the waiting candidates to the curator, a batch to a prompt."""

    name = curator.PROMPT
    answers_name_their_work = True

    def __init__(self, ws: Workspace) -> None:
        super().__init__(ws)
        self._search = _search(ws)
        self._logs: list[SessionLog] = []
        self._candidates: list[Waiting] = []

    def keep_new(self) -> Curated:
        """Make a node of each candidate on a subject that no node covers, as it is written. It calls no model."""
        with pipeline_lock(self.site):
            self._waiting()
            return curator.keep_new(self.site, self._search, self._logs, self._candidates)

    def _waiting(self) -> list[Batch]:
        self._logs = session_logs.read_all(self.site)[0]
        self._candidates = batches.waiting(self.site, self._logs)
        return batches.in_batches(self._candidates)

    def _would_wait(self) -> list[Batch]:
        with pipeline_lock(self.site):
            return self._waiting()

    def _request(self, piece: Batch) -> ModelRequest:
        return curator.request(self.site, self._search, piece)

    def _plan(self, pieces: Sequence[Batch], estimate: Estimate) -> Queue:
        return Queue(len(self._candidates), estimate)

    def _ticket(self, piece: Batch) -> object:
        return [candidate.proposal.origin for candidate in piece]

    def _piece_for(self, ticket: Any) -> Batch:
        batch = [one for one in self._candidates if one.proposal.origin in ticket and not one.rejected]
        if not batch:
            raise NotFound("No candidate is waiting for this answer.", "Run `hardwon curate --print` first.")
        return batch

    def _fits(self, ticket: Any, answer: str) -> bool:
        return any(f'"{origin}"' in answer for origin in ticket)

    def _work(self, pieces: Sequence[Batch], progress: Progress, answer: str | None) -> Curated:
        asked = [candidate for batch in pieces for candidate in batch]
        rejected = [candidate for candidate in self._candidates if candidate.rejected]
        return curator.curate(self.site, self._search, self._logs, [*asked, *rejected], progress, answer)

    def _is_settled(self, result: Curated) -> bool:
        return not any(failure.reason == curator.BATCH_FAILED for failure in result.failures)
