"""Keeping the session logs in step with what capture has stored, which is redacted and holds nothing forgotten."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress

from hardwon.errors import BadInput
from hardwon.pipelines import session_logs
from hardwon.pipelines.chunks import without_middle
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site
from hardwon.public import as_json
from hardwon.store import excerpts
from hardwon.store.engine.database import Tx
from hardwon.store.models import proposals
from hardwon.store.sessions.bookmarks import Session

_FAILURE_CHARACTERS = 600
# Quoted text must not pass for a speaker, nor end the transcript.
_OUR_MARKS = re.compile(r"(?<=\[)(?=(?:PERSON|AGENT|FAILED)\])|(?<=<)(?=/transcript>)")


def _exchanges(tx: Tx, session_id: str) -> list[str]:
    found = excerpts.of_session(tx, session_id)
    times = sorted(excerpt.time for excerpt in found)
    failures: dict[int, list[str]] = {}
    for time, failure in proposals.failures_in(tx, session_id):
        turn = max(0, bisect_right(times, time) - 1)
        failures.setdefault(turn, []).append(without_middle(failure, _FAILURE_CHARACTERS))
    exchanges = []
    for turn, excerpt in enumerate(found):
        lines = [
            ("PERSON", excerpt.said),
            *(("FAILED", text) for text in failures.get(turn, ())),
            ("AGENT", excerpt.reply),
        ]
        exchanges.append("\n\n".join(f"[{who}] {_OUR_MARKS.sub(' ', text)}" for who, text in lines if text.strip()))
    return [exchange for exchange in exchanges if exchange]


def _up_to_date(site: Site, session: Session, log: SessionLog | None) -> tuple[dict[str, str | None], str]:
    """The front matter's keys to set, and the body, for the log to match what is stored of the session."""
    with site.db.read() as tx:
        body, sent = session_logs.body_of(_exchanges(tx, session.id)), proposals.sent(tx, session.id)
        candidates = proposals.of_session(tx, session.id)
    if log is None or log.status != "done" or log.body != body:
        # The terms to redact may have grown since the excerpts were stored.
        body = site.db.redactor(body).strip()
    if log and log.body == body:
        return {}, body
    done = session_logs.passages_of(body).keys() <= sent
    values: dict[str, str | None] = {"session_id": session.id, "captured_at": as_json(session.last_active_at)}
    if log:
        if log.status == "done" and not done:
            values |= {"proposal_status": "pending", "proposal_completed_at": None}
        return values, body
    curated = candidates[-1] if candidates and all(candidate.run_id for candidate in candidates) else None
    return values | {
        "agent": session.agent,
        "branch": session.branch and site.db.redactor(session.branch),
        "proposal_status": "done" if done else "pending",
        "proposal_completed_at": as_json(tx.now) if done else None,
        "curator_processed_at": as_json(curated.curated_at) if curated else None,
        "curator_run_id": curated.run_id if curated else None,
    }, body


def write_logs(site: Site, sessions: Iterable[Session]) -> None:
    """Bring these sessions' logs up to date. One that cannot be read is left as it is, and the drain names it."""
    for session in sessions:
        path = session_logs.path_of(site, session.id)
        with session_logs.locked(site), suppress(BadInput):
            log = session_logs.read(path) if path.exists() else None
            values, body = _up_to_date(site, session, log)
            if not body:
                path.unlink(missing_ok=True)
            elif log is None:
                session_logs.create(path, values, body)
            elif values:
                session_logs.change(path, values, body)


def as_they_would_be(site: Site, logs: Iterable[SessionLog], sessions: Iterable[Session]) -> list[SessionLog]:
    """The logs that `write_logs` would leave, for an estimate that writes nothing."""
    by_path = {log.path: log for log in logs}
    for session in sessions:
        path = session_logs.path_of(site, session.id)
        log = by_path.get(path)
        is_unreadable = log is None and path.exists()
        if is_unreadable:
            continue
        changes, body = _up_to_date(site, session, log)
        if log:
            changes = {**log.values, **changes}
        values = {key: value for key, value in changes.items() if value}
        by_path[path] = SessionLog(path, values, body, session.last_active_at)
    return sorted(by_path.values(), key=lambda log: log.captured_at, reverse=True)
