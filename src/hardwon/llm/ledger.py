"""What model calls cost: before a run, and afterwards."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from hardwon.llm.calls import NoCall
from hardwon.store.engine.database import Tx
from hardwon.store.models import model_calls
from hardwon.store.models.model_calls import Totals

_CHARACTERS_A_TOKEN = 4
_REST_AFTER_A_STOP = timedelta(hours=1)


@dataclass(frozen=True)
class Estimate:
    """Input tokens are reckoned from length. Output is small beside them, and not reckoned."""

    calls: int
    input_tokens: int
    calls_left_today: int


@dataclass(frozen=True)
class Spend:
    """Of all projects in this data folder, as the cap is."""

    daily_calls: int
    today: Totals
    last_30_days: Totals
    last_failure: str | None


def _midnight(now: datetime) -> datetime:
    return now.astimezone().replace(hour=0, minute=0, second=0, microsecond=0)


def calls_left(tx: Tx, daily_calls: int) -> int:
    return max(0, daily_calls - model_calls.totals(tx, _midnight(tx.now)).calls)


def estimate(tx: Tx, daily_calls: int, prompt_lengths: Iterable[int]) -> Estimate:
    lengths = list(prompt_lengths)
    return Estimate(len(lengths), round(sum(lengths) / _CHARACTERS_A_TOKEN), calls_left(tx, daily_calls))


def reserve(tx: Tx, daily_calls: int, pipeline: str, backend: str, model: str) -> int:
    """Count a call before it is made, so that a crash cannot hide it."""
    if not calls_left(tx, daily_calls):
        raise NoCall(
            f"The daily cap of {daily_calls} model calls is reached.",
            "The rest waits for tomorrow; or raise it with `hardwon set llm.daily_calls N`.",
        )
    return model_calls.begin(tx, pipeline, backend, model)


def resting(tx: Tx) -> bool:
    """Whether the back end has just failed in a way that the next call would too. Only a person tries again so soon."""
    last = model_calls.latest(tx)
    return (
        last is not None and last.outcome in ("limit", "setup", "timeout") and tx.now - last.time < _REST_AFTER_A_STOP
    )


def spend(tx: Tx, daily_calls: int) -> Spend:
    last = model_calls.latest(tx)
    return Spend(
        daily_calls,
        model_calls.totals(tx, _midnight(tx.now)),
        model_calls.totals(tx, tx.now - timedelta(days=30)),
        last.outcome if last and last.outcome not in ("ok", None) else None,
    )
