"""Telling the lines that a person wrote from those that they pasted."""

import re

from hardwon.text.tokens import STOP_WORDS

_STAMPED = re.compile(r"\W{0,2}(?:\d\d[:/-]\d\d|\d{4}-|(?:INFO|DEBUG|WARN\w*|ERROR|TRACE)\b|at \S+ \(|File \")")
_READ = 420
_PLAIN_SHARE = 0.65


def is_prose(line: str) -> bool:
    """Whether it is mostly plain words, with a function word among them, and does not begin as a log's line does."""
    words = line[:_READ].lower().split()
    plain = sum(word.rstrip(",.?!:").isalpha() for word in words)
    if _STAMPED.match(line) or plain < _PLAIN_SHARE * len(words):
        return False
    return not line.isascii() or any(word in STOP_WORDS for word in words)
