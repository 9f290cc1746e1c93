"""Taking secrets and private text out before anything is written."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache

from hardwon.errors import HardwonError
from hardwon.text.plain import storable
from hardwon.text.redaction import scanner
from hardwon.text.redaction.finder import matches
from hardwon.text.redaction.shapes import is_placeholder

# In backticks on its own, the tag is being talked about rather than used.
_PRIVATE_TAG = re.compile(r"`</?private>`|<(/?)private\s{0,8}>", re.IGNORECASE)
_MARK = re.compile(r"\[(?:REDACTED:[\w.-]{1,60}|FORGOTTEN)\]")
# A secret this long is taken out wherever else it occurs in the text, with or without what gave it away.
_DISTINCTIVE = 8
_MOST_DISTINCT = 200
_MOST_PASSES = 5

Span = tuple[int, int, str]


@dataclass(frozen=True)
class Redacted:
    """The safe text, and the rules that changed it, so that the writer can be told."""

    text: str
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Secret:
    rule: str
    line: int


def _without_private(text: str) -> str:
    """The text without its `<private>` spans. They may nest, and one that is never closed runs to the end."""
    kept, depth, start = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if tag[1] == "":
            if not depth:
                kept.append(text[start : tag.start()])
            depth += 1
        elif tag[1] and depth:
            depth, start = depth - 1, tag.end()
    return "".join(kept) + ("" if depth else text[start:])


def _occurrences(text: str, secret: str, rule: str) -> Iterator[Span]:
    at = text.find(secret) if secret else -1
    while at >= 0:
        yield at, at + len(secret), rule
        at = text.find(secret, at + len(secret))


def _secrets(text: str) -> list[Span]:
    spans: list[Span] = []
    for rule, secret in dict.fromkeys(scanner.scan(text)):
        # Some of the scanner's rules go by the place alone, and take `user:password@` for a secret.
        if not is_placeholder(secret.rpartition(":")[2] if rule == "curl-auth-user" else secret):
            spans += _occurrences(text, secret, rule)
    ours = [(start, end, rule) for rule, start, end in matches(text)]
    if not ours:
        return spans
    distinctive = {text[start:end]: rule for start, end, rule in ours[:_MOST_DISTINCT] if end - start >= _DISTINCTIVE}
    again = (
        span
        for secret, rule in distinctive.items()
        if not secret.isalpha()
        for span in _occurrences(text, secret, rule)
    )
    return [*spans, *ours, *again]


@lru_cache(maxsize=64)
def _terms_pattern(terms: tuple[str, ...]) -> re.Pattern[str]:
    """A pattern that finds the terms, inside other words too (AcmeClient) unless a term is very short."""

    def spelt(term: str) -> str:
        pattern = r"\s+".join(map(re.escape, term.split()))
        return rf"(?<![^\W_]){pattern}(?![^\W_])" if len(term) <= 3 and term.isascii() else pattern

    return re.compile("|".join(map(spelt, sorted(terms, key=len, reverse=True))), re.IGNORECASE)


def _merged(text: str, spans: list[Span]) -> list[Span]:
    """The spans in order and without overlaps, leaving alone the marks that an earlier redaction made."""
    if not spans:
        return []
    blanked = _MARK.sub(lambda mark: "\x00" * len(mark[0]), text)
    merged: list[Span] = []
    for start, end, rule in sorted(spans, key=lambda span: (span[0], -span[1])):
        piece = blanked[start:end]
        is_mostly_a_mark = "\x00" in piece and sum(map(str.isalnum, piece)) < 2 * _DISTINCTIVE
        if is_mostly_a_mark:
            continue
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, rule))
    return merged


@dataclass(frozen=True)
class Redactor:
    """Takes secrets, private spans and the listed `terms` out of text.

    It is safe to share between threads. Redacting twice gives the same as once. A scanner failure raises `Unavailable`.
    While some terms cannot be read, it has a `refusal`, and raises that for any text. All that is written or sent is
    redacted first, so nothing then is.
    """

    terms: tuple[str, ...] = ()
    refusal: HardwonError | None = None

    @property
    def for_display(self) -> "Redactor":
        """A redactor for text that is only shown to the person who has it. It goes on with the terms that are known."""
        return Redactor(self.terms) if self.refusal else self

    def _once(self, text: str) -> Redacted:
        public = _without_private(text) if "<" in text else text
        spans = _secrets(public)
        if terms := tuple(term for term in self.terms if term.strip()):
            spans += [(*found.span(), "term") for found in _terms_pattern(terms).finditer(public)]
        if not spans and len(public) == len(text):
            return Redacted(text)
        rules = ["private"] if public != text else []
        pieces, done = [], 0
        for start, end, rule in _merged(public, spans):
            pieces += [public[done:start], f"[REDACTED:{rule}]"]
            rules.append(rule)
            done = end
        return Redacted("".join(pieces) + public[done:], tuple(rules))

    def redact(self, text: str) -> Redacted:
        """The safe text, with the rules that changed it. What a database cannot hold is taken out too."""
        if self.refusal and text:
            raise copy(self.refusal)
        text = storable(text)
        rules: list[str] = []
        # Taking one thing out can join the halves of another.
        for _ in range(_MOST_PASSES):
            if not text:
                break
            result = self._once(text)
            if not result.rules:
                break
            text = result.text
            rules += result.rules
        return Redacted(text, tuple(dict.fromkeys(rules)))

    def redact_many(self, texts: Sequence[str]) -> list[Redacted]:
        return [self.redact(text) for text in texts]

    def __call__(self, text: str) -> str:
        return self.redact(text).text


def find_secrets(text: str) -> list[Secret]:
    """Each secret's rule and line, from 1, without the secret itself."""
    text = storable(text)
    found, line, done = [], 1, 0
    for start, _, rule in _merged(text, _secrets(text)):
        line, done = line + text.count("\n", done, start), start
        found.append(Secret(rule, line))
    return found


def warm() -> None:
    """Load the scanner now, which takes a moment, so that no prompt and no transaction waits for it."""
    _secrets("warm")
