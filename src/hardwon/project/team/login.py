"""Sharing a project through a team server. Until someone logs in, none of the exchange is even loaded."""

import uuid
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime

from filelock import FileLock, Timeout

from hardwon.errors import BadInput, HardwonError
from hardwon.project.workspace import Workspace
from hardwon.store import project_state, projects
from hardwon.team import logins
from hardwon.team.logins import Login

_OUTCOME = "team.outcome"
_MEMBERSHIP = "team.membership"


@dataclass(frozen=True)
class Exchanged:
    url: str
    sent: int
    received: int
    conflicts: int

    @property
    def summary(self) -> str:
        disputed = f" {self.conflicts} clashed with edits here: see `hardwon review`." if self.conflicts else ""
        return f"Team server {self.url}: {self.sent} sent, {self.received} received.{disputed}"


@dataclass(frozen=True)
class TeamStatus:
    """`error` is why the last attempt failed, if it did."""

    url: str
    last_exchange: datetime | None
    error: str | None


def status(ws: Workspace) -> TeamStatus | None:
    if not (login := logins.load(ws.home, ws.db.project_id)):
        return None
    with ws.db.read() as tx:
        outcome = project_state.get(tx, _OUTCOME, {})
    succeeded = outcome.get("succeeded")
    return TeamStatus(login.url, datetime.fromisoformat(succeeded) if succeeded else None, outcome.get("error"))


def _exchange_lock(ws: Workspace, wait: float = -1) -> FileLock:
    return FileLock(ws.home / "team" / f"{ws.db.project_id}.lock", timeout=wait)


def login(ws: Workspace, url: str, token: str, *, afresh: bool = False) -> list[str]:
    """Find or create the project on the server, and keep the token. Returns any warnings."""
    from hardwon.project.team.exchange import start_afresh
    from hardwon.team.connection import Connection, checked_url, is_in_the_clear

    wanted = Login(checked_url(url), token.strip(), client=uuid.uuid4().hex)
    project = projects.get(ws.db.store, ws.db.project_id)
    if project is None or not project.git_remote:
        raise BadInput(
            "A team server knows a project by its git remote, and this one has none.",
            "Run `git remote add origin URL`.",
        )
    with closing(Connection(wanted)) as server:
        wanted = replace(wanted, project=server.project_for(project.name, f"https://{project.git_remote}"))
    with _exchange_lock(ws):
        with ws.db.read() as tx:
            project_id, client = project_state.get(tx, _MEMBERSHIP, (None, None))
        # With only a new token, or a new address for the same server, what was agreed still holds.
        if project_id == wanted.project and not afresh:
            wanted = replace(wanted, client=client)
        else:
            start_afresh(ws)
            with ws.db.write() as tx:
                project_state.put(tx, _MEMBERSHIP, (wanted.project, wanted.client))
        logins.save(ws.home, ws.db.project_id, wanted)
    return [f"{wanted.url} is not HTTPS: the token and the claims travel unencrypted."] * is_in_the_clear(wanted.url)


def logout(ws: Workspace) -> bool:
    """Drop the token; False if there was none. What was exchanged stays, here and on the server."""
    return logins.remove(ws.home, ws.db.project_id)


def _note(ws: Workspace, **outcome: str | None) -> None:
    with ws.db.write() as tx:
        project_state.put(tx, _OUTCOME, project_state.get(tx, _OUTCOME, {}) | outcome)


def exchange(ws: Workspace, *, wait: bool = True) -> Exchanged | None:
    """Get level with the server. None if nobody is logged in."""
    if not (login := logins.load(ws.home, ws.db.project_id)):
        return None
    from hardwon.project.team.exchange import Exchange
    from hardwon.team.connection import Connection

    with _exchange_lock(ws, -1 if wait else 0), closing(Connection(login)) as server:
        run = Exchange(ws, server)
        try:
            run.run()
        except HardwonError as error:
            _note(ws, error=ws.db.redactor(str(error)))
            raise
        _note(ws, succeeded=ws.db.clock().isoformat(), error=None)
    return Exchanged(login.url, run.sent, run.received, run.conflicts)


def exchange_quietly(ws: Workspace) -> Exchanged | None:
    """For the background: a failure shows in `status` and `doctor`, and the next attempt makes up for it."""
    with suppress(HardwonError, Timeout):
        return exchange(ws, wait=False)
    return None
