"""A bug as one account that stands alone: its symptom, its cause and its cure, in the words that were used."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hardwon.capture.lessons import told
from hardwon.capture.lessons.paragraphs import Paragraph, paragraphs
from hardwon.capture.lessons.passages import weight_of
from hardwon.capture.lessons.told import Told, as_statement
from hardwon.model import Excerpt
from hardwon.text.english import bug_wording as wording
from hardwon.text.english import lesson_signs
from hardwon.text.english.outside_names import names_in
from hardwon.text.english.sentence_kinds import EVERYDAY
from hardwon.text.tokens import terms

_LONGEST_SYMPTOM = 150
_LONGEST_CAUSE = 340
_LONGEST_CURE = 250
_LEAST_CAUSE_WORDS = 9
_LEAST_WORDS = 3
# The cure may come this many exchanges after the cause: "Shall I fix it?" "Yes."
CURE_WITHIN = 2
_LONGEST_ASSENT = 200
_LONGEST_GO_ON = 60
_LEAST_SHARED = 2
_FEW_CHANGES = 3
# A sentence is about the trouble in hand if the cause holds this share of its terms.
_SAME_TROUBLE = 0.3
_MOST_STEPS = 3
_MOST_CODE = 0.6
_LONGEST_REPORT = 3000
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")

# How firm an account is, by the way in which its cause and its cure were announced.
_AS_THE_ROOT_CAUSE = 1.0
_AS_THE_PROBLEM = 0.5
_IN_PASSING = 0.0
_CURE_INFERRED = -0.4


@dataclass(frozen=True)
class Bug:
    """`symptom` is empty if the cause tells it too.

    `planned`: mending it took a written plan. `disproved`: the person said that it is still there.
    """

    symptom: str
    cause: str
    cure: str
    firmness: float
    found_in: Excerpt
    mended_in: Excerpt | None
    one_of_several: bool = False
    planned: bool = False
    disproved: bool = False

    @property
    def fixed(self) -> bool:
        return self.mended_in is not None


def bugs_in(exchanges: Sequence[Excerpt], number: int, parts: Sequence[Paragraph]) -> Iterator[Bug]:
    """Those whose cause is told in the exchange of this number. `parts` are the paragraphs of its reply."""
    exchange, following = exchanges[number], exchanges[number + 1 : number + 2 + CURE_WITHIN]
    whole = _told_throughout(exchange, parts, following, exchanges[max(0, number - 1)])
    found = [whole] if whole else []
    found += (bug for bug in _told_in_one_paragraph(exchange, parts) if not whole or bug.cause not in whole.cause)
    for bug in found:
        last = bug.mended_in or exchange
        answer = next((one.said for one in following if one.position > last.position), "")
        yield replace(bug, disproved=bool(wording.NOT_MENDED.search(answer[:300])))


def _told_in_one_paragraph(exchange: Excerpt, parts: Sequence[Paragraph]) -> Iterator[Bug]:
    """A summary of several fixes gives each a paragraph: "X, so the tests failed. Moved Y."."""
    for part in parts:
        if part.kind not in ("prose", "item") or not exchange.files:
            continue
        cures = [one for one in part.sentences if wording.CHANGED.match(one) or wording.CURE.match(one)]
        causes = [one for one in part.sentences if wording.FAILS_BECAUSE.search(one) and one not in cures]
        if causes and cures and _is_cause(Told(causes[0], 0)) and _is_cure(Told(cures[0], 0)):
            cure = wording.CURE.sub("", cures[0], count=1)
            yield Bug("", as_statement(causes[0]), as_statement(cure), _IN_PASSING, exchange, exchange, True)


def _told_throughout(
    exchange: Excerpt, parts: Sequence[Paragraph], following: Sequence[Excerpt], before: Excerpt
) -> Bug | None:
    """An agent names a cause several times as it works, and the clearest and latest is taken."""
    causes = [(firmness, cause) for firmness, cause in _causes(parts) if _is_cause(cause)]
    if not causes:
        return None
    firmness, cause = max(causes, key=lambda pair: pair[0] + _clarity(pair[1]) + pair[1].place / len(parts) / 2)
    mended = mended_in(exchange, following)
    cure, is_announced = _best_cure(parts, cause)
    if not cure and mended and mended is not exchange:
        cure, is_announced = _best_cure(told.without_possibilities(paragraphs(mended.reply)), Told(cause.text, 0))
    if not is_announced:
        firmness += _CURE_INFERRED
    symptom = "" if wording.FAILS_BECAUSE.search(cause.text) else _symptom(parts, cause, _asked_in(exchange, before))
    if not cure or not (symptom or wording.GOES_WRONG.search(cause.text)):
        return None
    if not mended and (wording.SAYS_FIXED.search(exchange.reply) or wording.CHANGED.match(cure)):
        mended = exchange
    texts = as_statement(symptom), as_statement(cause.text), as_statement(cure)
    return Bug(*texts, firmness, exchange, mended, planned=is_announced and bool(_plan_title(parts)))


def mended_in(exchange: Excerpt, following: Sequence[Excerpt]) -> Excerpt | None:
    """The exchange in which the agent acted on what it found in this one."""
    if exchange.files:
        return exchange
    for later in following[:CURE_WITHIN]:
        if len(later.said) > _LONGEST_ASSENT or wording.DECLINES.match(later.said):
            return None
        if later.files or wording.HANDED_IN.search(later.reply):
            return later
    return None


def names_a_cause(parts: Sequence[Paragraph]) -> bool:
    """Whether a reply says outright, and without hedging, what was wrong."""
    return any(firmness > _IN_PASSING and not wording.UNSURE.search(cause.text) for firmness, cause in _causes(parts))


def _causes(parts: Sequence[Paragraph]) -> Iterator[tuple[float, Told]]:
    for cause in told.after_words(parts, wording.ROOT_CAUSE, _LONGEST_CAUSE):
        yield _AS_THE_ROOT_CAUSE, cause
    for cause in told.under_heading(parts, wording.CAUSE_HEADING, _LONGEST_CAUSE):
        yield _AS_THE_ROOT_CAUSE, cause
    problems = list(told.after_words(parts, wording.PROBLEM, _LONGEST_CAUSE))
    if _plan_title(parts):
        problems += told.under_heading(parts, wording.PROBLEM_HEADING, _LONGEST_CAUSE)
    for cause in problems:
        if wording.EXPLAINS.search(cause.text):
            yield _AS_THE_PROBLEM, cause
    for place, part in enumerate(parts):
        for number, sentence in enumerate(part.sentences):
            announced = wording.ROOT_CAUSE.match(sentence) or wording.PROBLEM.match(sentence)
            if part.kind == "prose" and not announced and wording.FAILS_BECAUSE.search(sentence):
                yield _IN_PASSING, Told(told.onward(part.sentences[number:], (), _LONGEST_CAUSE), place)


def _is_cause(cause: Told) -> bool:
    if len(cause.text.split()) < _LEAST_CAUSE_WORDS or cause.share_of_code > _MOST_CODE:
        return False
    return not (wording.UNSURE.search(cause.text) or wording.LEANS.search(cause.own_words))


def _clarity(cause: Told) -> float:
    clarity = weight_of(cause.text, lesson_signs.OF_ANYONE) / 2 - cause.share_of_code
    if wording.EXPLAINS.search(cause.text):
        clarity += 0.5
    if names_in(cause.text):
        clarity += 0.3
    return clarity


def _is_cure(cure: Told) -> bool:
    if len(cure.text.split()) <= _LEAST_WORDS or len(cure.text) > _LONGEST_CURE or cure.text.endswith(":"):
        return False
    if wording.UNSURE.search(cure.text) or wording.NO_CURE.match(cure.text):
        return False
    return not wording.ONLY_DESCRIBES.match(cure.own_words) or bool(wording.MENDS.search(cure.text))


def _settled_from(parts: Sequence[Paragraph], cause: Told) -> int:
    """The place before which a cure was only a first attempt, or one of several options."""
    settled = 0
    for place, part in enumerate(parts):
        lists_options = place >= cause.place and wording.LISTS_POSSIBILITIES.search(part.text)
        if lists_options or wording.SETBACK.match(part.text):
            settled = place + 1
    return settled


def _best_cure(parts: Sequence[Paragraph], cause: Told) -> tuple[str, bool]:
    """The cure, empty if there is none, and whether it was announced as the fix."""
    announced = [
        *told.after_words(parts, wording.CURE, _LONGEST_CURE),
        *told.under_heading(parts, wording.CURE_HEADING, _LONGEST_CURE),
    ]
    changes = [
        Told(told.onward([sentence], parts[place + 1 :], _LONGEST_CURE), place)
        for place, part in enumerate(parts)
        if place >= cause.place and part.kind in ("prose", "item")
        for sentence in part.sentences
        if wording.CHANGED.match(sentence) or wording.MENDS.search(sentence)
    ]
    settled = _settled_from(parts, cause)
    announced = [cure for cure in announced if cure.place >= settled]
    changes = [cure for cure in changes if cure.place >= settled]
    # Among many changes, only one that is plainly about the cause can be told from the rest.
    least_shared = _LEAST_SHARED if len(changes) <= _FEW_CHANGES else _LEAST_SHARED + 1
    cures = [cure for cure in announced if _cures(cure, cause, parts, _LEAST_SHARED)]
    is_announced = bool(cures)
    cures = cures or [cure for cure in changes if _cures(cure, cause, parts, least_shared)]

    def fit(cure: Told) -> float:
        shared = len(_subject(cause).intersection(terms(cure.text)))
        return min(shared, 5) / 5 - cure.share_of_code / 2 + cure.place / len(parts) / 4

    steps = "" if is_announced or settled > cause.place else _steps_of_plan(parts, cause)
    if steps:
        return steps, True
    return (max(cures, key=fit).text if cures else ""), is_announced


def _steps_of_plan(parts: Sequence[Paragraph], cause: Told) -> str:
    """The first steps of a plan to mend one thing, as its headings name them. Empty for any other reply."""
    if not _plan_title(parts):
        return ""
    steps: list[str] = []
    for part in parts[cause.place + 1 :]:
        if part.kind == "heading" and wording.AFTER_THE_STEPS.match(part.text):
            break
        step = wording.STEP.match(part.text) if part.kind == "heading" else None
        if step and len("; ".join([*steps, step[1]])) <= _LONGEST_CURE:
            steps.append(step[1])
    return "; ".join(steps[:_MOST_STEPS])


def _cures(cure: Told, cause: Told, parts: Sequence[Paragraph], least_shared: int) -> bool:
    """A reply may mend several things. The cure follows its cause at once, or names it more than any other trouble."""
    if not _is_cure(cure) or cure.text[:40] in cause.text:
        return False
    if _follows(cure, cause, parts):
        return True
    subject, words = _subject(cause), set(terms(cure.text)) - EVERYDAY
    if cure.place < cause.place:
        least_shared += 1
    start, end = sorted((cause.place, cure.place))
    between = (sentence for part in parts[max(start - 1, 0) : end + 1] for sentence in part.sentences)
    troubles = [set(terms(one)) for one in between if wording.GOES_WRONG.search(one) and cure.text[:40] not in one]
    others = (len(words & trouble) for trouble in troubles if len(subject & trouble) < _SAME_TROUBLE * len(trouble))
    return len(subject & words) >= max(least_shared, *others, 0)


def _follows(cure: Told, cause: Told, parts: Sequence[Paragraph]) -> bool:
    between = [part for part in parts[cause.place + 1 : cure.place] if part.kind != "heading"]
    return cure.place >= cause.place and not between


def _subject(cause: Told) -> set[str]:
    return set(terms(cause.text)) - EVERYDAY - set(terms(" ".join(names_in(cause.text))))


def _asked_in(exchange: Excerpt, before: Excerpt) -> list[Excerpt]:
    """A few words, such as "go on", leave the trouble to the message before them."""
    return [exchange, before] if len(exchange.said) <= _LONGEST_GO_ON else [exchange]


def _plan_title(parts: Sequence[Paragraph]) -> str:
    """What a plan called "Fix: ..." sets out to mend."""
    for part in parts:
        opening = wording.PLAN_TITLE.match(part.text)
        if opening and part.kind == "heading":
            return wording.FURTHER_TASK.sub("", part.text[opening.end() :])
    return ""


def _symptom(parts: Sequence[Paragraph], cause: Told, asked_in: Sequence[Excerpt]) -> str:
    """How the trouble showed: as the agent stated it, as the person reported it, or as the agent met it."""
    stated = [
        *told.after_words(parts, wording.SYMPTOM, _LONGEST_SYMPTOM),
        *told.under_heading(parts, wording.PROBLEM_HEADING, _LONGEST_SYMPTOM),
    ]
    reported: list[str] = []
    for exchange in asked_in:
        for part in paragraphs(exchange.said[-_LONGEST_REPORT:]):
            reported += map(_as_symptom, part.sentences)
    subject = _subject(cause)
    met = [
        sentence
        for part in parts[: cause.place + 1]
        for sentence in part.sentences
        if len(subject.intersection(terms(sentence))) >= _LEAST_SHARED and _stands_alone(sentence)
    ]
    for text in (
        _plan_title(parts),
        *(one.text for one in stated if wording.GOES_WRONG.search(one.text)),
        *filter(wording.FAILS.search, reported),
        *filter(wording.GOES_WRONG.search, reported),
        *([] if wording.GOES_WRONG.search(cause.text) else filter(wording.FAILS.search, met)),
    ):
        if len(text.split()) >= _LEAST_WORDS and len(text) <= _LONGEST_SYMPTOM and text[-40:] not in cause.text:
            return text
    return ""


def _stands_alone(sentence: str) -> bool:
    return not (wording.LEANS.search(sentence) or wording.UNSURE.search(sentence) or sentence.endswith((":", "?")))


def _as_symptom(sentence: str) -> str:
    """A person's report without the request around it. Empty if it only asks, or points at something else."""
    why = wording.ASKS_WHY.fullmatch(sentence)
    if why:
        return "" if wording.LEANS.search(why[1]) else f"Why {sentence[4:]}"
    report = _UUID.sub("…", wording.REQUEST.sub("", sentence))
    if report.startswith('["'):
        report = report.strip('[]"')
    return report if _stands_alone(report) and not wording.ORDER.match(report) else ""
