"""The lessons in what an agent wrote, each with how much it is worth to someone who was not there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hardwon.capture.extract.rules import gives_orders
from hardwon.capture.lessons.bugs import Bug, bugs_in
from hardwon.capture.lessons.paragraphs import Paragraph, paragraphs
from hardwon.capture.lessons.passages import weight_of
from hardwon.capture.lessons.quirks import quirks_in
from hardwon.capture.lessons.told import as_statement, without_possibilities
from hardwon.model import EntryType, Excerpt
from hardwon.text.english import bug_wording as wording
from hardwon.text.english import lesson_signs, quirk_wording
from hardwon.text.english.outside_names import names_in
from hardwon.text.english.sentence_kinds import EVERYDAY
from hardwon.text.plain import digest, title_of
from hardwon.text.shortcuts import takes_a_shortcut
from hardwon.text.tokens import terms

RAW_CONFIDENCE = 0.4
# The worth from which a lesson is kept at all, and from which it is offered for the wiki.
_WORTH_KEEPING = 1.0
_WORTH_PUBLISHING = 1.5

# What the code cannot show is worth most: how something outside the project behaves.
_ABOUT_AN_OUTSIDE_THING = 1.0
_EXPLAINS = 0.5
_BROKE_SOMETHING = 0.5
_TOOK_A_PLAN = 0.3
_A_SLIP = -1.5
_A_QUIRK = 1.6


@dataclass(frozen=True)
class Lesson:
    """`key` stays the same while the exchange grows and the lesson's text with it. `core` is its cause or its quirk."""

    key: str
    entry_type: EntryType
    title: str
    text: str
    core: str
    confidence: float
    found_in: Excerpt
    fixed: bool = False
    disproved: bool = False


def subject_of(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - EVERYDAY


def lessons_of(exchanges: Sequence[Excerpt], first: int = 0) -> list[Lesson]:
    """Those found in consecutive exchanges of one session, from the one at index `first` on."""
    found: list[Lesson] = []
    for number in range(first, len(exchanges)):
        parts = without_possibilities(paragraphs(exchanges[number].reply))
        bugs = [lesson for bug in bugs_in(exchanges, number, parts) for lesson in _of_bug(bug)]
        found += [*bugs, *_of_quirks(exchanges[number], parts)]
    return [lesson for lesson in found if not gives_orders(lesson.text) and not takes_a_shortcut(lesson.text)]


def _key(exchange: Excerpt, name: str) -> str:
    return digest("lesson", exchange.session_id, str(exchange.position), str(exchange.time.timestamp()), name)


def _confidence(worth: float) -> float:
    """Stays under what a person's own rule gets."""
    if worth < _WORTH_PUBLISHING:
        return RAW_CONFIDENCE
    return round(min(0.5 + (worth - _WORTH_PUBLISHING) / 20, 0.6), 2)


def _of_bug(bug: Bug) -> Iterator[Lesson]:
    story = f"{bug.symptom} Cause: {bug.cause}" if bug.symptom else bug.cause
    text = f"{story} Fix: {as_statement(bug.cure.removeprefix('The fix '))}"
    worth = bug.firmness + weight_of(bug.cause, lesson_signs.OF_ANYONE) / 2
    if names_in(bug.cause):
        worth += _ABOUT_AN_OUTSIDE_THING
    if wording.EXPLAINS.search(bug.cause):
        worth += _EXPLAINS
    if wording.FAILS.search(story):
        worth += _BROKE_SOMETHING
    if bug.planned:
        worth += _TOOK_A_PLAN
    if worth < _WORTH_KEEPING:
        return
    if wording.SLIP.search(text):
        worth += _A_SLIP
    # A cure that was only proposed may be wrong, or may have been applied elsewhere.
    confidence = _confidence(worth) if bug.fixed else RAW_CONFIDENCE
    key = _key(bug.found_in, bug.cause if bug.one_of_several else "")
    title = title_of(bug.symptom or bug.cause)
    yield Lesson(key, "bug", title, text, bug.cause, confidence, bug.found_in, bug.fixed, bug.disproved)


def _of_quirks(exchange: Excerpt, parts: Sequence[Paragraph]) -> Iterator[Lesson]:
    """A fact that caused no trouble, and from which nothing is said to follow, is in the tool's manual as well."""
    for quirk in quirks_in(parts):
        if not quirk_wording.GIVES_A_REASON.search(quirk) and not _caused_trouble(quirk, exchange, parts):
            continue
        worth = _A_QUIRK + weight_of(quirk, lesson_signs.OF_ANYONE) / 2
        yield Lesson(_key(exchange, quirk), "discovery", title_of(quirk), quirk, quirk, _confidence(worth), exchange)


def _caused_trouble(quirk: str, exchange: Excerpt, parts: Sequence[Paragraph]) -> bool:
    """Whether the person reported a failure, or the paragraph that tells the quirk speaks of one."""
    subject = subject_of(quirk)
    told_in = max(parts, key=lambda part: len(subject & subject_of(part.text)))
    return bool(wording.FAILS.search(exchange.said) or wording.FAILS.search(told_in.text))
