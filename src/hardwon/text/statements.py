"""A statement taken apart: what it is about, where it holds, what it chooses and what it denies.

No grammar is parsed. Each word gets its part from the few words before it, which is enough to compare two statements
that are mostly alike, and quick enough to run on every write.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from hardwon.text.english import vocabulary
from hardwon.text.tokens import terms

Kind = Literal["word", "name", "number", "order"]
Slot = Literal["subject", "scope", "choice", "value", "place"]

LONGEST = 2000
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(
    rf"`[^`\n]{{1,80}}`|[{_CJK}]|(?:--?|[./~@$#*]{{1,3}})?[^\W{_CJK}](?:[^\W{_CJK}]|[-./\\:@*]{{1,3}}(?=[^\W{_CJK}]))*(?:\+\+|[#%/])?"
    r"|[<>!=]=|[,;:.!?=<>()—–\n]| - |。|、"
)
_NUMBER = re.compile(r"[#v]?(-?[0-9]+(?:\.[0-9x]+)*)[- ]?([a-z%]*)")
_NAME = re.compile(r"[_./\\:@$*#+<>=0-9]|^-|[a-z][A-Z]")
_CJK_NEGATING = frozenset("不没别勿禁无非未莫안못않")
_CJK_FILLER = frozenset("的了请要都是在はをがのにで")
_REWRITES = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\b(?:can|won)['’]t\b|n['’]t\b", " not"),
        (r"['’](?:s|ll|re|ve|d|m)\b", ""),
        (r"(?<=[0-9]),(?=[0-9]{3}\b)", ""),
        (
            r"\b(?:from now on|at all times|in the future|(?:do not|never) forget|keep in mind|go with|prior(?= to))\b",
            " ",
        ),
        (r"\b(?:instead of|rather than|in place of|as opposed to)\b", ", not"),
        (r"\b(uses? [^\s,]+) (?:and )?(not|never)\b", r"\1, \2"),
        (r"\b(prefer\w* (?:\S+ ){1,3}?)(?:over|to)\b", r"\1, not"),
        (r"\b(?:switched|moved|migrated) from (\S+) to (\S+?)(?=[.,;]?(?:\s|$))", r"use \2, not \1,"),
        (r"\b(?:switched|moved|migrated|switch) to\b|\bsettled on\b|\bstick (?:to|with)\b", "use"),
        (r"\b(?:stop(?:ped)? using|no longer)\b", "not use"),
        (r"\btime[sd]?[ -]out after\b", "timeout is"),
        (r"\b(main|master|trunk) branch\b", r"\1"),
        (r"(^|\b(?:always|never|not|we) )store\b", r"\1keep"),
        (r"ない|ません", "不"),
    )
)
_REWRITTEN = re.compile(
    r"['’,]|now|times|future|forget|mind|with|prior|stead|than|place|opposed|prefer|switch|moved|migrated|settled"
    r"|stick|stop|longer|out after|branch|store| not | never |ない|ません",
    re.I,
)
_STOPS = frozenset((",", ";", ":", ".", "!", "?", "(", ")", "—", "–", "\n", " - ", "。", "、"))


class Word(NamedTuple):
    """A word of a statement.

    `stem` is its meaning, and `after` the ordering word (before, from, to) that governs it.
    """

    stem: str
    text: str
    kind: Kind
    slot: Slot
    denied: bool
    after: str
    # It directly follows another word of the statement, as "tests" does in "integration tests".
    joined: bool
    # It comes after "because", or after the first sentence.
    in_reason: bool


@dataclass(frozen=True)
class Statement:
    """A statement's words, and its stance.

    It `forbids` if it only denies, `contrasts` if it takes one thing over another, and `permits` if it says may.
    """

    words: tuple[Word, ...]
    forbids: bool
    contrasts: bool
    permits: bool


def _plain_stem(word: str) -> str:
    if any(character.isdigit() for character in word):
        return word
    return "-".join("".join(terms(part)[:1]) or part for part in word.split("-"))


@cache
def _synonyms() -> dict[str, str]:
    return {_plain_stem(word): _plain_stem(group[0]) for group in vocabulary.SYNONYMS for word in group}


@lru_cache(maxsize=20_000)
def stem_of(word: str) -> str:
    stem = _plain_stem(word)
    return _synonyms().get(stem, stem)


@cache
def alternatives() -> dict[str, str]:
    """For each stem that has alternatives, the name of its group."""
    return {_meaning(word)[0]: group[0] for group in vocabulary.ALTERNATIVES for word in group}


@lru_cache(maxsize=20_000)
def _meaning(token: str) -> tuple[str, Kind]:
    bare = token.strip("`")
    lowered = bare.lower()
    if number := _NUMBER.fullmatch(vocabulary.NUMBERS.get(lowered, lowered)):
        return number[1] + vocabulary.UNITS.get(number[2], number[2]), "number"
    if _NAME.search(bare) or " " in bare:
        name = lowered.removeprefix("./").rstrip("/").removesuffix("()") or lowered
        return _synonyms().get(name, name), "name"
    return stem_of(lowered), "word" if bare == token else "name"


def _tokens(text: str) -> Iterator[str]:
    """The words and signs of a text, with each number joined to its unit."""
    text = unicodedata.normalize("NFKC", text[:LONGEST])
    if _REWRITTEN.search(text):
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    held = ""
    for token in _TOKEN.findall(text):
        if held and token.lower() in vocabulary.UNITS:
            yield f"{held} {token.lower()}"
            held = ""
            continue
        if held:
            yield held
        number = vocabulary.NUMBERS.get(token.lower(), token)
        held = number if number.replace(".", "").isdigit() else ""
        if not held:
            yield token
    if held:
        yield held


class _Reader:
    """Goes through the tokens once, keeping what the last few mean for the next."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.slot: Slot = "subject"
        self.resumed: Slot = "subject"
        self.clause_start = 0
        self.after = ""
        self.count_ended = False
        self.joined = self.denying = self.in_reason = self.clause_denies = self.affirms = False

    def end_clause(self) -> None:
        own = [at for at in range(self.clause_start, len(self.words)) if self.words[at].slot != "scope"]
        # In "default exports are forbidden" the denial comes last.
        if self.denying and own and not self.words[own[0]].denied:
            self.words[own[0]] = self.words[own[0]]._replace(denied=True)
        elif self.denying:
            self.add("not", "not", "order")
        self.affirms |= bool(own) and not self.clause_denies and not self.in_reason
        if self.slot == "scope":
            self.slot = self.resumed
        self.clause_start, self.after = len(self.words), ""
        self.denying = self.clause_denies = False

    def add(self, token: str, stem: str, kind: Kind) -> None:
        denied = self.denying and kind != "order" and self.slot != "scope"
        self.words.append(Word(stem, token, kind, self.slot, denied, self.after, self.joined, self.in_reason))
        if denied:
            self.denying = False
        self.after = ""

    def relate(self, lowered: str) -> None:
        """Take a preposition."""
        if lowered in vocabulary.SCOPING:
            if self.slot not in ("scope", "place"):
                self.resumed, self.slot = self.slot, "scope"
            if lowered in ("only", "unless", "except"):
                self.add(lowered, lowered, "order")
        elif lowered in vocabulary.ORDERING:
            if lowered not in ("to", "into", "onto", "from"):
                self.add(lowered, lowered, "order")
            self.after = "before" if lowered == "after" else stem_of(lowered)

    def read(self, token: str) -> None:
        lowered = token.lower()
        joined = False
        # In "supports two agents: Claude and Codex", the names only spell the count out.
        if self.count_ended and not token.islower():
            self.in_reason = True
        self.count_ended = token in _STOPS and is_count(self.words, len(self.words) - 2)
        if token in _STOPS or lowered in vocabulary.BREAKING or lowered in vocabulary.REASONING:
            self.end_clause()
            self.in_reason |= lowered in vocabulary.REASONING or (token in ".。" and len(self.words) > 1)
        elif lowered in vocabulary.NEGATING or token in _CJK_NEGATING:
            if self.slot == "scope" and self.words[self.clause_start :] and self.joined:
                self.slot = self.resumed
            self.denying = not self.denying
            if lowered != "without":
                self.clause_denies = True
        elif lowered in vocabulary.CHOOSING:
            self.slot = "choice"
        elif lowered in vocabulary.BEING:
            self.slot = "value"
        elif lowered in vocabulary.PLACING:
            self.slot = "place"
        elif lowered in vocabulary.SCOPING or lowered in vocabulary.ORDERING:
            self.relate(lowered)
        elif self.joined and token == "A":
            self.add(token, lowered, "name")
            joined = True
        elif not (lowered in _SKIPPED or token in _CJK_FILLER):
            self.add(token, *_meaning(token))
            joined = True
        self.joined = joined


