"""Making up for a reply that came too late for its hook, as happens while the worker starts on a busy machine.

A hook never holds its agent up for long. So the call is kept, and answered along with the session's next hook: the
first prompt brings the briefing, and the first file that is read brings the notes for that prompt.
"""

import threading

from hardwon.agents.hooks import TAKES_CONTEXT, HookCall
from hardwon.lru import Lru
from hardwon.project.workspace import Workspace
from hardwon.recall.inject import in_flight

_WORTH_KEEPING = ("session_start", "prompt")
_MOST_SESSIONS = 50

_lock = threading.Lock()
# By project and session, the last missed call of each kind.
_missed: Lru[tuple[str, str], dict[str, HookCall]] = Lru(_MOST_SESSIONS)


def _of_session(ws: Workspace, call: HookCall) -> dict[str, HookCall]:
    return _missed.get_or_make((ws.db.project_id, call.session_id), dict)


def take(ws: Workspace, call: HookCall) -> list[HookCall]:
    """The missed calls to answer along with this one. A new prompt replaces one that was missed."""
    if call.kind not in TAKES_CONTEXT or call.subagent:
        return []
    with _lock:
        missed = _of_session(ws, call)
        taken = [missed[kind] for kind in _WORTH_KEEPING if kind in missed and kind != call.kind]
        missed.clear()
    return taken


def settle(ws: Workspace, calls: list[HookCall], delivered: bool) -> None:
    """Keep the calls whose reply did not arrive, or let go of them once a second registration has delivered it."""
    for call in calls:
        if call.kind not in _WORTH_KEEPING or call.subagent or not call.session_id:
            continue
        with _lock:
            if delivered:
                _of_session(ws, call).pop(call.kind, None)
                continue
            _of_session(ws, call)[call.kind] = call
        # Its notes were set aside for this reply, and must be free for the next.
        in_flight.release((ws.db.project_id, call.session_id, ""))
