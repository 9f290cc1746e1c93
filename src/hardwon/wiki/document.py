"""The context document as one checkout has it now. It is rendered when read, so it never holds an inactive claim."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hardwon.checkout.nodes.view import as_seen
from hardwon.checkout.problems import problem_of
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout
from hardwon.errors import BadInput
from hardwon.model import Entry
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import claims, compilations, renderings
from hardwon.store.wiki.compilations import Outline
from hardwon.store.wiki.texts import CONTEXT, Text
from hardwon.wiki import caveats, context, handwritten_texts, overview, own_words
from hardwon.wiki.cache import Cache
from hardwon.wiki.claim_lines import word_count
from hardwon.wiki.context import Generated
from hardwon.wiki.prose_rules import cited_in
from hardwon.wiki.share.inert import inert

_SNAPSHOTS_COMPARED = 5
_OVERVIEWS_SHARE = 0.2

_rendered: Cache[Generated] = Cache(16)
_checked: Cache[Generated] = Cache(16)


@dataclass(frozen=True)
class Context:
    """`version` is that of the hand-written part. `problems` says why that part is missing, if it cannot be read."""

    context_document: str
    hand_written: str
    generated: str
    version: str
    word_count: int
    section_count: int
    problems: tuple[str, ...] = ()


def active_here(tx: Tx, checkout: Checkout | None, stored: Iterable[Entry]) -> list[Entry]:
    return [claim for claim in as_seen(tx, checkout, list(stored)) if claim.active]


def render(
    tx: Tx,
    checkout: Checkout | None,
    budget: int,
    last: Outline | None,
    adding: Sequence[Entry] = (),
    *,
    check_code: bool = True,
) -> Generated:
    """The generated part, as it would be with `adding` compiled too. Only claims that might fit are loaded.

    Without `check_code` it is quicker, and says nothing of the checkout's code and branches.
    """
    totals = Counter(claims.count_by_type(tx))
    loaded = {claim.id: claim for kind in totals for claim in claims.strongest(tx, kind, max(200, budget // 6))}
    missing = set(last.recent if last else ()) - loaded.keys()
    if missing:
        loaded |= {claim.id: claim for claim in claims.published(tx, missing)}
    here = [*active_here(tx, checkout, [*loaded.values(), *claims.superseded_in_nodes(tx)]), *adding]
    vetted = caveats.vet(tx, checkout if check_code else None, here)
    opening = ""
    if check_code and vetted.claims:
        hand_written = with_hand_written(tx, checkout, "").hand_written
        opening = tx.redactor(overview.from_files(checkout, hand_written, int(budget * _OVERVIEWS_SHARE)))
    totals.subtract(claim.entry_type for claim in loaded.values())
    totals.update(claim.entry_type for claim in vetted.claims)
    made = context.generate(
        vetted.claims,
        +totals,
        budget=budget,
        now=tx.now,
        overview=opening,
        last=last,
        prose=renderings.all_prose(tx, CONTEXT).get(CONTEXT),
        manual_slugs=handwritten_texts.manual_slugs(tx, checkout),
        caveats=vetted.caveats,
    )
    called_wrong = tuple(claim.id for claim in vetted.called_wrong)
    return replace(made, called_wrong=called_wrong, code_gone=tuple(claim.id for claim in vetted.code_gone))


def view_of(checkout: Checkout | None) -> tuple[object, object]:
    """A checkout's name in a cache, and what its view depends on besides the project's revision."""
    return (checkout.root, checkout.head) if checkout else (None, None)


def generated(tx: Tx, checkout: Checkout | None, budget: int) -> Generated:
    """For read transactions: the quick rendering, for a caller that checks each claim against the code itself."""
    view, head = view_of(checkout)
    depends_on = (head, budget, handwritten_texts.manual_slugs(tx, checkout))
    return _rendered.get(
        tx, view, depends_on, lambda: render(tx, checkout, budget, compilations.latest(tx), check_code=False)
    )


def with_hand_written(tx: Tx, checkout: Checkout | None, generated_part: str) -> Context:
    try:
        own, problems = handwritten_texts.read(tx, checkout, CONTEXT), tuple[str, ...]()
    except BadInput as error:
        own, problems = Text(CONTEXT, deleted=True), (str(problem_of(error, f"{KNOWLEDGE_BASE}/context.md")),)
    hand_written = handwritten_texts.shown(tx.redactor, own_words.in_file(own.content)[0])
    document = context.whole(hand_written, generated_part)
    words = word_count(hand_written) + word_count(generated_part)
    sections = f"\n{document}".count("\n## ")
    return Context(document, hand_written, generated_part, own.version, words, sections, problems)


def generated_here(tx: Tx, checkout: Checkout | None, budget: int) -> Generated:
    """For read transactions: the generated part, true to the checkout's code and branches as they are now."""
    quick = generated(tx, checkout, budget)
    if checkout is None:
        return quick
    vetted = caveats.vet(tx, checkout, quick.claims)
    hand_written = with_hand_written(tx, checkout, "").hand_written
    view, head = view_of(checkout)
    depends_on = (head, quick.text, hand_written, tuple(vetted.claims), tuple(vetted.caveats.items()))
    return _checked.get(tx, view, depends_on, lambda: render(tx, checkout, budget, compilations.latest(tx)))


def current(tx: Tx, checkout: Checkout | None, budget: int) -> Context:
    """For read transactions: the whole context document as it is now."""
    return with_hand_written(tx, checkout, generated_here(tx, checkout, budget).text)


def own_part(tx: Tx, checkout: Checkout | None, budget: int, edited: str) -> str:
    """For read transactions: a person's words in a document, which they may have read before the claims changed."""
    below = edited.partition(context.MARKER)[2]
    documents = []
    if below:
        documents = [made.context_after for made in compilations.newest_first(tx, _SNAPSHOTS_COMPARED)]
        documents.append(current(tx, checkout, budget).context_document)
    rows = {row.strip() for text in documents for row in text.partition(context.MARKER)[2].splitlines()}
    cited = list(entries.get_many(tx, cited_in(below)).values())
    rows.update(row for claim in (*cited, *as_seen(tx, checkout, cited)) for row in context.every_line(claim))
    # As `show` prints them.
    rows.update([inert(row) for row in rows])
    return own_words.in_save(edited, rows)
