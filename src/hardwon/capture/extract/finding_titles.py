"""A finding's title: its subject, and then what was found. "Retry logic: it gives up after five attempts"."""

import re
from collections.abc import Sequence

from hardwon.text.sentences import clip, sentences
from hardwon.text.tokens import terms

_LONGEST_SUBJECT = 60
_LONGEST_TITLE = 150
_LEAST_WORDS = 6
_ORDER = re.compile(
    r"(?:(?:deep(?:ly)?|quick(?:ly)?|thoroughly) )?"
    r"(?:explore|research|investigate|analy[sz]e|locate|find(?: out)?|search"
    r"(?: for)?|survey|trace|map|understand|study|audit|look (?:at|into|for)|check|verify|review|examine|read|get|list)"
    r" (?:(?:the|all|an?|for) )*",
    re.IGNORECASE,
)
# The headings that a fact stands under come before its statement.
_HEADINGS = re.compile(r"(?:(?:[^:`.]|`[^`]*`|\.\S){1,160}: )+")
_ANSWERS = re.compile(
    r"\b(?:summary|answer|conclusion|root cause|bottom line|tl;dr|verdict|key finding)", re.IGNORECASE
)
_STATES = re.compile(
    r"\b(?:is|are|has|have|uses?|does|can(?:not)?|\w{3,}[^su]s (?:the|an?|to|in|on|when|up|all|`))", re.I
)
_LEANS = re.compile(r"\b(?:I|my|[Yy]our?|the following)\b(?!/)|^(?:This|These|Additionally|Also|But|Lines?)\b|; ")


def subject_of(task: str) -> str:
    """What was asked about, without the verb. Empty if the task is a single word, such as "explore"."""
    if " " not in task:
        task = task.replace("_", " ")
    if len(task.split()) < 2:
        return ""
    order = _ORDER.match(task)
    subject = clip(task[order.end() if order else 0 :], _LONGEST_SUBJECT).replace(": ", ", ")
    first_word = subject.partition(" ")[0]
    return subject[0].upper() + subject[1:] if first_word.isalpha() and first_word.islower() else subject


def best_answer(facts: Sequence[str], subject: str) -> str:
    """The fact that states most about the subject in a whole sentence. An early one wins a tie."""
    wanted = set(terms(subject))

    def fit(place: int) -> float:
        headings, statement = _split(facts[place])
        is_sentence = len(statement.split()) >= _LEAST_WORDS and bool(_STATES.search(statement))
        score = len(wanted.intersection(terms(statement))) / max(len(wanted), 1) - place / len(facts)
        if is_sentence:
            score += 1
        if statement.endswith("."):
            score += 1
        if _ANSWERS.search(headings):
            score += 1
        if _LEANS.search(statement):
            score -= 1
        return score

    return facts[max(range(len(facts)), key=fit)]


def title_of(subject: str, answer: str) -> str:
    found = _split(answer)[1].rstrip(".")
    return clip(f"{subject}: {found}" if subject else found, _LONGEST_TITLE)


def _split(fact: str) -> tuple[str, str]:
    """A fact's headings, and its first sentence."""
    first = (sentences(fact) or [fact])[0]
    headings = _HEADINGS.match(first)
    if not headings or len(first[headings.end() :].split()) < _LEAST_WORDS - 2:
        return "", first
    return headings[0], first[headings.end() :]
