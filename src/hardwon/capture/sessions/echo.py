"""Knowing our own words, and a person's personal rules, when an agent repeats them."""

import re
import zlib
from collections.abc import Callable

from hardwon.agents.events import Called
from hardwon.capture.extract.rules import plain_quotes
from hardwon.checkout.repository import KNOWLEDGE_BASE
from hardwon.text.english.cues import INTENTION, RULE_FRAME, STANDING_PROMISE
from hardwon.text.sentences import sentences
from hardwon.text.tokens import terms

# The share of a sentence's terms that one shown line must hold. Making an entry takes more doubt than keeping prose.
REPEATS = 0.65
RESEMBLES = 0.45

_MOST_LINES = 150
_LONGEST_SHOWN = 40_000
_OUR_COMMAND = re.compile(r"(?:^|[;&|(\n]|\b(?:uvx|run|-m) )\s*(?:\w+=\S+ )*(?:\S{0,200}/)?hardwon(?:\.exe)? +[a-z-]")
_OUR_PROMPT = re.compile(r"\s*<!-- *Version: [0-9]+ *-->")
_LABEL = re.compile(r"(?<![\w-])[KX][0-9]{3,9}\b")
_SENTENCE = re.compile(r"(?<=[.!?]) +(?=\S)")
_DENIAL = re.compile(r"\b(?:no longer|outdated|obsolete|out of date|wrong|stale note|not true)\b", re.IGNORECASE)
_STANDING_PROMISE = re.compile(STANDING_PROMISE, re.IGNORECASE)
_INTENTION = re.compile(INTENTION, re.IGNORECASE)
# Fewer of a rule's terms come together by chance in an account of the work.
_LEAST_TELLING_TERMS = 3

# A shown line is kept as checksums of its terms, so that no text outlives `forget`.
Memory = list[list[int]]


def is_ours(call: Called) -> bool:
    """Whether a call's result is hardwon speaking: a tool of ours, our command, or a file that we wrote."""
    return (
        "hardwon" in call.tool.lower()
        or ("hardwon" in call.command and bool(_OUR_COMMAND.search(call.command[:4000])))
        or KNOWLEDGE_BASE in call.command
        or any(KNOWLEDGE_BASE in file.replace("\\", "/") for file in call.files)
    )


def is_our_prompt(text: str) -> bool:
    """Each of our prompts opens with its version, so a session that does is a model run of ours that was saved."""
    return bool(_OUR_PROMPT.match(text))


def _checksum(term: str) -> int:
    return zlib.crc32(term.encode()) & 0xFFFFFF


def checksums(text: str) -> list[int]:
    """A text's terms, in a form that can be compared but not read."""
    return sorted(set(map(_checksum, terms(text))))


_RULE_FRAME = frozenset(checksums(RULE_FRAME))


def remember(memory: Memory, shown: str) -> None:
    for line in shown[:_LONGEST_SHOWN].splitlines():
        parts = sentences(line) if len(line) > 600 else [line]
        for part in parts:
            marks = sorted({_checksum(term) for term in (*terms(part), *_LABEL.findall(part))})
            if len(marks) > 1 and marks not in memory:
                memory.append(marks)
    del memory[:-_MOST_LINES]


class Echoes:
    """What one session has been shown, ready for comparing."""

    def __init__(self, memory: Memory) -> None:
        self._lines = [frozenset(line) for line in memory]
        self._all = frozenset[int]().union(*self._lines)

    def repeat(self, sentence: str, share: float = REPEATS) -> bool:
        if not self._lines or _DENIAL.search(sentence):
            return False
        if any(_checksum(label) in self._all for label in _LABEL.findall(sentence)):
            return True
        words = {_checksum(term): term for term in terms(sentence)}
        needed = max(2, share * len(words))
        if len(self._all.intersection(words)) < needed:
            return False
        # A number that we never showed is news, however familiar the words around it.
        if any(term[0].isdigit() and mark not in self._all for mark, term in words.items()):
            return False
        return any(len(line.intersection(words)) >= needed for line in self._lines)

    def removed_from(self, text: str) -> str:
        if not self._lines:
            return text
        return _without_sentences(text, self.repeat)


def remember_personal_rule(memory: Memory, rule: str) -> None:
    """Keep the subject of each of its sentences."""
    for sentence in sentences(rule):
        subject = sorted(_subject_of(sentence))
        if subject and subject not in memory:
            memory.append(subject)
    del memory[:-_MOST_LINES]


def without_personal_rules(text: str, memory: Memory) -> str:
    """An agent's words without the sentences that say a personal rule back."""
    if not memory:
        return text
    return _without_sentences(text, lambda sentence: any(_restates(sentence, rule) for rule in memory))


def _subject_of(sentence: str) -> set[int]:
    return set(checksums(sentence)) - _RULE_FRAME


def _restates(sentence: str, rule: list[int]) -> bool:
    """Whether a sentence gives the rule away. One that only reports work on the same subject does not."""
    subject = _subject_of(sentence)
    shared = len(subject.intersection(rule))
    if not shared:
        return False
    says_little_else = shared >= REPEATS * len(subject)
    says_most_of_it = shared >= max(_LEAST_TELLING_TERMS, REPEATS * len(rule))
    if says_little_else or says_most_of_it:
        return True
    sentence = plain_quotes(sentence)
    if _STANDING_PROMISE.search(sentence):
        return True
    return shared >= RESEMBLES * len(rule) and bool(_INTENTION.search(sentence))


def _without_sentences(text: str, is_unwanted: Callable[[str], bool]) -> str:
    lines = []
    for line in text.split("\n"):
        parts = _SENTENCE.split(line)
        kept = [part for part in parts if not is_unwanted(part)]
        if len(kept) == len(parts):
            lines.append(line)
        elif any(map(str.isalpha, "".join(kept))):
            lines.append(" ".join(kept))
    return "\n".join(lines).strip()
