"""Having a model, or the user's own agent, propose knowledge from captured sessions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardwon.errors import BadInput, NotFound
from hardwon.llm.ledger import Estimate
from hardwon.model import Progress
from hardwon.pipelines import backlog, drain_queue, model_call, prompts, proposal, session_log_sync, session_logs
from hardwon.pipelines.backlog import Selection
from hardwon.pipelines.drain_queue import Drained, FailedSession
from hardwon.pipelines.model_call import ModelRequest
from hardwon.pipelines.proposal import Slice
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site, pipeline_lock
from hardwon.project.models.driver import Pipeline
from hardwon.project.models.pipelines import site_of
from hardwon.project.workspace import Workspace
from hardwon.store.sessions import transcripts
from hardwon.store.sessions.bookmarks import Session

SKIMMED = "skimmed"
_MOST_TOKENS = 1_000_000

Piece = Slice | Selection


@dataclass(frozen=True)
class Backlog:
    """`failed` holds the sessions that wait for `--retry`. `budget` is set if they are read through the digest."""

    sessions: tuple[str, ...]
    estimate: Estimate
    failed: tuple[FailedSession, ...]
    unreadable: tuple[str, ...]
    budget: int | None = None


def _sessions(site: Site, prefix: str | None) -> list[Session]:
    with site.db.read() as tx:
        return [session for session in transcripts.every_session(tx) if session.id.startswith(prefix or "")]


def _chosen(logs: Sequence[SessionLog], prefix: str | None) -> list[SessionLog]:
    chosen = [log for log in logs if log.session_id.startswith(prefix or "")]
    if prefix and not chosen:
        raise NotFound(
            f"No captured session's id begins with {prefix!r}.", "`hardwon drain --dry-run --json` lists them."
        )
    return chosen


def reopen(ws: Workspace, session: str) -> list[str]:
    """Make finished sessions pending again: those whose id begins with `session`, or all that were only skimmed."""
    if not session.strip():
        raise BadInput("No session is named.", f"Give the start of a session's id, or {SKIMMED}.")
    site = site_of(ws)
    with pipeline_lock(site):
        prefix = None if session == SKIMMED else session
        session_log_sync.write_logs(site, _sessions(site, prefix))
        logs = _chosen(session_logs.read_all(site)[0], prefix)
        if session == SKIMMED:
            skimmed = set(backlog.skimmed(site))
            logs = [log for log in logs if log.session_id in skimmed]
        for log in logs:
            proposal.reopen(site, log)
        reopened = [log.session_id for log in logs]
        backlog.unskim(site, reopened)
    return reopened


class Drain(Pipeline[Piece, Backlog, Drained]):
    """Reads the pending sessions: a few whole, newest first, and a backlog through the digest.

    `session` is the start of the ids to read, and `tokens` the budget. With `whole`, the digest is never used.
    """

    name = drain_queue.PROMPT

    def __init__(
        self,
        ws: Workspace,
        *,
        retry: bool = False,
        session: str | None = None,
        tokens: int | None = None,
        whole: bool = False,
    ) -> None:
        super().__init__(ws)
        if tokens is not None and (whole or session):
            raise BadInput("--tokens does not go with --whole or --session, which read sessions in full.")
        if tokens is not None and not backlog.LEAST_TOKENS <= tokens <= _MOST_TOKENS:
            raise BadInput(f"--tokens must be from {backlog.LEAST_TOKENS:,} to {_MOST_TOKENS:,}, not {tokens:,}.")
        self._retry = retry
        self._session = session
        self._tokens = tokens
        self._whole = whole or bool(session)
        self._logs: list[SessionLog] = []
        self._slices: list[Slice] = []
        self._unreadable: list[str] = []

    def _waiting(self) -> list[Piece]:
        session_log_sync.write_logs(self.site, _sessions(self.site, self._session))
        logs, self._unreadable = session_logs.read_all(self.site)
        drain_queue.close_finished(self.site, logs)
        pieces = self._pieces_of(logs)
        if not pieces and not self._whole:
            backlog.finish(self.site, self._pending())
        return pieces

    def _would_wait(self) -> list[Piece]:
        logs, self._unreadable = session_logs.read_all(self.site)
        return self._pieces_of(session_log_sync.as_they_would_be(self.site, logs, _sessions(self.site, self._session)))

    def _pieces_of(self, logs: Sequence[SessionLog]) -> list[Piece]:
        self._logs = _chosen(logs, self._session)
        self._slices = drain_queue.slices_of(self.site, self._logs, retry=self._retry)
        budget = self._budget()
        if budget is None:
            return list(self._slices)
        return list(backlog.plan(self.site, {log.session_id for log in self._pending()}, budget))

    def _pending(self) -> list[SessionLog]:
        return list({piece.log.path: piece.log for piece in self._slices}.values())

    def _budget(self) -> int | None:
        """The tokens to spend on the digest, or None if the sessions are to be read whole."""
        if self._whole or not self._slices:
            return None
        begun = backlog.open_budget(self.site)
        if begun or len(self._slices) > drain_queue.MOST_UNASKED:
            return self._tokens or begun or backlog.DEFAULT_TOKENS
        whole_cost = model_call.estimate(self.site, map(self._request, self._slices)).input_tokens
        return self._tokens if self._tokens and whole_cost > self._tokens else None

    def _request(self, piece: Piece) -> ModelRequest:
        if isinstance(piece, Selection):
            return backlog.request(self.site, piece)
        return piece.request(prompts.load(self.site.checkout, drain_queue.PROMPT))

    def _plan(self, pieces: Sequence[Piece], estimate: Estimate) -> Backlog:
        waiting = tuple(log.session_id for log in self._pending())
        failed = tuple(
            FailedSession(log.session_id, log.values.get("proposal_error", ""))
            for log in self._logs
            if log.status == "failed" and log.session_id not in waiting
        )
        return Backlog(waiting, estimate, failed, tuple(self._unreadable), self._budget())

    def _ticket(self, piece: Piece) -> object:
        if isinstance(piece, Selection):
            return {"digest": list(piece.keys), "budget": piece.budget}
        return {"log": piece.log.path.name, "passages": list(piece.passages)}

    def _piece_for(self, ticket: Any) -> Piece:
        if "digest" in ticket:
            return Selection(tuple(ticket["digest"]), ticket["budget"])
        for log in self._logs:
            if log.path.name == ticket["log"]:
                return proposal.slice_of(log, ticket["passages"])
        raise NotFound(f"The prompt was printed for {ticket['log']}, which is not here.", "Run --print again.")

    def _fits(self, ticket: Any, answer: str) -> bool:
        if "digest" in ticket:
            return not self._whole
        return any(log.path.name == ticket["log"] and log.status != "done" for log in self._logs)

    def _work(self, pieces: Sequence[Piece], progress: Progress, answer: str | None) -> Drained:
        selections = [piece for piece in pieces if isinstance(piece, Selection)]
        if selections:
            return self._work_on_digest(selections, progress, answer)
        result = drain_queue.drain(self.site, [one for one in pieces if isinstance(one, Slice)], progress, answer)
        if answer is None:
            return result
        left = drain_queue.slices_of(self.site, session_logs.read_all(self.site)[0], retry=self._retry)
        unfinished = {piece.log.session_id for piece in left}
        return replace(result, done=tuple(name for name in result.done if name not in unfinished), remaining=len(left))

    def _work_on_digest(self, selections: Sequence[Selection], progress: Progress, answer: str | None) -> Drained:
        result = backlog.drain(self.site, selections, progress, answer)
        pending = self._pending()
        session_ids = {log.session_id for log in pending}
        if result.failed or result.stopped or answer is not None:
            left = backlog.plan(self.site, session_ids, selections[0].budget)
            if left:
                return replace(result, remaining=len(left))
        backlog.finish(self.site, pending)
        return replace(result, done=tuple(log.session_id for log in pending), skimmed=True)

    def _is_settled(self, result: Drained) -> bool:
        return not result.failed
