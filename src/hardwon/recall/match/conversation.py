"""What the asking session already holds. Most prompts rest on it, and need nothing from the past."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.recall.items import terms_of
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import neighbours, timeline
from hardwon.text.tokens import terms

_MOST_EXCHANGES = 20


@dataclass(frozen=True)
class Conversation:
    """`terms` are those of its latest exchanges."""

    has_begun: bool = False
    terms: frozenset[str] = frozenset()


def conversation_of(tx: Tx, session_id: str, uncaptured: Sequence[str], was_prompted: bool) -> Conversation:
    """`uncaptured` is what has been said since the session was last captured, without the prompt in hand."""
    span = timeline.of(tx).spans.get(session_id)
    stored = []
    if span:
        stored = neighbours.between(tx, session_id, span.last_position - _MOST_EXCHANGES, span.last_position)
    # The prompt in hand may have been captured already.
    if stored and not stored[-1].reply:
        stored.pop()
    said = frozenset[str]().union(*terms_of(tx, stored).values(), *map(terms, uncaptured))
    return Conversation(was_prompted or bool(stored or uncaptured), said)
