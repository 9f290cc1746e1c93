"""A person's own rules, which hold in all of their projects.

They have a store of their own, in a subfolder of the data folder. It belongs to no checkout and has no team login, so
nothing that compiles, exchanges or serves a project can reach them.
"""

import getpass
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from hardwon.data_folder import data_home
from hardwon.errors import HardwonError
from hardwon.knowledge import review_queue
from hardwon.knowledge.add import add_many
from hardwon.knowledge.lookup import is_personal_id
from hardwon.logbook import log_failure
from hardwon.model import PERSONAL, Author, Clock, Draft, Entry, utc_now
from hardwon.project.workspace import Workspace, local_store
from hardwon.settings import Settings, merged
from hardwon.store import entry_lists, preferences, projects
from hardwon.store.engine.database import STORE_FILE, ProjectStore
from hardwon.text.redaction.redactor import Redactor
from hardwon.text.tokens import terms


def _opened(home: Path, env: Mapping[str, str], author: Author, clock: Clock, settings: Settings) -> Workspace:
    store = local_store(home / PERSONAL)
    if projects.get(store, PERSONAL) is None:
        projects.ensure(store, PERSONAL, "Personal rules", clock())
    db = ProjectStore(store, PERSONAL, author, clock, Redactor(settings.redact_terms))
    return Workspace(home / PERSONAL, db, None, settings, env)


def open_personal(env: Mapping[str, str] = os.environ, author: Author | None = None) -> Workspace:
    """The personal rules, from any folder."""
    settings = merged({}, preferences.load(local_store(data_home(env))))
    return _opened(data_home(env), env, author or Author("person", getpass.getuser()), utc_now, settings)


def beside(ws: Workspace) -> Workspace:
    """The personal rules, for the caller of a project's workspace and with that project's settings."""
    if ws.db.project_id == PERSONAL:
        return ws
    return _opened(ws.home, ws.env, ws.db.author, ws.db.clock, ws.settings)


def if_any(ws: Workspace) -> Workspace | None:
    """As `beside`, but None if no personal rule was ever recorded, or if `ws` is not a project in a checkout here.

    Also None if their store cannot be opened, which must not stop the project's own work. That goes to the log.
    """
    if ws.checkout is None or not (ws.home / PERSONAL / STORE_FILE).exists():
        return None
    try:
        return beside(ws)
    except HardwonError as error:
        log_failure(ws.home, "opening the personal rules", error, ws.db.redactor)
        return None


def holder_of(ws: Workspace, item_id: str | int | None) -> Workspace:
    """The workspace in which to look an id up: the personal one for P003, and otherwise `ws`."""
    return beside(ws) if is_personal_id(item_id) else ws


def keep_overheard(ws: Workspace, drafts: Sequence[Draft]) -> set[int]:
    """Store rules that were said in this project's sessions as evidence, for review. Returns the new ones' ids."""
    if not drafts:
        return set()
    with beside(ws).db.write() as tx:
        new = {added.entry.id for added in add_many(tx, drafts) if added.entry and added.outcome == "added"}
        for entry_id in new:
            review_queue.flag(tx, entry_id, review_queue.FOR_EVERY_PROJECT, "said in a session")
    return new


def waiting_for_review(ws: Workspace) -> int:
    own = if_any(ws)
    if own is None:
        return 0
    with own.db.read() as tx:
        return review_queue.queue_length(tx)


def matching(ws: Workspace, query: str) -> list[Entry]:
    """The live rules that hold at least half of a query's terms."""
    own, asked = if_any(ws), set(terms(query))
    if own is None or not asked:
        return []
    with own.db.read() as tx:
        rules = entry_lists.matching(tx, entry_lists.Filter(live=True))
    return [rule for rule in rules if 2 * len(asked.intersection(terms(rule.content))) >= len(asked)]
