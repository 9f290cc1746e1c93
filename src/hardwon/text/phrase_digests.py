"""Recognising a phrase inside other text from its digest alone, so that what was forgotten need not be kept."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hardwon.text.plain import digest

FORGOTTEN = "[FORGOTTEN]"

# Small, so that a checksum says next to nothing about its phrase; it only spares most windows the digest.
_MODULUS = 4093
_SPACE = re.compile(r"\s+")


@dataclass(frozen=True)
class Phrase:
    digest: str
    length: int
    checksum: int


def _lowered(text: str) -> str:
    """The text in lower case, changed letter by letter so that positions stay as they are."""
    return text.lower() if text.isascii() else "".join(character.lower()[0] for character in text)


def phrase_of(text: str) -> Phrase:
    flat = _SPACE.sub("", _lowered(text))
    return Phrase(digest(flat), len(flat), sum(ord(character) ** 2 for character in flat) % _MODULUS)


def without(text: str, phrases: Iterable[Phrase]) -> str:
    """The text with each of the phrases, in any case and spacing, replaced by a mark."""
    by_length: dict[int, list[Phrase]] = {}
    for phrase in phrases:
        by_length.setdefault(phrase.length, []).append(phrase)
    if not by_length:
        return text
    import numpy as np

    flat = _SPACE.sub("", _lowered(text))
    codes = np.frombuffer(flat.encode("utf-32-le", "surrogatepass"), dtype="<u4").astype(np.int64)
    sums = np.concatenate(([0], np.cumsum(codes**2 % _MODULUS)))
    spans = []
    for length, some in by_length.items():
        if 0 < length <= len(flat):
            digests = {phrase.digest for phrase in some}
            likely = np.isin((sums[length:] - sums[:-length]) % _MODULUS, [phrase.checksum for phrase in some])
            starts = np.flatnonzero(likely).tolist()
            spans += [(at, at + length) for at in starts if digest(flat[at : at + length]) in digests]
    if not spans:
        return text
    places = [place for place, character in enumerate(text) if not character.isspace()]
    pieces, done = [], 0
    for start, end in sorted(spans):
        if places[start] >= done:
            pieces += [text[done : places[start]], FORGOTTEN]
        done = max(done, places[end - 1] + 1)
    return "".join(pieces) + text[done:]


class Scrubber:
    """Replaces texts by a mark, whatever their case and line breaks. Those no longer at hand are given as `phrases`."""

    def __init__(self, texts: Iterable[str], phrases: Iterable[Phrase] = ()) -> None:
        self._phrases = tuple(phrases)
        self.texts = sorted({text.strip() for text in texts if text.strip()}, key=lambda text: (-len(text), text))
        # Few texts hold a phrase's longest word, and looking for it is far quicker than a pattern.
        self._patterns = [
            (max(_lowered(text).split(), key=len), re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE))
            for text in self.texts
        ]

    def __call__(self, text: str) -> str:
        lowered = text.replace("İ", "I").lower().replace("ς", "σ")
        for word, pattern in self._patterns:
            if word.replace("ς", "σ") in lowered:
                text = FORGOTTEN.join(pattern.sub(FORGOTTEN, part) for part in text.split(FORGOTTEN))
        return without(text, self._phrases)

    def finds(self, *texts: str | None) -> bool:
        return any(text and self(text) != text for text in texts)
