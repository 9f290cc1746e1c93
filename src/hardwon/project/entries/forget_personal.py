"""Forgetting across the line between a project and the personal rules, which may have been said in its sessions."""

from hardwon.errors import NotFound
from hardwon.project import personal
from hardwon.project.entries.forget import Forgot, forget, would_forget
from hardwon.project.workspace import Workspace


def forget_everywhere(
    ws: Workspace, item_id: str | None, session_id: str | None, matching: str | None, *, dry_run: bool = False
) -> Forgot:
    """Forget in `ws`. A session or a text also goes from the personal rules."""
    act = would_forget if dry_run else forget
    done = act(ws, item_id, session_id=session_id, matching=matching)
    own = personal.if_any(ws)
    if item_id is not None or own is None:
        return done
    try:
        also = act(own, session_id=session_id, matching=matching)
    except NotFound:
        return done
    return Forgot(done.erased + also.erased, done.still_held_by + also.still_held_by, done.dismissed + also.dismissed)