_SKIPPED = vocabulary.FILLER | vocabulary.LIGHT | vocabulary.LINKING | vocabulary.PERMITTING


@lru_cache(maxsize=2048)
def statement(text: str) -> Statement:
    reader = _Reader()
    tokens = list(_tokens(text))
    for token in tokens:
        reader.read(token)
    reader.end_clause()
    denies = any(word.denied and not word.in_reason for word in reader.words)
    permits = not denies and not vocabulary.PERMITTING.isdisjoint(map(str.lower, tokens))
    return Statement(tuple(reader.words), denies and not reader.affirms, denies and reader.affirms, permits)


def is_count(words: Sequence[Word], at: int) -> bool:
    """Whether the word at this place says how many of something there are, as in "supports five agents"."""
    if not 0 < at < len(words) - 1 or not words[at].stem.isdigit() or not words[at + 1].joined:
        return False
    before, after = words[at - 1].text.lower(), words[at + 1].text.lower()
    return before in vocabulary.LISTING and (after.endswith("s") or words[at].stem == "1")


def is_label(words: tuple[Word, ...], at: int) -> bool:
    """Whether the name or number at this place says which thing is meant, rather than what its value is."""
    word = words[at]
    if word.kind == "name":
        return word.slot in ("subject", "scope") and word.stem not in alternatives()
    if word.kind != "number" or word.stem[-1].isalpha() or word.stem[-1] == "%" or is_count(words, at):
        return False
    if word.text.startswith("#") or (word.text[0] in "vV" and word.slot == "subject"):
        return True
    follows = words[at - 1].text.lower() if at and word.joined else ""
    if word.slot not in ("subject", "scope"):
        return follows in vocabulary.LABELLING
    stated_later = any(later.slot in ("choice", "value", "place") for later in words[at:])
    return bool(follows) and (follows in vocabulary.LABELLING or stated_later or (at <= 2 and len(words) - at > 3))
