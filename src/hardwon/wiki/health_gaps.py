"""What the health score does not show: which knowledge is unreviewed, unverified or missing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from hardwon.model import ENTRY_TYPES, EntryType, Ref
from hardwon.store import counts, entries
from hardwon.store.engine.database import Tx
from hardwon.store.models import proposals
from hardwon.text.plain import counted
from hardwon.wiki import compile_batch, overview
from hardwon.wiki.cache import Cache
from hardwon.wiki.context import Generated

GapKind = Literal["unreviewed", "unverified", "missing"]
GapSubject = Literal["claims", "evidence", "overview", "types", "sessions", "archived"]

_MOST_NAMED = 5
_MOST_LISTED = 30
_EXPECTED_TYPES: tuple[EntryType, ...] = ("decision", "convention")
# Fewer sessions than this may well hold no lesson.
_LEAST_UNREAD = 5

_unseen: Cache[list[int]] = Cache(64)


@dataclass(frozen=True)
class Gap:
    """`text` says what the gap is and how to close it. `count` is the number of things that it concerns.

    `subject` says what those things are. If they are claims, `entry_ids` has the first of them.
    """

    kind: GapKind
    count: int
    text: str
    subject: GapSubject
    entry_ids: tuple[int, ...] = ()


def _of_claims(kind: GapKind, ids: Collection[int], what: str, next_step: str) -> Iterator[Gap]:
    if not ids:
        return
    listed = tuple(sorted(ids)[:_MOST_LISTED])
    named = ", ".join(str(Ref("entry", number)) for number in listed[:_MOST_NAMED])
    if len(ids) > _MOST_NAMED:
        named += ", …"
    yield Gap(kind, len(ids), f"{counted(len(ids), 'claim')} {what} ({named}). {next_step}", "claims", listed)


def _still_unseen(tx: Tx) -> list[int]:
    """The claims that were published unseen, and that nobody has refreshed or pinned since."""
    published = entries.get_many(tx, compile_batch.unseen(tx)).values()
    return [
        claim.id
        for claim in published
        if claim.active and claim.compiled_at and not claim.pinned and claim.last_relevant_at <= claim.compiled_at
    ]


def _unreviewed(tx: Tx) -> Iterator[Gap]:
    unseen = _unseen.get(tx, None, None, lambda: _still_unseen(tx))
    next_step = "Confirm one with `hardwon refresh`, or `hardwon dismiss` it."
    yield from _of_claims("unreviewed", unseen, "published with no person shown the text", next_step)
    evidence = sum(size for (_, claim_class, _), size in counts.by_kind(tx).items() if claim_class == "evidence")
    if evidence:
        what = counted(evidence, "piece of evidence", "pieces of evidence")
        text = f"{what} that nobody has accepted. See `hardwon entries --class evidence`."
        yield Gap("unreviewed", evidence, text, "evidence")


def _unverified(generated: Generated) -> Iterator[Gap]:
    caveats = generated.caveats.items()
    refresh = "`hardwon refresh` confirms one."
    for ids, what, next_step in (
        (generated.called_wrong, "held back as wrong or outdated", "See `hardwon review`."),
        (generated.code_gone, "held back, about code that is gone", "See `hardwon check`."),
        ([number for number, caveat in caveats if caveat.changed], "about code that has changed since", refresh),
        ([number for number, caveat in caveats if caveat.branch], "from an unmerged branch", "A merge settles it."),
        ([claim.id for claim in generated.claims if claim.confidence < 0.5], "of low confidence", "Check the code."),
    ):
        yield from _of_claims("unverified", ids, what, next_step)


def _missing(tx: Tx, hand_written: str, generated: Generated) -> Iterator[Gap]:
    if parts := overview.not_covered(hand_written):
        lack = f"The overview does not say {', or '.join(part.value for part in parts)}."
        text = f"{lack if hand_written else 'Nobody has written an overview.'} The kb-bootstrap skill writes one."
        yield Gap("missing", len(parts), text, "overview")
    if absent := [ENTRY_TYPES[kind].heading.lower() for kind in _EXPECTED_TYPES if kind not in generated.totals]:
        text = f"The wiki has no {' and no '.join(absent)}. `hardwon add` records one."
        yield Gap("missing", len(absent), text, "types")
    if (unread := proposals.count_unread_sessions(tx)) >= _LEAST_UNREAD:
        text = f"No model has read {counted(unread, 'session')} for lessons. The kb-curate skill does."
        yield Gap("missing", unread, text, "sessions")
    if archived := sum(size for (_, _, freshness), size in counts.by_kind(tx).items() if freshness == "archived"):
        what = counted(archived, "entry", "entries")
        text = f"Too old for the wiki: {what}. See `hardwon entries --freshness archived`."
        yield Gap("missing", archived, text, "archived")


def gaps(tx: Tx, hand_written: str, generated: Generated) -> tuple[Gap, ...]:
    """For read transactions: what is unreviewed, unverified and missing."""
    return (*_unreviewed(tx), *_unverified(generated), *_missing(tx, hand_written, generated))
