"""What happens when an agent's hook fires."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from hardwon.agents.hooks import HookCall, read_call, reply
from hardwon.agents.table import AGENTS
from hardwon.checkout.repository import find_checkout
from hardwon.errors import BadInput
from hardwon.model import Author
from hardwon.project.install.init_state import is_set_up
from hardwon.project.sessions import inject, live_sessions, missed_replies, remind, sync
from hardwon.project.sessions.double_hooks import HookReply, answer_once
from hardwon.project.workspace import Workspace, open_workspace
from hardwon.store import project_state

__all__ = ["HookCall", "HookReply", "capture", "failure_notice", "fire", "last_fired", "read", "workspace_of"]

_NOTE_EVERY = timedelta(seconds=30)


def read(agent: str, payload: bytes, env: Mapping[str, str] = {}) -> HookCall:
    try:
        fields = json.loads(payload.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise BadInput(f"The input from {agent} is not a JSON object.")
    return read_call(agent, fields, env)


def _printed(answer: Mapping[str, Any] | None) -> bytes:
    return json.dumps(answer).encode() if answer else b""


def failure_notice(call: HookCall, summary: str) -> bytes:
    return _printed(reply(call, None, f"hardwon is not working ({summary[:200]}). Run `hardwon doctor`."))


def workspace_of(call: HookCall, env: Mapping[str, str]) -> Workspace | None:
    """Where the agent stands; or where it was started, if it has wandered out of that clone. None unless set up."""
    places = [place for place in (call.cwd, call.started_in) if place and place.is_dir()]
    if not places:
        return None
    checkouts = {place: find_checkout(place, env) for place in dict.fromkeys(places)}
    place = places[0 if len({checkout.main_root for checkout in checkouts.values()}) == 1 else -1]
    if not is_set_up(checkouts[place]):
        return None
    return open_workspace(place, author=Author("agent", call.agent, call.session_id), env=env)


def last_fired(ws: Workspace, agents: list[str] | None = None) -> dict[str, datetime]:
    with ws.db.read() as tx:
        times = {agent: project_state.get(tx, f"hook_fired:{agent}") for agent in agents or AGENTS}
    return {agent: datetime.fromisoformat(stamp) for agent, stamp in times.items() if stamp}


def _note_fired(ws: Workspace, agent: str) -> None:
    last = last_fired(ws, [agent]).get(agent)
    if last is None or ws.db.clock() - last > _NOTE_EVERY:
        with ws.db.write() as tx:
            project_state.put(tx, f"hook_fired:{agent}", tx.now.isoformat())


def fire(ws: Workspace, call: HookCall) -> HookReply:
    if ws.env.get("HARDWON_OFF", "").lower() in ("1", "true", "yes"):
        return HookReply(b"", lambda delivered: sync.turn_off(ws, call.session_id), off=True)
    return answer_once(call, lambda: _answer(ws, call))


def _answer(ws: Workspace, call: HookCall) -> HookReply:
    own = inject.inject(ws, call)
    missed = missed_replies.take(ws, call)
    parts = [*(inject.inject(ws, earlier) for earlier in missed), own, remind.remind(ws, call)]

    def finish(delivered: bool) -> None:
        missed_replies.settle(ws, [*missed, call], delivered)
        # What never reached the agent has not been shown, and stays eligible.
        if delivered:
            for part in parts:
                part.finish()
        _note_fired(ws, call.agent)
        live_sessions.note(ws, call)

    context = "\n".join(part.text for part in parts if part.text)
    notice = "; ".join(part.notice for part in parts if part.notice)
    return HookReply(_printed(reply(call, context, notice)), finish)


def capture(ws: Workspace, call: HookCall) -> None:
    """Read what the call's transcript has gained."""
    if call.transcript_path:
        sync.capture_transcript(ws, call.agent, call.transcript_path, finished=call.kind == "session_end")
    else:
        sync.capture_session(ws, call.agent, call.session_id)
