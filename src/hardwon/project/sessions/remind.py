"""Asking the agent that has just learnt something to write the lesson down."""

import math
import time
from functools import partial

from hardwon.agents.events import At, Prompt
from hardwon.agents.hooks import HookCall
from hardwon.capture.lessons.moments import Kind, Moment
from hardwon.capture.sessions import live
from hardwon.project.sessions.inject import Injection
from hardwon.project.workspace import Workspace
from hardwon.recall.inject import in_flight
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import injections
from hardwon.store.sessions.injections import REMINDER, InjectionRecord

MOST_A_SESSION = 2

_WHAT_TO_RECORD = {
    Kind.CORRECTION: "If this correction will matter in later sessions, record the rule, its reason and the files",
    Kind.REPETITION: "The user had to repeat this. If it will matter again, record the rule, its reason and the files",
    Kind.HUNT: "Once the fix works, and if the cause could strike again, record symptom, cause, cure and files",
    Kind.DECISION: "If the plan made a choice that the code will not explain, record it, its reason and the files",
}


def reminder_text(kind: Kind) -> str:
    return f"<hardwon-reminder>{_WHAT_TO_RECORD[kind]} with `add_knowledge`. If not, say nothing.</hardwon-reminder>"


def remind(ws: Workspace, call: HookCall) -> Injection:
    """The reminder that is due, if any. It rides on a reply that the agent reads anyway, and so costs no turn."""
    is_on = ws.settings.context_injection and ws.settings.reminders
    if not is_on or not call.session_id or call.subagent:
        return Injection()
    if call.kind == "turn_end":
        # Nothing is said at a stop, but reading the turn now spares the next prompt the wait.
        return Injection(finish=partial(_read_ahead, ws, call))
    if call.kind not in ("prompt", "file_touched"):
        return Injection()
    started = time.perf_counter()
    with ws.db.read() as tx:
        prompt = Prompt(At(call.session_id, "", tx.now), call.prompt) if call.prompt else None
        moment = _transcript(tx, call).moment(prompt)
        if moment is None or not _is_due(tx, call, moment):
            return Injection()
    milliseconds = (time.perf_counter() - started) * 1000
    return Injection(reminder_text(moment.kind), finish=partial(_record, ws, call, moment, milliseconds))


def _transcript(tx: Tx, call: HookCall) -> live.LiveTranscript:
    transcript = live.of_session(tx.project_id, call.session_id)
    if call.transcript_path:
        transcript.read_on(tx, call.agent, call.transcript_path, call.prompt)
    return transcript


def _read_ahead(ws: Workspace, call: HookCall) -> None:
    with ws.db.read() as tx:
        _transcript(tx, call)


def _label(moment: Moment) -> str:
    return f"{REMINDER}:{moment.key}"


def _is_due(tx: Tx, call: HookCall, moment: Moment) -> bool:
    """Reminders are counted in the log, because what a session was shown is forgotten when it is compacted."""
    if _label(moment) in injections.shown_in(tx, call.session_id, ""):
        return False
    if injections.count(tx, call.session_id, REMINDER) >= MOST_A_SESSION:
        return False
    return bool(in_flight.claim((tx.project_id, call.session_id, ""), {_label(moment)}, tx.now))


def _record(ws: Workspace, call: HookCall, moment: Moment, milliseconds: float) -> None:
    text = reminder_text(moment.kind)
    with ws.db.write() as tx:
        record = InjectionRecord(
            time=tx.now,
            agent=call.agent,
            session_id=call.session_id,
            trigger=REMINDER,
            prompt="",
            reason=moment.kind.value,
            floor=None,
            candidates=(),
            injected=(),
            text=text,
            tokens=math.ceil(len(text) / 4),
            research_tokens=0,
            milliseconds=round(milliseconds, 1),
        )
        injections.record(tx, record)
        injections.note_shown(tx, call.session_id, "", [_label(moment)])
