"""Search periods: strict when the caller gives one, and otherwise only a place to look first."""

from collections.abc import Callable
from datetime import datetime, timedelta

from hardwon.choices import one_of
from hardwon.recall.search.ranking import Ranking
from hardwon.settings import SCOPES

_CLEARLY_BETTER = 0.08
_ENOUGH = 3
# A match at least this share of the best one's strength is worth having.
_COMPARABLE = 0.7


def checked(scope: str) -> str:
    return one_of(scope, SCOPES, "a scope", "scope")


def start_of(scope: str, now: datetime) -> datetime | None:
    if scope == "all":
        return None
    return now - timedelta(hours=int(scope[:-1]) * (24 if scope.endswith("d") else 1))


def recent_first(ranking_in: Callable[[str], Ranking], scope: str) -> tuple[Ranking, str | None]:
    """The scope's own ranking; or that of all time, with the reason for widening."""
    recent = ranking_in(scope)
    if scope == "all":
        return recent, None
    everything, within = ranking_in("all"), {each.ref for each in recent.served}
    older = [each.strength for each in everything.served[:10] if each.ref not in within]
    if not older:
        return recent, None
    strengths = [each.strength for each in recent.served]
    best = max(strengths, default=0)
    if strengths and max(older) > best + _CLEARLY_BETTER:
        return everything, "older knowledge matches clearly better"
    few_good = sum(strength >= _COMPARABLE * best for strength in strengths) < _ENOUGH
    if len(strengths) < _ENOUGH or (few_good and max(older) >= _COMPARABLE * best):
        return everything, "it holds too little"
    return recent, None
