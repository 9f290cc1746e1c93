"""What happened in a period, for a question that names no subject."""

from hardwon.checkout.repository import Checkout
from hardwon.model import Excerpt
from hardwon.recall.eligibility import Vetted, vet
from hardwon.recall.items import load, said_at
from hardwon.recall.search.ranking import Ranked, Ranking
from hardwon.store import index
from hardwon.store.engine.database import Tx

_LEAST_READ = 500


def _length(vetted: Vetted) -> int:
    return len(vetted.item.reply) if isinstance(vetted.item, Excerpt) else 0


def work_in(tx: Tx, checkout: Checkout | None, only: index.Filter, wanted: int) -> Ranking:
    """The items that pass the filter, newest first. Each session's fullest exchange comes before any of its others."""
    items = load(tx, index.latest(tx, only, max(wanted, _LEAST_READ)))
    served = [each for each in vet(tx, checkout, items.values()).values() if not each.withheld]
    leading, others, sessions = [], [], set()
    for each in sorted(served, key=_length, reverse=True):
        session = each.item.session_id if isinstance(each.item, Excerpt) else None
        if session and session in sessions:
            others.append(each)
        else:
            leading.append(each)
        sessions.add(session)
    ranked = []
    for group, score in ((leading, 1.0), (others, 0.5)):
        group.sort(key=lambda each: said_at(each.item), reverse=True)
        ranked += [Ranked(each, score, score, "in the period, newest first") for each in group]
    return Ranking(ranked, [])
