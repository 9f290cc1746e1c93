"""What our hooks handed to a session whose agent leaves that out of its transcript. It must not be learnt back."""

from hardwon.agents.events import At, Shown, Transcript
from hardwon.agents.table import AGENTS
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import injections

_MOST_INJECTIONS = 30


def handed_over(tx: Tx, transcript: Transcript) -> tuple[Shown, ...]:
    """The session's latest injections from our own log, oldest first, as the events that its transcript lacks."""
    if AGENTS[transcript.agent].records_context:
        return ()
    records = injections.recent(tx, _MOST_INJECTIONS, session_id=transcript.name, injected_only=True)
    return tuple(Shown(At(record.session_id, "", record.time), record.text) for record in reversed(records))
