"""Sharing a project through a team server. Until someone logs in, none of the exchange is even loaded."""

import uuid
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from hardwon.errors import BadInput, HardwonError
from hardwon.project.workspace import Workspace
from hardwon.store import preferences, project_state, projects
from hardwon.store.team import agreements
from hardwon.team import logins
from hardwon.team.logins import Login
from hardwon.text.plain import counted

if TYPE_CHECKING:
    from hardwon.project.entries.forget import Forgot

_OUTCOME = "team.outcome"
_MEMBERSHIP = "team.membership"


@dataclass(frozen=True)
class Exchanged:
    """`forgotten` counts an admin's orders to forget, and `still_held_by` names the files that they left alone."""

    url: str
    sent: int
    received: int
    conflicts: int
    conflict_pages: tuple[str, ...] = ()
    forgotten: int = 0
    still_held_by: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        said = [f"Team server {self.url}: {self.sent} sent, {self.received} received."]
        if self.conflicts:
            said.append(f"{counted(self.conflicts, 'claim')} had been edited in two places: see `hardwon review`.")
        said += [f"A page was edited in two places, and one text is now {slug}." for slug in self.conflict_pages]
        if self.forgotten:
            said.append(f"An admin has had {counted(self.forgotten, 'text')} forgotten for the whole team.")
        if self.still_held_by:
            said.append(f"These were left as they are, and may still hold it: {', '.join(self.still_held_by)}.")
        return " ".join(said)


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
    from hardwon.team import membership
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
        with ws.db.write() as tx:
            project_id, client = project_state.get(tx, _MEMBERSHIP, (None, None))
            # With only a new token, or a new address for the same server, what was agreed still holds.
            if project_id == wanted.project:
                wanted = replace(wanted, client=client)
            else:
                membership.change_team(tx)
                project_state.put(tx, _MEMBERSHIP, (wanted.project, wanted.client))
            membership.begin(tx)
            project_state.remove(tx, agreements.LEFT)
            if afresh:
                membership.rewind(tx)
        logins.save(ws.home, ws.db.project_id, wanted)
    warnings = []
    if is_in_the_clear(wanted.url):
        warnings.append(f"{wanted.url} is not HTTPS: the token and the claims travel unencrypted.")
    if ws.checkout and ws.checkout.head and not ws.checkout.named_default_branch:
        warnings.append(
            "This clone does not say which branch is the default, so committed pages and nodes are not shared. "
            "Run `git remote set-head origin --auto`."
        )
    return warnings


def logout(ws: Workspace) -> bool:
    """Drop the token; False if there was none. What was exchanged stays, here and on the server.

    The server's settings end, since nobody could change them here any more; but its redacted terms still hold.
    """
    if not logins.remove(ws.home, ws.db.project_id):
        return False
    with ws.db.write() as tx:
        terms = project_state.get(tx, preferences.FROM_SERVER, {}).get("redact.terms")
        project_state.put(tx, preferences.FROM_SERVER, {"redact.terms": terms} if terms else {})
        project_state.put(tx, agreements.LEFT, True)
    return True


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
    pages, holders = tuple(run.conflict_pages), tuple(run.still_held_by)
    return Exchanged(login.url, run.sent, run.received, run.conflicts, pages, run.forgotten, holders)


def exchange_quietly(ws: Workspace) -> Exchanged | None:
    """For the background: a failure shows in `status` and `doctor`, and the next attempt makes up for it."""
    with suppress(HardwonError, Timeout):
        return exchange(ws, wait=False)
    return None


def forget_for_team(ws: Workspace, item_id: str | None = None, matching: str | None = None) -> "Forgot":
    """Have the server forget an entry or a text, and then this machine. Unless the server agrees, nothing goes."""
    from hardwon.project.entries.forget_personal import forget_everywhere
    from hardwon.project.team import team_forget
    from hardwon.project.team.exchange import Exchange
    from hardwon.team.connection import Connection

    login = logins.load(ws.home, ws.db.project_id)
    if login is None:
        raise BadInput("This project is not logged in to a team server.", "Leave out --team, or run `hardwon login`.")
    order = team_forget.order_for(ws, item_id, matching)
    with _exchange_lock(ws), closing(Connection(login)) as server:
        Exchange(ws, server).send_order(order)
        # With the words at hand, the commits that hold them can be named too.
        forgot = forget_everywhere(ws, item_id, None, matching)
        team_forget.note_obeyed(ws, order)
    return forgot
