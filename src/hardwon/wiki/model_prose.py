"""Asking a model for prose. No transaction is open during a call, and each answer is stored as soon as it is in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from hardwon.checkout.repository import Checkout
from hardwon.errors import HardwonError, Unavailable
from hardwon.model import Entry, Progress
from hardwon.store import entries
from hardwon.store.engine.database import ProjectStore, Tx
from hardwon.store.wiki import compilations, renderings
from hardwon.store.wiki.renderings import Prose, Topic
from hardwon.store.wiki.texts import CONTEXT
from hardwon.wiki import caveats, compile_batch, document, handwritten_texts
from hardwon.wiki.articles import Article, told_in_article
from hardwon.wiki.claim_lines import word_count
from hardwon.wiki.compile_batch import Batch
from hardwon.wiki.prose_rules import Writer, accepted, digests, surviving
from hardwon.wiki.sections import section_of

ARTICLES_A_COMPILE = 6


@dataclass(frozen=True)
class Commission:
    slug: str
    claims: Sequence[Entry]
    ask: Callable[[], str]
    max_words: int | None = None

    @property
    def name(self) -> str:
        return self.slug or "the context"


def _is_needed(known: Prose | None, claims: Sequence[Entry], retry: bool) -> bool:
    """Not if every claim is told already, nor, but for a retry, if an answer for these very claims was discarded."""
    told = {number for passage in surviving(known, claims) for number in passage.cites}
    if len(told) == len(claims):
        return False
    return known is None or retry or known.claims != digests(claims)


def commissions(
    tx: Tx,
    checkout: Checkout | None,
    writer: Writer,
    budget: int,
    batch: Batch,
    here: Sequence[Entry],
    topics: Sequence[Topic],
) -> list[Commission]:
    """What to ask for, so that the wiki can be in prose once the batch is compiled. `here` includes the batch."""
    known, manual = renderings.all_prose(tx), handwritten_texts.manual_slugs(tx, checkout)
    wanted = []
    coming = document.render(tx, checkout, budget, compile_batch.outline_of(tx, batch), batch.as_claims)
    if _is_needed(known.get(CONTEXT), coming.claims, batch.rebuild):
        current = "" if batch.rebuild else document.render(tx, checkout, budget, compilations.latest(tx)).text
        groups = {one.heading: [c for c in coming.claims if section_of(c) == one] for one in coming.sections}
        ask = partial(writer.context, current, {name: some for name, some in groups.items() if some}, coming.room)
        wanted.append(Commission(CONTEXT, coming.claims, ask, coming.room))
    by_id, articles = {claim.id: claim for claim in caveats.vet(tx, checkout, here).claims}, []
    for topic in sorted(topics, key=lambda topic: (topic.slug in known, -len(topic.members))):
        told = told_in_article([by_id[number] for number in topic.members if number in by_id], tx.now)
        if topic.slug not in manual and _is_needed(known.get(topic.slug), told, batch.rebuild):
            articles.append(Commission(topic.slug, told, partial(writer.article, topic.title, told)))
    return wanted + articles[:ARTICLES_A_COMPILE]


def _fulfil(db: ProjectStore, commission: Commission) -> str | None:
    """Call the model and store what it wrote; or say why its answer was discarded."""
    try:
        answer = db.redactor(commission.ask())
    except HardwonError:
        raise
    except Exception as error:
        raise Unavailable(f"The model failed ({type(error).__name__}).") from error
    prose = accepted(answer, commission.claims)
    flaw = None if prose.passages else "lost a claim or cited an unknown one"
    if commission.max_words and sum(word_count(p.text) for p in prose.passages if p.cites) > commission.max_words:
        prose, flaw = Prose(prose.claims), "went over the word budget"
    with db.write() as tx:
        if len(entries.get_many(tx, prose.claims)) < len(prose.claims):
            return f"A claim was forgotten while the model wrote {commission.name}, so its answer was discarded."
        known = renderings.all_prose(tx, commission.slug).get(commission.slug)
        if flaw and known:
            prose = Prose(prose.claims, tuple(p for p in surviving(known, commission.claims) if p.cites))
        renderings.save_prose(tx, commission.slug, prose)
    return f"The model's text for {commission.name} {flaw}, so it was discarded." if flaw else None


def fulfil_all(db: ProjectStore, wanted: Sequence[Commission], progress: Progress) -> list[str]:
    """Returns what the user should be told. After one failure the model is left alone."""
    notices = []
    for done, commission in enumerate(wanted):
        progress("Asking the model", done, len(wanted))
        try:
            notices.append(_fulfil(db, commission))
        except HardwonError as error:
            notices.append(f"{error.message} The rest was written by rule.")
            break
    return [notice for notice in notices if notice]


def rewrite_article(db: ProjectStore, checkout: Checkout | None, writer: Writer, article: Article) -> list[str]:
    """On any failure the article stays as it is, and this says why."""
    with db.read() as tx:
        members = document.active_here(tx, checkout, entries.get_many(tx, article.members).values())
        told = told_in_article(members, tx.now)
    try:
        notice = _fulfil(db, Commission(article.slug, told, partial(writer.article, article.title, told)))
    except HardwonError as error:
        notice = f"{error.message} The article was not written anew."
    return [notice] if notice else []
