"""An item's vectors, made from as little of its text as finding it needs.

The model's time goes by the token, and nearly all tokens are in what agents wrote at length: replies and research.
Of those, only a few passages are embedded, and only their telling words. Keyword search still covers every word.
"""

import re
from typing import TYPE_CHECKING

from hardwon.model import Excerpt
from hardwon.recall.items import Item
from hardwon.recall.passages import Part, passages_of
from hardwon.text.embeddings import Embedder
from hardwon.text.tokens import STOP_WORDS

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

# How many passages of each part are embedded, from its start and from its end. A reply ends with its conclusion.
_ENDS: dict[Part, tuple[int, int]] = {"said": (2, 0), "reply": (1, 4), "content": (2, 0), "fact": (4, 0)}
# The characters of an item that costs little to embed word for word.
_SHORT = 1000
_LONGEST_WORD = 19
_NEEDLESS = STOP_WORDS - {"no", "not", "nor", "without", "only", "before", "after"}
# Spaces, ASCII punctuation, and the hump in a camelCase name.
_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~’—]+|(?<=[a-z0-9])(?=[A-Z])")


def telling_words(text: str) -> str:
    """Each word once, without markup, numbers, hashes and English function words. That is under half of the tokens."""
    words = dict.fromkeys(word.lower() for word in _BETWEEN_WORDS.split(text))
    return " ".join(word for word in words if _tells(word)) or text


def _tells(word: str) -> bool:
    if word.isascii():
        return word.isalpha() and len(word) <= _LONGEST_WORD and word not in _NEEDLESS
    return any(character.isalpha() for character in word)


def vectors_for(item: Item, embedder: Embedder) -> "Vector":
    """A unit row for each passage. One that is not embedded gets the mean of those that are."""
    import numpy as np

    passages = passages_of(item)
    is_raw = isinstance(item, Excerpt) or item.origin == "finding"
    if not is_raw or sum(len(passage.text) for passage in passages) <= _SHORT:
        return embedder.embed([passage.text for passage in passages])
    chosen = []
    for part, (first, last) in _ENDS.items():
        places = [place for place, passage in enumerate(passages) if passage.part == part]
        chosen += places[:first] + places[first:][::-1][:last]
    embedded = embedder.embed([telling_words(passages[place].text) for place in chosen])
    mean = embedded.mean(axis=0)
    rows = np.tile(mean / np.linalg.norm(mean), (len(passages), 1))
    rows[chosen] = embedded
    return rows
