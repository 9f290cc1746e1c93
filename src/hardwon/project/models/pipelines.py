"""Where the rest of hardwon meets the model pipelines. With no back end set, nothing here loads or runs them."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from hardwon.errors import Refused
from hardwon.pipelines.skills import bundled
from hardwon.project.workspace import Workspace
from hardwon.text.phrase_digests import Scrubber

if TYPE_CHECKING:
    from hardwon.llm.ledger import Spend
    from hardwon.pipelines.site import Site
    from hardwon.store.sessions.bookmarks import Session
    from hardwon.wiki.prose_rules import Writer


def skills() -> dict[str, str]:
    """The text of each skill's SKILL.md, by the skill's name."""
    return bundled()


def site_of(ws: Workspace) -> "Site":
    from hardwon.pipelines.site import Site

    if ws.checkout is None:
        raise Refused("The model pipelines need a checkout.", "Run them in a clone of the project.")
    return Site(ws.home, ws.db, ws.checkout, ws.settings, ws.env)


def _has_model(ws: Workspace) -> bool:
    return bool(ws.settings.llm_backend and ws.checkout) and ws.env.get("KB_BUILDER_INTERNAL") != "1"


def note_captured(ws: Workspace, sessions: Collection["Session"]) -> None:
    """Bring the logs of sessions that grew or finished up to date."""
    if _has_model(ws):
        from hardwon.pipelines import drain_queue, session_log_sync

        session_log_sync.write_logs(site_of(ws), sessions)
        drain_queue.watch(site_of(ws), sessions)


def drain_waiting(ws: Workspace) -> None:
    """Send the live sessions that have ended or gone quiet to the model. A backlog waits for `hardwon drain`."""
    if not _has_model(ws):
        return
    from hardwon.pipelines import drain_queue
    from hardwon.pipelines.site import Busy, pipeline_lock

    site = site_of(ws)
    with suppress(Busy), pipeline_lock(site, patience=0):
        drain_queue.drain_due(site)


def writer(ws: Workspace) -> "Writer | None":
    """The model's part of one compile, if a back end is set."""
    if not _has_model(ws):
        return None
    from hardwon.pipelines.prose_writer import ModelWriter

    return ModelWriter(site_of(ws))


def narrator(ws: Workspace) -> Callable[[str], str | None] | None:
    """What summarises a session's transcript, if a back end is set. It gives None when the model fails."""
    if not _has_model(ws):
        return None
    from hardwon.pipelines.prose_writer import narrate

    return partial(narrate, site_of(ws))


def spend(ws: Workspace) -> "Spend":
    """What this machine's model calls have cost, in all projects."""
    from hardwon.llm import ledger

    with ws.db.read() as tx:
        return ledger.spend(tx, ws.settings.llm_daily_calls)


def backend_problem(ws: Workspace) -> str | None:
    """Why the back end that is set could not be called from this environment. It makes no call."""
    from hardwon.llm import backends
    from hardwon.llm.calls import NoCall

    try:
        if ws.settings.llm_backend:
            backends.check(ws.settings, ws.env)
    except NoCall as error:
        return str(error)
    return None


def refresh_pending_conflicts(ws: Workspace) -> None:
    """Take settled conflicts out of `.state/pending-conflicts.json`."""
    if ws.checkout and (ws.checkout.private_base / ".state" / "pending-conflicts.json").exists():
        from hardwon.pipelines.curator import pending_conflicts

        with ws.db.read() as tx:
            pending_conflicts.write(tx, ws.checkout)


def forget_in_traces(ws: Workspace, session_ids: Collection[str], scrubber: Scrubber) -> None:
    """Take these sessions and texts out of session logs, traces and candidates, once the store has forgotten them."""
    if ws.checkout:
        from hardwon.pipelines import forget_traces

        forget_traces.forget(site_of(ws), session_ids, scrubber)
        refresh_pending_conflicts(ws)
