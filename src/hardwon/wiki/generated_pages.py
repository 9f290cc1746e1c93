"""The generated pages as one checkout has them now."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from hardwon.checkout.anchors import check
from hardwon.checkout.repository import Checkout
from hardwon.model import Entry, Ref
from hardwon.store import nodes, project_state
from hardwon.store.engine.database import ProjectStore, Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.wiki import claims, renderings
from hardwon.store.wiki.renderings import Topic
from hardwon.text.embeddings import load_embedder
from hardwon.wiki import caveats
from hardwon.wiki.articles import Article, articles
from hardwon.wiki.cache import Cache
from hardwon.wiki.claim_lines import gist
from hardwon.wiki.document import active_here, view_of
from hardwon.wiki.prose_rules import digests
from hardwon.wiki.topics.find import LEAST_CLAIMS, find_topics

if TYPE_CHECKING:
    from hardwon.wiki.topics.clusters import Meanings

TOPICS_FROM = "wiki.topics_from"
HIDDEN = "wiki.hidden"
# Raise it when topics are found differently, so that stored ones are looked at again.
_TOPIC_RULES = 2

# Claims added or pulled a moment ago have no stored vectors yet. A few are quicker to embed than to wait for.
_MOST_EMBEDDED_HERE = 150


@dataclass(frozen=True)
class Model:
    """The embedding model, and the environment that says where it is kept."""

    name: str
    env: Mapping[str, str]


@dataclass(frozen=True)
class Topics:
    """`source` is a digest of the claims in which they were found."""

    found: list[Topic]
    source: str


_rendered: Cache[dict[str, Article]] = Cache(4)


def _meanings(tx: Tx, model: Model, here: Sequence[Entry]) -> "Meanings | None":
    import numpy as np

    from hardwon.store.index import vectors
    from hardwon.wiki.topics.clusters import Meanings

    means: dict[int, vectors.Vector] = {}
    for batch in in_batches(here, 1000):
        stored = vectors.of_items(tx, model.name, [Ref("entry", claim.id) for claim in batch])
        means |= {ref.id: rows[0] if len(rows) == 1 else rows.mean(axis=0) for ref, rows in stored.items()}
    load = partial(load_embedder, model.name, env=model.env)
    missing = [claim for claim in here if claim.id not in means]
    embedder = load() if 0 < len(missing) <= _MOST_EMBEDDED_HERE else None
    if embedder:
        means |= zip((claim.id for claim in missing), embedder.embed([gist(claim) for claim in missing]), strict=True)
    if len(means) < LEAST_CLAIMS:
        return None
    matrix = np.array(list(means.values()), dtype=np.float32)
    return Meanings(list(means), matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9), load)


def topics_of(tx: Tx, model: Model, here: Sequence[Entry], afresh: bool = False) -> Topics:
    """The stored topics, unless the claims have changed since they were found."""
    here = sorted(here, key=lambda claim: claim.id)
    source = hashlib.sha256(repr((_TOPIC_RULES, digests(here), [claim.tags for claim in here])).encode()).hexdigest()
    earlier = renderings.all_topics(tx)
    if project_state.get(tx, TOPICS_FROM) == source and not afresh:
        return Topics(earlier, source)
    if len(here) < LEAST_CLAIMS:
        return Topics([], source)
    return Topics(find_topics(here, _meanings(tx, model, here), earlier), source)


def keep(tx: Tx, topics: Topics) -> None:
    renderings.replace_topics(tx, topics.found)
    project_state.put(tx, TOPICS_FROM, topics.source)


def published_here(tx: Tx, checkout: Checkout | None) -> list[Entry]:
    return active_here(tx, checkout, [*claims.published(tx), *claims.superseded_in_nodes(tx)])


def _state_of_code(tx: Tx, checkout: Checkout | None) -> tuple[check.State, ...]:
    """How the compiled claims' anchors stand, which can change with no write to the store and no commit."""
    if checkout is None:
        return ()
    return tuple(check.check(checkout, place).state for place in nodes.anchored_places(tx, compiled=True))


def generated_pages(db: ProjectStore, checkout: Checkout | None, model: Model) -> dict[str, Article]:
    """The generated pages by slug. Topics that turn up without a compile are stored, so that their slugs last too."""
    unsaved: list[Topics] = []

    def render() -> dict[str, Article]:
        here = published_here(tx, checkout)
        topics = topics_of(tx, model, here)
        if len(here) >= LEAST_CLAIMS and project_state.get(tx, TOPICS_FROM) != topics.source:
            unsaved.append(topics)
        made = articles(caveats.vet(tx, checkout, here), topics.found, renderings.all_prose(tx), tx.now)
        return {slug: article for slug, article in made.items() if slug not in hidden}

    with db.read() as tx:
        view, head = view_of(checkout)
        hidden = project_state.get(tx, HIDDEN, [])
        pages = _rendered.get(tx, view, (head, _state_of_code(tx, checkout), tuple(hidden)), render)
    if unsaved:
        with db.write() as later:
            if later.revision == tx.revision + 1:
                keep(later, unsaved[0])
    return pages
