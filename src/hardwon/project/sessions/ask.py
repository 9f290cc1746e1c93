"""Gathering cited material for a question. No language model is involved: the reader draws the conclusion."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hardwon.errors import BadInput
from hardwon.model import Ref
from hardwon.project.sessions import embed, search
from hardwon.project.wiki import pages
from hardwon.project.workspace import Workspace
from hardwon.recall.match.query import query
from hardwon.store.wiki.texts import Text
from hardwon.text.sentences import clip
from hardwon.text.tokens import terms
from hardwon.wiki import handwritten_texts, own_words

_ENTRIES, _EXCERPTS, _PASSAGES, _PAGES = 6, 3, 3, 3
_PASSAGE_CHARACTERS = 700
_MOST_EMBEDDED = 24
# A passage is worth citing if it has this share of the question's rare words, or is this close in meaning.
_LEAST_SHARE, _LEAST_COSINE = 0.5, 0.33


@dataclass(frozen=True)
class Material:
    """`kind` is context, page, entry or excerpt. `id` is what `detail` opens; for the context it is `context`."""

    id: str
    kind: str
    title: str
    text: str
    source: str
    marks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    """`pages` are the slugs of generated pages that say more on the subject."""

    question: str
    material: tuple[Material, ...]
    pages: tuple[str, ...]
    notes: tuple[str, ...]


def _passages(text: Text) -> Iterator[Material]:
    """Each section, in runs of whole paragraphs or list items."""
    name, kind = (text.slug, "page") if text.slug else ("context", "context")
    for section in re.split(r"\n(?=#{1,4} )", text.content if text.slug else own_words.in_file(text.content)[0]):
        first, _, rest = section.partition("\n")
        heading, body = (first.lstrip("# "), rest) if first.startswith("#") else ("", section)
        title = " > ".join(dict.fromkeys(filter(None, (text.title, heading)))) or "Context"
        run = ""
        for part in re.split(r"(?<=\n)(?=\n|[-*] )", body):
            if run.strip() and len(run) + len(part) > _PASSAGE_CHARACTERS:
                yield Material(name, kind, title, run.strip(), "hand-written")
                run = ""
            run += part
        if run.strip():
            yield Material(name, kind, title, run.strip(), "hand-written")


def _hand_written(ws: Workspace, text: str) -> list[Material]:
    with ws.db.read() as tx:
        passages = [
            passage for each in handwritten_texts.shelf(tx, ws.checkout).texts.values() for passage in _passages(each)
        ]
        if not passages:
            return []
        embedder = embed.embedder_of(ws)
        asked = query(tx, text, embedder)
    by_words = [(asked.share_in(set(terms(f"{each.title} {each.text}"))), each) for each in passages]
    best = sorted(by_words, key=lambda pair: -pair[0])[:_MOST_EMBEDDED]
    cosines = [0.0] * len(best)
    if embedder and asked.vector is not None:
        cosines = (embedder.embed([f"{each.title}. {each.text}" for _, each in best]) @ asked.vector).tolist()
    scored = [
        (share + cosine, each)
        for (share, each), cosine in zip(best, cosines, strict=True)
        if share >= _LEAST_SHARE or cosine >= _LEAST_COSINE
    ]
    redact = ws.db.redactor.for_display
    return [
        replace(each, title=redact(each.title), text=clip(redact(each.text), 2 * _PASSAGE_CHARACTERS))
        for _, each in sorted(scored, key=lambda pair: -pair[0])[:_PASSAGES]
    ]


def _further_reading(ws: Workspace, found: Sequence[search.Result]) -> list[str]:
    """The pages that hold the best entries, concepts before sections."""
    weights = {ref.id: 1 / rank for rank, each in enumerate(found[:3], 1) if (ref := Ref.parse(each.id))}
    if not weights:
        return []
    scored = []
    for page in pages.all_pages(ws).values():
        weight = sum(weights.get(number, 0) for number in page.members)
        if weight and page.page_type != "manual":
            scored.append((page.page_type == "concept", weight, -len(page.members), page.slug))
    return [row[-1] for row in sorted(scored, reverse=True)[:_PAGES]]


def ask(ws: Workspace, question: str) -> Answer:
    """Gather what bears on a question, of any age. The context's generated part is cited through its claims."""
    if not any(map(str.isalnum, question)):
        raise BadInput("There is no question.", "Ask in plain language.", field="question")
    known = search.search(ws, question, scope="all", type="knowledge", limit=_ENTRIES)
    everything = search.search(ws, question, scope="all", limit=_ENTRIES + _EXCERPTS + 3).results
    said = [each for each in everything if each.kind == "excerpt"][:_EXCERPTS]
    # An entry that many passages outrank is only the best of a bad lot.
    ranked = {each.id for each in everything}
    best = [each for place, each in enumerate(known.results) if each.id in ranked or place == 0]
    found = [Material(each.id, each.kind, each.title, each.text, each.source, each.marks) for each in (*best, *said)]
    material = (*_hand_written(ws, known.query), *found)
    return Answer(known.query, material, tuple(_further_reading(ws, best)), known.notes)


def as_text(answer: Answer) -> str:
    if not answer.material:
        return "\n".join(["Nothing in the context, pages, entries or sessions bears on that.", *answer.notes])
    parts = []
    for each in answer.material:
        about = "; ".join(filter(None, (each.source, *each.marks)))
        title = "" if each.text.startswith(each.title.rstrip("….")) else f" {each.title}"
        parts.append(f"[{each.id}]{title} ({about})\n{each.text}")
    if answer.pages:
        parts.append(f"More on the pages: {', '.join(answer.pages)}")
    return "\n\n".join([*parts, *answer.notes])
