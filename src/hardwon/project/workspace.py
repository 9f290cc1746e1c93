"""What every use case starts from: a project's store, and the checkout, person and environment that are asking."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hardwon.checkout.clones.find_project import last_checkout, locate
from hardwon.checkout.git.identity import birthmark_of, user_of
from hardwon.checkout.nodes import watch
from hardwon.checkout.problems import Problem
from hardwon.checkout.repository import Checkout
from hardwon.checkout.team_config import TeamConfig, read_config
from hardwon.data_folder import data_home
from hardwon.model import Author, Clock, utc_now
from hardwon.settings import Settings, merged
from hardwon.store import checkouts, preferences
from hardwon.store.engine.database import ProjectStore, Store
from hardwon.text.redaction.redactor import Redactor


@dataclass(frozen=True)
class Workspace:
    """Opened for one request. A project on a team server has no `checkout`.

    `problems` names the files of the knowledge base that were skipped, in whole or in part.
    """

    home: Path
    db: ProjectStore
    checkout: Checkout | None
    settings: Settings
    env: Mapping[str, str]
    problems: tuple[Problem, ...] = ()


@cache
def local_store(home: Path) -> Store:
    return Store.in_folder(home)


def open_workspace(
    directory: Path,
    *,
    author: Author | None = None,
    env: Mapping[str, str] = os.environ,
    clock: Clock = utc_now,
    store: Store | None = None,
) -> Workspace:
    """The project that holds `directory`, with what changed in its node files read in."""
    store = store or local_store(data_home(env))
    found = locate(store, directory, env, clock())
    author = author or Author("person", user_of(found.checkout))
    ws = _opened(store, found.project_id, author, env, clock, found.checkout, found.has_pending)
    if found.twin is None:
        return ws
    # Joining is a use case, and so imports this module.
    from hardwon.project.clones.join import rejoin

    rejoin(ws, found.twin)
    return open_workspace(directory, author=author, env=env, clock=clock, store=store)


def open_project(
    store: Store,
    project_id: str,
    *,
    author: Author,
    env: Mapping[str, str] = os.environ,
    clock: Clock = utc_now,
    checkout: Checkout | None = None,
) -> Workspace:
    """A project by its id; by default in the checkout where it was last used, if this machine has one."""
    checkout = checkout or last_checkout(store, project_id, env)
    has_pending = checkout is not None and checkouts.at(store, str(checkout.root))[1]
    return _opened(store, project_id, author, env, clock, checkout, has_pending, thorough=True)


def reopened(ws: Workspace) -> Workspace:
    """The same workspace, with its settings and every node file looked at afresh."""
    db = ws.db
    return open_project(db.store, db.project_id, author=db.author, env=ws.env, clock=db.clock, checkout=ws.checkout)


def team_settings(store: Store, project_id: str, config: TeamConfig) -> dict[str, object]:
    """What config.yaml and a team server set. The server's values win, and the terms of both hold."""
    served = preferences.from_server(store, project_id)
    values = {**config.values, **served}
    if "redact.terms" in served:
        values["redact.terms"] = merged(config.values, served).redact_terms
    return values


def _opened(
    store: Store,
    project_id: str,
    author: Author,
    env: Mapping[str, str],
    clock: Clock,
    checkout: Checkout | None,
    has_pending: bool,
    thorough: bool = False,
) -> Workspace:
    team = read_config(checkout) if checkout else TeamConfig()
    settings = merged(team_settings(store, project_id, team), preferences.load(store, project_id))
    clone = birthmark_of(checkout) if checkout else None
    node_files = watch.WatchedNodes(checkout) if checkout else None
    db = ProjectStore(
        store, project_id, author, clock, Redactor(settings.redact_terms, team.refusal), node_files, clone
    )
    skipped = watch.keep_up(db, checkout, pending=has_pending, thorough=thorough) if checkout else ()
    return Workspace(data_home(env), db, checkout, settings, env, (*team.problems, *skipped))
