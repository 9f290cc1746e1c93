"""The one tokeniser: text to the terms that are indexed and looked up, the same on every database."""

import re
import sys
import threading
import unicodedata
from itertools import chain

try:
    from Stemmer import Stemmer

    _stemmer = Stemmer("english", 0)
except ImportError:
    # PyStemmer has no wheel for the newest Python. This gives the same stems, more slowly.
    from snowballstemmer.english_stemmer import EnglishStemmer

    _stemmer = EnglishStemmer()

_MAX_TERM = 64
_MAX_CHUNK = 200
_MAX_CACHED = 40_000

_FUNCTION_WORDS = """
    a about above after again against all also am an and any are aren as at be because been before being below
    between both but by can cannot could couldn did didn do does doesn doing don down during each else few for from
    further had hadn has hasn have haven having he her here hers him his how i if in into is isn it its itself just
    let ll me might more most must my no nor not now of off on once only onto or other our ours out over own re s same
    shall she should shouldn so some such t than that the their theirs them then there these they this those through
    to too under until up us ve very via was wasn we were weren what when where whether which while who whom whose why
    will with without won would wouldn yet you your yours
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

# Scripts written without spaces: Thai and Lao, Khmer, kana, Han and Hangul (whose particles join the word).
_UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|d|m|t|ll|re|ve)\b", re.IGNORECASE)
# Indic vowel signs are not letters to `\w`, yet they belong to their word.
_LETTERS = r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])+"
_NAME = re.compile(rf"{_LETTERS}(?:(?:[-./\\]|_+|::){_LETTERS})*(?:\+\+|#(?!\w))?")
_SEPARATORS = re.compile(r"[-./\\_:]+")
_SLASHES = re.compile(r"[/\\]")
_SLASHES_AND_DOTS = re.compile(r"[/\\.]|::")
_AROUND_WORDS = '`*"()[]{}<>,.:;!?'
_HUMPS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


_stemming = threading.Lock()


def _stems(words: list[str]) -> list[str]:
    with _stemming:
        return list(_stemmer.stemWords(words))


def _words(name: str) -> list[str]:
    if not name.islower():
        name = _HUMPS.sub("-", name)
    return _SEPARATORS.split(name.casefold())


def _name_terms(name: str) -> list[str]:
    """A word's stem; or an identifier or path whole, without its separators, and then by its parts."""
    words = _words(name)
    if len(words) > 1 and all(word.isdigit() for word in words):
        return ["_".join(words)]
    parts = _stems([word for word in words if word not in STOP_WORDS])
    if len(words) == 1:
        return parts
    inner = dict.fromkeys([*_SLASHES.split(name), *_SLASHES_AND_DOTS.split(name)])
    wholes = [words, *(_words(each) for each in inner if each != name)]
    return [*dict.fromkeys(_stems(["".join(whole) for whole in wholes if len(whole) > 1])), *parts]


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))] + (_HAN.findall(run) if len(run) > 1 else [])


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", chunk)))
    found: list[str] = []
    for place, run in enumerate(_UNSPACED_RUN.split(_CONTRACTION.sub("", chunk))):
        found += _pairs(run) if place % 2 else chain.from_iterable(map(_name_terms, _NAME.findall(run)))
    return tuple(sys.intern(term[:_MAX_TERM]) for term in found)


class _Chunks(dict[str, tuple[str, ...]]):
    """The terms of each chunk of text between spaces. Most chunks were seen before, which makes indexing quick."""

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        bare = chunk.strip(_AROUND_WORDS)
        if bare != chunk:
            return self[bare]
        found = _chunk_terms(chunk)
        if len(self) >= _MAX_CACHED:
            self.clear()
        if len(chunk) <= _MAX_CHUNK:
            self[chunk] = found
        return found


_chunks = _Chunks()


def terms(text: str) -> list[str]:
    """Lower-case stems in order, with repeats, and without accents or function words (so without negations)."""
    return list(chain.from_iterable(map(_chunks.__getitem__, text.split())))
