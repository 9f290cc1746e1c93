"""Having a model, or the user's own agent, propose knowledge from captured sessions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hardwon.errors import NotFound
from hardwon.llm import backends
from hardwon.llm.ledger import Estimate
from hardwon.model import Progress, no_progress
from hardwon.pipelines import drain_queue, handouts, model_call, prompts, session_log_sync, session_logs
from hardwon.pipelines.drain_queue import Drained, FailedSession
from hardwon.pipelines.handouts import Handout
from hardwon.pipelines.proposal import Slice
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site, pipeline_lock
from hardwon.project.models.pipelines import site_of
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


def _fresh_logs(site: Site, prefix: str | None) -> tuple[list[SessionLog], list[str]]:
    session_log_sync.write_logs(site, _sessions(site, prefix))
    logs, unreadable = session_logs.read_all(site)
    drain_queue.close_finished(site, logs)
    return _chosen(logs, prefix), unreadable


def _backlog(site: Site, logs: Sequence[SessionLog], pieces: Sequence[Slice], unreadable: Sequence[str]) -> Backlog:
    prompt = prompts.load(site.checkout, drain_queue.PROMPT)
    waiting = dict.fromkeys(piece.log.session_id for piece in pieces)
    failed = (log for log in logs if log.status == "failed" and log.session_id not in waiting)
    return Backlog(
        tuple(waiting),
        model_call.estimate(site, (piece.question(prompt) for piece in pieces)),
        tuple(FailedSession(log.session_id, log.values.get("proposal_error", "")) for log in failed),
        tuple(unreadable),
    )


def backlog(ws: Workspace, *, retry: bool = False, session: str | None = None) -> Backlog:
    """What a drain would send. It calls no model and writes nothing."""
    site = site_of(ws)
    logs, unreadable = session_logs.read_all(site)
    logs = _chosen(session_log_sync.as_they_would_be(site, logs, _sessions(site, session)), session)
    return _backlog(site, logs, drain_queue.slices_of(site, logs, retry=retry), unreadable)


def drain(
    ws: Workspace,
    *,
    retry: bool = False,
    session: str | None = None,
    announce: Callable[[Backlog], object] = lambda backlog: None,
    progress: Progress = no_progress,
) -> Drained:
    """Newest sessions first. `announce` sees the estimate before any call, and may raise to prevent them."""
    site = site_of(ws)
    backends.check(ws.settings, ws.env)
    with pipeline_lock(site):
        logs, unreadable = _fresh_logs(site, session)
        pieces = drain_queue.slices_of(site, logs, retry=retry)
        announce(_backlog(site, logs, pieces, unreadable))
        return drain_queue.drain(site, pieces, progress)


def next_prompt(ws: Workspace, *, retry: bool = False, session: str | None = None) -> Handout:
    site = site_of(ws)
    with pipeline_lock(site):
        pieces = drain_queue.slices_of(site, _fresh_logs(site, session)[0], retry=retry)
        return Handout(drain_queue.hand_out(site, pieces[0]) if pieces else None, len(pieces))


def apply_answer(ws: Workspace, answer: str, *, retry: bool = False, session: str | None = None) -> Drained:
    site = site_of(ws)
    with pipeline_lock(site):
        logs = _fresh_logs(site, session)[0]
        piece = drain_queue.handed_out(site, logs, answer, retry=retry)
        result = drain_queue.drain(site, [piece], answer=answer)
        if not result.failed:
            handouts.settle(site, drain_queue.PROMPT, answer)
        left = drain_queue.slices_of(site, session_logs.read_all(site)[0], retry=retry)
        unfinished = {waiting.log.session_id for waiting in left}
        return replace(result, done=tuple(name for name in result.done if name not in unfinished), remaining=len(left))
