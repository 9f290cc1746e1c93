"""A team server's half of the exchange. It works on the store alone, even where the project has a checkout."""

from hardwon.errors import Forbidden
from hardwon.project.team import team_forget
from hardwon.project.workspace import Workspace
from hardwon.settings import is_private
from hardwon.store import preferences, project_state
from hardwon.store.team import accounts
from hardwon.store.team.accounts import Caller, Role
from hardwon.team import server_side
from hardwon.team.server_side import Asked
from hardwon.team.wire import Changes, Push, Receipt
from hardwon.wiki import text_changes

__all__ = ["Asked", "Changes", "Push", "Receipt", "changes", "take"]


def _role(ws: Workspace, caller: Caller) -> Role:
    return "admin" if caller.admin else accounts.roles_of(ws.db.store, caller.user).get(ws.db.project_id, "reader")


def changes(ws: Workspace, caller: Caller, asked: Asked) -> Changes:
    server_side.check_protocol(asked.protocol)
    with ws.db.read() as tx:
        found = server_side.changes(tx, asked)
    seen = found.seen
    if not found.rewound and (found.after or found.revision != asked.since):
        with ws.db.write() as tx:
            seen = server_side.note_answered(tx, asked.client)
    own = preferences.load(ws.db.store, ws.db.project_id)
    settings = {key: value for key, value in own.items() if not is_private(key)}
    return found.model_copy(update={"seen": seen, "role": _role(ws, caller), "settings": settings})


def take(ws: Workspace, caller: Caller, push: Push) -> Receipt:
    server_side.check_protocol(push.protocol)
    if push.forgotten:
        if _role(ws, caller) != "admin":
            raise Forbidden("Only an admin of the project can have the whole team forget something.")
        team_forget.obey(ws, push.forgotten)
    with ws.db.write() as tx:
        if ws.checkout and (push.versions or push.texts):
            # A checkout on the server's own machine is served members' pages as a member's is.
            project_state.put(tx, text_changes.SHARED, True)
        return server_side.take(tx, push)
