"""Having a model, or the user's own agent, propose knowledge from captured sessions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardwon.errors import NotFound
from hardwon.llm.ledger import Estimate
from hardwon.model import Progress
from hardwon.pipelines import drain_queue, handouts, prompts, proposal, session_log_sync, session_logs
from hardwon.pipelines.drain_queue import Drained, FailedSession
from hardwon.pipelines.model_call import ModelRequest
from hardwon.pipelines.proposal import Slice
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site
from hardwon.project.models.driver import Pipeline
from hardwon.project.workspace import Workspace
from hardwon.store.sessions import transcripts
from hardwon.store.sessions.bookmarks import Session


@dataclass(frozen=True)
class Backlog:
    """`failed` holds the sessions that wait for `--retry`."""

    sessions: tuple[str, ...]
    estimate: Estimate
    failed: tuple[FailedSession, ...]
    unreadable: tuple[str, ...]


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


class Drain(Pipeline[Slice, Backlog, Drained]):
    """Reads the pending sessions, newest first, a slice to a prompt. `session` is the start of the ids to read."""

    name = drain_queue.PROMPT

    def __init__(self, ws: Workspace, *, retry: bool = False, session: str | None = None) -> None:
        super().__init__(ws)
        self._retry = retry
        self._session = session
        self._logs: list[SessionLog] = []
        self._unreadable: list[str] = []

    def _waiting(self) -> list[Slice]:
        session_log_sync.write_logs(self.site, _sessions(self.site, self._session))
        logs, self._unreadable = session_logs.read_all(self.site)
        drain_queue.close_finished(self.site, logs)
        return self._pieces_of(logs)

    def _would_wait(self) -> list[Slice]:
        logs, self._unreadable = session_logs.read_all(self.site)
        return self._pieces_of(session_log_sync.as_they_would_be(self.site, logs, _sessions(self.site, self._session)))

    def _pieces_of(self, logs: Sequence[SessionLog]) -> list[Slice]:
        self._logs = _chosen(logs, self._session)
        return drain_queue.slices_of(self.site, self._logs, retry=self._retry)

    def _request(self, piece: Slice) -> ModelRequest:
        return piece.question(prompts.load(self.site.checkout, drain_queue.PROMPT))

    def _plan(self, pieces: Sequence[Slice], estimate: Estimate) -> Backlog:
        waiting = dict.fromkeys(piece.log.session_id for piece in pieces)
        failed = tuple(
            FailedSession(log.session_id, log.values.get("proposal_error", ""))
            for log in self._logs
            if log.status == "failed" and log.session_id not in waiting
        )
        return Backlog(tuple(waiting), estimate, failed, tuple(self._unreadable))

    def _ticket(self, piece: Slice) -> object:
        return {"log": piece.log.path.name, "passages": list(piece.passages)}

    def _piece_for(self, ticket: Any, waiting: Sequence[Slice]) -> Slice:
        if ticket:
            for log in self._logs:
                if log.path.name == ticket["log"]:
                    return proposal.slice_of(log, ticket["passages"])
            raise NotFound(f"The prompt was printed for {ticket['log']}, which is not here.", "Run --print again.")
        if not waiting:
            raise NotFound("No session is waiting for an answer.", "Run `hardwon drain --print` first.")
        # If the answer is bad, its mended form must come to this slice too.
        handouts.give(self.site, self.name, self._ticket(waiting[0]))
        return waiting[0]

    def _work(self, pieces: Sequence[Slice], progress: Progress, answer: str | None) -> Drained:
        result = drain_queue.drain(self.site, pieces, progress, answer)
        if answer is None:
            return result
        left = drain_queue.slices_of(self.site, session_logs.read_all(self.site)[0], retry=self._retry)
        unfinished = {piece.log.session_id for piece in left}
        return replace(result, done=tuple(name for name in result.done if name not in unfinished), remaining=len(left))

    def _is_settled(self, result: Drained) -> bool:
        return not result.failed
