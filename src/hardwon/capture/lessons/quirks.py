"""What the agent found out about a tool, a library or a service: what it cannot do, insists on or does unasked."""

from collections.abc import Iterator, Sequence

from hardwon.capture.lessons.paragraphs import Paragraph
from hardwon.capture.lessons.told import Told, as_statement, onward, without_line_numbers
from hardwon.text.english import bug_wording
from hardwon.text.english import quirk_wording as wording
from hardwon.text.english.outside_names import first_words, names_in

_SHORTEST = 55
_LONGEST = 360
_MOST_SUBJECT_WORDS = 8


def quirks_in(parts: Sequence[Paragraph]) -> Iterator[str]:
    prose = [part for part in parts if part.kind in ("prose", "item")]
    for part in prose:
        if wording.DECLARED.match(part.text):
            declared = onward(part.sentences[:2], (), _LONGEST)
            if len(declared) >= _SHORTEST and names_in(declared):
                yield as_statement(wording.IT_IS.sub("", declared))
        elif wording.BEHAVES.search(part.text):
            yield from _in_paragraph(part.sentences, prose)


def _in_paragraph(sentences: Sequence[str], reply: Sequence[Paragraph]) -> Iterator[str]:
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        statement = without_line_numbers(_without_opening(sentence))
        if not _is_quirk(statement, reply):
            continue
        if wording.FOLLOWS_ON.match(following) and _is_timeless(following) and len(statement + following) <= _LONGEST:
            statement = f"{statement} {following}"
        yield as_statement(statement)


def _without_opening(sentence: str) -> str:
    for opening in (bug_wording.ROOT_CAUSE, bug_wording.PROBLEM, wording.LEAD_IN):
        found = opening.match(sentence)
        if found:
            return sentence[found.end() :]
    return sentence


def _is_timeless(sentence: str) -> bool:
    return not (wording.OF_THE_MOMENT.search(Told(sentence, 0).own_words) or bug_wording.UNSURE.search(sentence))


def _is_quirk(sentence: str, reply: Sequence[Paragraph]) -> bool:
    behaves = wording.BEHAVES.search(sentence)
    if not behaves or not _SHORTEST <= len(sentence) <= _LONGEST or not sentence.endswith("."):
        return False
    subject = sentence[: behaves.start()]
    if len(subject.split()) > _MOST_SUBJECT_WORDS or wording.NO_SUBJECT.search(subject):
        return False
    if bug_wording.CHANGED.match(subject) or not _is_timeless(sentence):
        return False
    if names_in(subject) or wording.HAS_CONSEQUENCE.search(sentence):
        return True
    # A capital at the start of a sentence shows no name, but the same word may have one elsewhere.
    return any(names_in(part.text).intersection(first_words(subject, 1)) for part in reply)
