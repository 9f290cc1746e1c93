"""Forgetting across the line between a project and the personal rules, which may have been said in its sessions."""

from contextlib import suppress

from hardwon.data_folder import data_home
from hardwon.errors import NotFound
from hardwon.knowledge import lookup
from hardwon.model import PERSONAL, Entry
from hardwon.project import personal
from hardwon.project.entries.forget import Forgot, forget, would_forget
from hardwon.project.workspace import Workspace, local_store, open_project
from hardwon.store import projects
from hardwon.store.sessions import transcripts


def _where_it_was_said(ws: Workspace, rule: Entry) -> list[tuple[Workspace, str]]:
    """Each project that captured the rule from one of its sessions, with the words that were said there."""
    quotes = {source.session: source.quote for source in rule.sources if source.session and source.quote}
    store = local_store(data_home(ws.env))
    found = []
    for record in projects.every(store) if quotes else ():
        project = open_project(store, record.id, author=ws.db.author, env=ws.env, clock=ws.db.clock)
        with project.db.read() as tx:
            found += [(project, quotes[session]) for session in transcripts.sessions_by_id(tx, quotes)]
    return found


def forget_everywhere(
    ws: Workspace, item_id: str | None, session_id: str | None, matching: str | None, *, dry_run: bool = False
) -> Forgot:
    """Forget in `ws`. A session or a text also goes from the personal rules, and a personal rule from its sessions."""
    act = would_forget if dry_run else forget
    elsewhere: list[tuple[Workspace, str | None]] = []
    if ws.db.project_id == PERSONAL and item_id:
        with ws.db.read() as tx:
            rule = lookup.entry(tx, item_id)
        elsewhere += _where_it_was_said(ws, rule)
    elif item_id is None and (own := personal.if_any(ws)):
        elsewhere.append((own, matching))
    done = [act(ws, item_id, session_id=session_id, matching=matching)]
    for other, text in elsewhere:
        with suppress(NotFound):
            done.append(act(other, session_id=session_id, matching=text))
    return Forgot(
        tuple(ref for each in done for ref in each.erased),
        tuple(holder for each in done for holder in each.still_held_by),
        tuple(ref for each in done for ref in each.dismissed),
    )
