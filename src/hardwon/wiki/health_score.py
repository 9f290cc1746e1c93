"""How well the knowledge base is kept, and what would improve it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from hardwon.checkout.repository import Checkout
from hardwon.knowledge.review_queue import ReviewItem, queue, queue_length
from hardwon.store import conflicts, entry_lists
from hardwon.store import counts as store_counts
from hardwon.store.counts import Counts
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import compilations
from hardwon.text.plain import counted
from hardwon.wiki import document, handwritten_texts, text_changes
from hardwon.wiki.cache import Cache
from hardwon.wiki.compile_batch import retired_since
from hardwon.wiki.health_gaps import Gap, gaps

REVIEW_ITEMS_SHOWN = 20
_PUBLISHED = replace(entry_lists.ACTIVE, compiled=True)


@dataclass(frozen=True)
class ScoreInputs:
    """`inactive_claims` were in the last compilation's context. The score is 100 less the three penalties."""

    pending_entries: int
    inactive_claims: int
    has_context: bool
    pending_penalty: int
    inactive_penalty: int
    no_context_penalty: int


@dataclass(frozen=True)
class Health:
    """`review_queue` is the head of a queue of `review_count` items. `gaps` cost no points."""

    score: int
    healthy: bool
    total_entries: int
    compiled_entries: int
    dismissed_entries: int
    pending_entries: int
    stale_entry_count: int
    word_count: int
    section_count: int
    last_compiled: datetime | None
    potentially_stale: bool
    inputs: ScoreInputs
    review_count: int
    review_queue: tuple[ReviewItem, ...]
    recommendations: tuple[str, ...]
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True)
class Tally:
    """What health needs from the store, whichever checkout asks."""

    counts: Counts
    retired: int
    last_compiled: datetime | None
    conflicts: int
    review_count: int


@dataclass(frozen=True)
class Score:
    """Health but for what takes rendering the context. `chores` are files to mend and pages to merge."""

    score: int
    healthy: bool
    inputs: ScoreInputs
    tally: Tally
    chores: tuple[str, ...]


_tallies: Cache[Tally] = Cache(64)
_queues: Cache[tuple[ReviewItem, ...]] = Cache(64)


def tally(tx: Tx) -> Tally:
    """For read transactions: the store's counts, kept until the project changes."""

    def count() -> Tally:
        last = compilations.latest(tx)
        return Tally(
            store_counts.counts(tx),
            retired_since(tx, last),
            last.compiled_at if last else None,
            len(conflicts.every_open(tx)),
            queue_length(tx),
        )

    return _tallies.get(tx, None, None, count)


def inputs_of(pending: int, inactive: int, has_context: bool) -> ScoreInputs:
    for_pending = 0
    if pending > 10:
        for_pending = 20
    elif pending:
        for_pending = 10
    return ScoreInputs(pending, inactive, has_context, for_pending, 15 if inactive else 0, 0 if has_context else 30)


def _advice(found: Tally, has_context: bool, left_out: int) -> Iterator[str]:
    if pending := found.counts.pending:
        yield f"Run `hardwon compile` to publish {counted(pending, 'pending entry', 'pending entries')}."
    elif not has_context:
        yield "There is no context yet. Add knowledge with `hardwon add` and compile it, or write some: `hardwon edit`."
    if found.retired:
        yield f"Run `hardwon compile` to retire {counted(found.retired, 'claim')} no longer active."
    if found.conflicts:
        yield f"Settle {counted(found.conflicts, 'conflict')}: see `hardwon conflicts`."
    if stale := found.counts.stale:
        yield f"Refresh or dismiss {counted(stale, 'stale claim')} with `hardwon review`."
    if (flagged := found.review_count - found.conflicts - stale) > 0:
        yield f"Look at {counted(flagged, 'flagged item')} with `hardwon review`."
    if left_out:
        yield (
            f"The word budget leaves {counted(left_out, 'claim')} to the pages. "
            "Keep one in the context with `hardwon pin`, or raise kb_max_context_words."
        )


def _has_context(tx: Tx, checkout: Checkout | None, budget: int) -> bool:
    """Whether the context document has any text. One published claim proves it, with no need to render."""
    if document.with_hand_written(tx, checkout, "").context_document:
        return True
    if not tally(tx).counts.compiled:
        return False
    latest = entry_lists.matching(tx, _PUBLISHED, newest_first=True, limit=5)
    return bool(document.active_here(tx, checkout, latest) or document.generated(tx, checkout, budget).text)


def score_of(tx: Tx, checkout: Checkout | None, budget: int, problems: Sequence[str] = ()) -> Score:
    """For read transactions. `problems` are the node and settings files that could not be read."""
    found, shelf = tally(tx), handwritten_texts.shelf(tx, checkout)
    inputs = inputs_of(found.counts.pending, found.retired, _has_context(tx, checkout, budget))
    score = 100 - inputs.pending_penalty - inputs.inactive_penalty - inputs.no_context_penalty
    mend = [f"Mend {problem}" for problem in (*problems, *shelf.problems)]
    merge = [
        f"The page {slug} holds one of two edits made at the same time. Merge it into the other, and delete it."
        for slug in shelf.texts
        if text_changes.is_conflict_slug(slug)
    ]
    healthy = score > 80 and not found.retired and found.counts.pending < 10
    return Score(score, healthy, inputs, found, (*mend[:10], *merge))


def assess(tx: Tx, checkout: Checkout | None, budget: int, problems: Sequence[str] = ()) -> Health:
    """For read transactions."""
    now, generated = score_of(tx, checkout, budget, problems), document.generated_here(tx, checkout, budget)
    found, whole = now.tally, document.with_hand_written(tx, checkout, generated.text)
    return Health(
        score=now.score,
        healthy=now.healthy,
        total_entries=found.counts.total,
        compiled_entries=found.counts.compiled,
        dismissed_entries=found.counts.dismissed,
        pending_entries=found.counts.pending,
        stale_entry_count=found.counts.stale,
        word_count=whole.word_count,
        section_count=whole.section_count,
        last_compiled=found.last_compiled,
        potentially_stale=bool(found.retired),
        inputs=now.inputs,
        review_count=found.review_count,
        review_queue=_queues.get(tx, None, None, lambda: tuple(queue(tx, REVIEW_ITEMS_SHOWN))),
        recommendations=(*now.chores, *_advice(found, now.inputs.has_context, generated.left_out)),
        gaps=gaps(tx, whole.hand_written, generated),
    )
