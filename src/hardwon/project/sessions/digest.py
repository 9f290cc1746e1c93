"""The passages of the project's history that are likeliest to hold lessons."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from hardwon.capture.lessons import digest as lessons_digest
from hardwon.capture.lessons.passages import Speaker
from hardwon.errors import BadInput
from hardwon.project.workspace import Workspace
from hardwon.text.dates import midnight

DEFAULT_TOKENS = 10_000
_LEAST_TOKENS = 100
_MOST_TOKENS = 1_000_000
_PERIOD = re.compile(r"([0-9]{1,4}) ?([hdw])")
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


@dataclass(frozen=True)
class DigestPassage:
    """`id` names the excerpt that it is from."""

    id: str
    session_id: str | None
    time: datetime
    speaker: Speaker
    text: str
    score: float


@dataclass(frozen=True)
class Digest:
    """`passages` come best first. `text` has them by session, the oldest first, and is empty if there are none."""

    passages: tuple[DigestPassage, ...]
    text: str
    tokens: int


def digest(ws: Workspace, tokens: int = DEFAULT_TOKENS, since: str | None = None) -> Digest:
    """`since` is a period, such as 7d, or a date."""
    if not _LEAST_TOKENS <= tokens <= _MOST_TOKENS:
        raise BadInput(f"The tokens must be from {_LEAST_TOKENS} to {_MOST_TOKENS:,}, not {tokens}.", field="tokens")
    with ws.db.read() as tx:
        best = lessons_digest.best_passages(tx, tokens, _start_of(since, tx.now) if since else None)
    if not best:
        return Digest((), "", 0)
    text = lessons_digest.as_text(lessons_digest.by_session(sorted(best, key=lambda passage: passage.excerpt.time)))
    passages = tuple(
        DigestPassage(one.excerpt.label, one.excerpt.session_id, one.excerpt.time, one.speaker, one.text, one.score)
        for one in best
    )
    return Digest(passages, text, math.ceil(len(text) / lessons_digest.CHARACTERS_A_TOKEN))


def _start_of(since: str, now: datetime) -> datetime:
    period = _PERIOD.fullmatch(since.strip().lower())
    if period:
        return now - int(period[1]) * _UNITS[period[2]]
    try:
        return midnight(date.fromisoformat(since.strip()))
    except (ValueError, OverflowError, OSError):
        hint = "Give a period such as 24h, 7d or 2w, or a date such as 2026-03-01."
        raise BadInput(f"{since[:40]!r} is neither a period nor a date.", hint, field="since") from None
