"""A prompt or a query, made ready for matching: cut down if it is long, its terms weighed, its meaning a vector."""

import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.text import fences
from hardwon.text.embeddings import Embedder
from hardwon.text.english.sentence_kinds import EVERYDAY, STEERING
from hardwon.text.sentences import sentences
from hardwon.text.tokens import STOP_WORDS, terms

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

_WHOLE = 600
_VIEW = 420
_READ = 60_000
_MAX_TERMS = 120
COMPLAINT = re.compile(
    r"error|exception|fatal|panic|fail(?:ed|ure)?\b|denied|refused|cannot|can't|unable|not found|timed out", re.I
)
_NUMBERS = re.compile(r"[0-9a-f]*[0-9][0-9a-f]*")
_STAMPED = re.compile(r"\W{0,2}(?:\d\d[:/-]\d\d|\d{4}-|(?:INFO|DEBUG|WARN\w*|ERROR|TRACE)\b|at \S+ \(|File \")")
_NAME = re.compile(r"\w[_./]\w\w|[a-z][A-Z]")
_WORD = re.compile(r"[^\W\d_]+")
_MOST_SENTENCES = 4
_ROUTINE = 0.3
_ONE_WORD = 1.6
# The weight of terms at which a sentence says enough to be matched by itself.
_TELLING = 3.0


@dataclass(frozen=True)
class Query:
    """`counts` says in how many of the project's items each term occurs, and `weights` how much it tells.

    `names` holds its identifiers and paths, with their rarity. `sentences` has a row for each of its main sentences.
    """

    text: str
    counts: Mapping[str, int]
    weights: Mapping[str, float]
    total: float
    names: Mapping[str, float]
    model: str | None = None
    vector: "Vector | None" = None
    sentences: "Vector | None" = None

    def weight_in(self, held: Set[str]) -> float:
        return sum(map(self.weights.__getitem__, self.weights.keys() & held))

    def share_in(self, held: Set[str]) -> float:
        return self.weight_in(held) / (self.total or 1)

    def rarest_in(self, held: Set[str], most: int = 6) -> tuple[str, ...]:
        """As the question spells them, because a stem is not always a word."""
        shared = sorted(self.weights.keys() & held, key=lambda term: (-self.weights[term], term))[:most]
        return tuple(self._spellings.get(term, term) for term in shared)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {found[0]: word for word in _WORD.findall(self.text) if len(found := terms(word)) == 1}


def _rarity(term: str, count: int, size: int) -> float:
    """From 1, for a term in at most one item, toward 0. A small project cannot yet tell what is common."""
    known = size + 20
    rarity = math.log(1 + known / max(count, 1)) / math.log(1 + known) * (1 - max(0, count - 3) / (size + 5))
    return rarity * (_ROUTINE if term in EVERYDAY or term in STEERING or (len(term) < 3 and term.isdigit()) else 1)


def _by_words(tx: Tx, text: str) -> Query:
    counts, size = index.frequencies(tx, list(dict.fromkeys(terms(text)))[:_MAX_TERMS]), index.size(tx)
    rarities = {term: _rarity(term, count, size) for term, count in counts.items()}
    weights = dict.fromkeys(counts, 0.0)
    names: set[str] = set()
    for word in text.split():
        held = [term for term in dict.fromkeys(terms(word)) if term in counts]
        # A path is one thing, however many terms it breaks into. A run of unspaced script is many.
        share = min(1, _ONE_WORD / (sum(map(rarities.__getitem__, held)) or 1)) if word.isascii() else 1
        weights.update({term: max(weights[term], rarities[term] * share) for term in held})
        names.update(held[:1] if _NAME.search(word) else ())
    return Query(text, counts, weights, sum(weights.values()), {name: rarities[name] for name in names})


def query(tx: Tx, text: str, embedder: Embedder | None) -> Query:
    """What someone searches for: one thought, so one vector."""
    asked = _by_words(tx, text)
    return replace(asked, model=embedder.name, vector=embedder.embed([text])[0]) if embedder else asked


def question(tx: Tx, text: str, embedder: Embedder | None) -> Query:
    """A prompt. It is embedded by the sentence, so that its routine parts cannot drown the one that matters."""
    asked = _by_words(tx, text)
    if embedder is None:
        return asked
    import numpy as np

    telling = {each: asked.weight_in(set(held)) for each in sentences(text) if len(held := terms(each)) >= 3}
    main = sorted(telling, key=lambda each: -telling[each])[:_MOST_SENTENCES] if len(telling) > 1 else [text]
    weights = np.array([telling.get(each, 1) + 1e-6 for each in main], dtype=np.float32)
    rows = embedder.embed(main)
    whole = weights @ rows
    say = np.minimum(1, 0.6 + 0.4 * weights / min(_TELLING, weights.max()))
    return replace(asked, model=embedder.name, vector=whole / np.linalg.norm(whole), sentences=rows * say[:, None])


def is_prose(line: str) -> bool:
    words = line[:_VIEW].lower().split()
    plain = sum(word.rstrip(",.?!:").isalpha() for word in words)
    if _STAMPED.match(line) or plain < 0.65 * len(words):
        return False
    return not line.isascii() or any(word in STOP_WORDS for word in words)


def _sorted_lines(prompt: str) -> tuple[list[str], list[str]]:
    """What a person wrote, and the distinct lines of what they pasted."""
    read = prompt if len(prompt) <= 2 * _READ else f"{prompt[:_READ]}\n{prompt[-_READ:]}"
    written: list[str] = []
    pasted: dict[str, str] = {}
    fenced = False
    for line in filter(None, map(str.strip, read.splitlines())):
        if fences.is_fence(line):
            fenced = not fenced
        elif not fenced and is_prose(line):
            written.append(line)
        else:
            pasted.setdefault(_NUMBERS.sub("0", line[:200]), line[:200])
    return list(dict.fromkeys(written)), list(pasted.values())


def _start(text: str) -> str:
    return text if len(text) <= _VIEW else text[:_VIEW].rsplit(" ", 1)[0]


def views(prompt: str) -> list[str]:
    """At most three short texts that stand for a prompt: how it opens, how it ends, and the errors pasted in it.

    One vector of a long prompt would mean nothing in particular, and mostly its pasted log.
    """
    if len(prompt) <= _WHOLE:
        return [prompt]
    written, pasted = _sorted_lines(prompt)
    prose, errors = " ".join(written), [line for line in pasted if COMPLAINT.search(line)]
    found = [prose] if len(prose) <= _WHOLE else [_start(prose), prose[-_VIEW:].split(" ", 1)[-1]]
    if errors:
        found.append(_start(" ".join(dict.fromkeys(errors[-1:] + errors[:3]))))
    return [view for view in found if view] or [_start(" ".join(pasted))]
