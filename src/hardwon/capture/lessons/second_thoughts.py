"""Sentences in which an agent takes back a diagnosis or undoes a fix, and the lessons that they are about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from hardwon.capture.lessons.paragraphs import paragraphs
from hardwon.capture.lessons.worth import subject_of
from hardwon.model import Entry, Excerpt
from hardwon.text.english import bug_wording as wording

_CODE = re.compile(r"`([^`]{8,80})`")
_FILE = re.compile(r"\S+\.[a-z]{1,5}")
_LEAST_SHARED = 3


@dataclass(frozen=True)
class SecondThought:
    """`doubted` are the terms of what was found to be wrong, and `undone` the pieces of code that were taken out."""

    time: datetime
    doubted: frozenset[str]
    undone: frozenset[str]

    def takes_back(self, lesson: Entry) -> bool:
        if self.time <= lesson.created_at:
            return False
        story, _, cure = lesson.content.partition(" Fix: ")
        brought_in = set(_CODE.findall(cure)) - set(_CODE.findall(story))
        if any(code in self.undone and not _FILE.fullmatch(code) for code in brought_in):
            return True
        subject = subject_of(story)
        return len(subject & self.doubted) >= max(_LEAST_SHARED, len(subject) / 3)


def second_thoughts_in(exchange: Excerpt) -> Iterator[SecondThought]:
    for part in paragraphs(exchange.reply):
        undone = wording.UNDOES.findall(part.text)
        if wording.WAS_WRONG.search(part.text):
            undone += _CODE.findall(part.text)
            for sentence in filter(wording.WAS_WRONG.search, part.sentences):
                yield SecondThought(exchange.time, subject_of(sentence), frozenset())
        if undone and exchange.files:
            yield SecondThought(exchange.time, frozenset(), frozenset(undone))
