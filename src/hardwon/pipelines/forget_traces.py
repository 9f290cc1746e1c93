"""Taking what has been forgotten out of the pipelines' files and rows. The store's excerpts have gone already."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from hardwon.pipelines import session_log_sync, session_logs
from hardwon.pipelines.model_call import file_name
from hardwon.pipelines.schemas import with_strings
from hardwon.pipelines.site import Site
from hardwon.store.models import proposals
from hardwon.store.sessions import transcripts
from hardwon.text.phrase_digests import Scrubber


def _trace_holds(path: Path, scrubber: Scrubber) -> bool:
    """Whether a trace holds forgotten text, which may be escaped once or twice as JSON within JSON."""
    found: list[str] = []

    def collect(text: str) -> str:
        found.append(text)
        return text

    for line in path.read_text("utf-8", errors="replace").split("\n"):
        try:
            with_strings(json.loads(line), collect)
        except (ValueError, RecursionError):
            found.append(line)
    text = "\n".join(found)
    unescaped = text.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"').replace("\\\\", "\\")
    return scrubber.finds(text) or scrubber.finds(unescaped)


def _delete_traces(site: Site, session_ids: Collection[str], scrubber: Scrubber) -> None:
    """Delete each trace that holds what was forgotten, whole, as its answer may say the same in other words."""
    named = Scrubber(session_ids)
    for path in site.private("_logs").glob("*/*.jsonl"):
        of_session = path.name.partition("__")[0] in map(file_name, session_ids)
        in_batch = path.parent.name == "curator" and _trace_holds(path, named)
        # A backlog's prompt holds parts of many sessions, and gives only the start of their ids.
        in_backlog = path.parent.name == "backlog" and bool(session_ids)
        if of_session or in_batch or in_backlog or _trace_holds(path, scrubber):
            path.unlink(missing_ok=True)


def _scrub_logs(site: Site, session_ids: Collection[str], scrubber: Scrubber) -> None:
    with site.db.read() as tx:
        sessions = transcripts.every_session(tx)
    session_log_sync.write_logs(site, (one for one in sessions if session_logs.path_of(site, one.id).exists()))
    gone = {session_logs.path_of(site, session_id) for session_id in session_ids}
    with session_logs.locked(site):
        for path in site.private("_sessions").glob("session-*.md"):
            if path in gone:
                path.unlink()
            else:
                session_logs.rewrite(path, scrubber)


def forget(site: Site, session_ids: Collection[str], scrubber: Scrubber) -> None:
    if (site.checkout.private_base / "_sessions").is_dir():
        _scrub_logs(site, session_ids, scrubber)
    if (site.checkout.private_base / "_logs").is_dir():
        _delete_traces(site, session_ids, scrubber)
    with site.db.write() as tx:
        for proposal in proposals.every(tx):
            if proposal.session_id in session_ids:
                proposals.delete_session(tx, proposal.session_id)
            elif scrubber.finds(proposal.summary):
                proposals.save(tx, replace(proposal, summary=scrubber(proposal.summary)))
