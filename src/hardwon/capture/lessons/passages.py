"""An excerpt as short passages, each scored by how likely it is to hold a lesson."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hardwon.capture.lessons.paragraphs import Paragraph, paragraphs
from hardwon.model import Excerpt
from hardwon.text.english import lesson_signs as signs
from hardwon.text.english.lesson_signs import Sign

Speaker = Literal["person", "agent", "commit"]

_LONGEST = 450
_SHORTEST = 20
# A list item shorter than this says too little alone, and is joined by the next.
_SHORT_ITEM = 130
# A longer message was mostly pasted, and the person's own words are at its two ends.
_LONGEST_TYPED = 700
_USUAL_REPLY = 1800
_NAME = re.compile(r"`|\w[._/]\w|[a-z][A-Z]|--\w|\d\d")
_LINE_NUMBER = re.compile(r"\w:\d|\blines? \d")

# Changes in log-odds, like the weights of the signs.
_TYPED = 0.6
_PASTED = -1.0
_NAMES_SOMETHING = 0.7
_DETAIL = -0.3
_FINDS_A_CAUSE = 0.6
_ANSWERS_TROUBLE = 0.25
_ACTED_ON = 0.25
_PER_LOG_LENGTH_OF_REPLY = -0.5
_PER_LOG_LENGTH = -0.25


@dataclass(frozen=True, slots=True)
class Passage:
    """`place` orders the passages of one excerpt. `score` compares passages by their worth per character."""

    excerpt: Excerpt
    place: int
    speaker: Speaker
    text: str
    score: float


def weight_of(text: str, table: Sequence[Sign]) -> float:
    """The sum of the signs that a text shows. One that it shows twice counts a little more."""
    lowered = text.lower()
    return sum(sign.weight * math.sqrt(min(len(sign.pattern.findall(lowered)), 2)) for sign in table)


def passages_of(excerpt: Excerpt) -> list[Passage]:
    scored: list[tuple[Speaker, str, float]]
    if excerpt.kind == "commit":
        runs = _runs(f"{excerpt.said}:\n\n{excerpt.reply}")
        scored = [("commit", run.text, _prose_score(run) + _ACTED_ON) for run in runs]
    else:
        scored = [("person", text, score) for text, score in _of_person(excerpt.said)]
        setting = _setting_of(excerpt)
        scored += [("agent", run.text, _prose_score(run) + setting) for run in _runs(excerpt.reply)]
    return [
        Passage(excerpt, place, speaker, text, score + _PER_LOG_LENGTH * math.log(len(text) / 100))
        for place, (speaker, text, score) in enumerate(scored)
        if len(text) >= _SHORTEST
    ]


def _of_person(message: str) -> Iterator[tuple[str, float]]:
    runs = _runs(message)
    for place, run in enumerate(runs):
        at_an_end = place in (0, len(runs) - 1)
        if run.kind != "quote" and (len(message) <= _LONGEST_TYPED or at_an_end):
            yield run.text, _TYPED + weight_of(run.text, signs.OF_A_PERSON) + _name_score(run.text)
        else:
            yield run.text, _PASTED + _prose_score(run)


def _name_score(text: str) -> float:
    return _NAMES_SOMETHING if _NAME.search(text) else 0.0


def _prose_score(run: Paragraph) -> float:
    score = weight_of(run.text, signs.OF_THE_AGENT) + _name_score(run.text)
    if run.kind == "row" or _LINE_NUMBER.search(run.text) or run.text.endswith(("?", ":")):
        score += _DETAIL
    return score


def _setting_of(excerpt: Excerpt) -> float:
    """What the exchange as a whole says of its reply. A long plan or review holds few lessons for its length."""
    score = _PER_LOG_LENGTH_OF_REPLY * math.log((len(excerpt.reply) + 200) / _USUAL_REPLY)
    if signs.CAUSE.pattern.search(excerpt.reply.lower()):
        score += _FINDS_A_CAUSE
    if signs.TROUBLE.search(excerpt.said[-_LONGEST_TYPED:].lower()):
        score += _ANSWERS_TROUBLE
    if excerpt.files:
        score += _ACTED_ON
    return score


def _runs(message: str) -> list[Paragraph]:
    """Paragraphs of a readable size: a long one is cut, and a heading or a short item takes in what follows it."""
    runs: list[Paragraph] = []
    for whole in paragraphs(message):
        for part in _cut(whole):
            joint = _joint(runs[-1], part) if runs else None
            if joint:
                runs[-1] = replace(part, text=runs[-1].text + joint + part.text)
            else:
                runs.append(part)
    return runs


def _joint(run: Paragraph, part: Paragraph) -> str | None:
    """What to put between two paragraphs that belong together; None if they do not."""
    if part.kind == "heading" or len(run.text) + len(part.text) > _LONGEST * 1.4:
        return None
    if run.kind == "heading":
        return ": "
    announces_a_step = part.kind == "prose" and part.text.endswith(":")
    if part.kind == "code" or (run.text.endswith(":") and not announces_a_step):
        return " "
    if part.kind == run.kind and part.kind in ("item", "row") and len(run.text) < _SHORT_ITEM:
        return " " if run.text.endswith(".") else "; "
    return None


def _cut(paragraph: Paragraph) -> list[Paragraph]:
    if len(paragraph.text) <= _LONGEST:
        return [paragraph]
    texts: list[str] = []
    for sentence in paragraph.sentences:
        if texts and len(texts[-1]) + len(sentence) < _LONGEST:
            texts[-1] += f" {sentence}"
        else:
            texts.append(sentence)
    return [replace(paragraph, text=text) for text in texts]
