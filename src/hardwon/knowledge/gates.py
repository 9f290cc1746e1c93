"""The three gates that decide whether a new entry is a claim, evidence or a note."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from hardwon.knowledge.duplicate_or_conflict import is_concrete
from hardwon.model import ClaimClass, Entry
from hardwon.store import entry_history
from hardwon.store.engine.database import Tx
from hardwon.store.entry_lists import MIN_CONFIDENCE, MIN_LENGTH
from hardwon.text.plain import fair_length

CLAIMS_A_SESSION = 5
ADDS_AN_HOUR = 100
_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Gates:
    """Why each gate failed, or None where it passed."""

    specific: str | None
    new: str | None
    rate: str | None

    @property
    def failures(self) -> list[str]:
        return [why for why in (self.specific, self.new, self.rate) if why]

    @property
    def claim_class(self) -> ClaimClass:
        if not self.failures:
            return "claim"
        return "note" if self.specific and self.new and self.rate else "evidence"


def _vague(entry: Entry) -> str | None:
    text = " ".join((entry.content, *(fact.text for fact in entry.facts)))
    if fair_length(text) < MIN_LENGTH:
        return f"it is shorter than {MIN_LENGTH} characters"
    if entry.confidence < MIN_CONFIDENCE:
        return f"its confidence is under {MIN_CONFIDENCE}"
    return None if is_concrete(text) else "it states nothing concrete"


def _too_many(tx: Tx, entry: Entry) -> str | None:
    if entry.origin != "agent":
        return None
    if entry_history.agents_adds(tx, tx.now - _HOUR) >= ADDS_AN_HOUR:
        return f"this agent has added {ADDS_AN_HOUR} entries within the hour"
    # A session that has no id is taken to be the last hour.
    session = tx.author.session_id or entry.session_id
    since = datetime.fromtimestamp(0, UTC) if session else tx.now - _HOUR
    if entry_history.agents_claims(tx, session, since) >= CLAIMS_A_SESSION:
        return f"this session has made its {CLAIMS_A_SESSION} claims"
    return None


def run(tx: Tx, entry: Entry, opposed: Sequence[Entry]) -> Gates:
    in_conflict = f"it conflicts with {', '.join(other.label for other in opposed)}" if opposed else None
    return Gates(_vague(entry), in_conflict, _too_many(tx, entry))
