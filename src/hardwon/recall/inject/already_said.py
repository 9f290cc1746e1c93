"""Sentences that are not to be said again, because the agent has them already or they have been taken back."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from hardwon.knowledge.duplicate_or_conflict import contradiction
from hardwon.text.english.sentence_kinds import DENIES
from hardwon.text.sentences import pieces
from hardwon.text.tokens import terms

_REPEATS = 0.75
_MOST_COMPARED = 4


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    terms: frozenset[str]
    where: str


@dataclass(frozen=True)
class Statements:
    each: tuple[Statement, ...] = ()

    @classmethod
    def of(cls, text: str, where: str) -> "Statements":
        return cls(tuple(Statement(piece.text, frozenset(terms(piece.text)), where) for piece in pieces(text)))

    def __add__(self, other: "Statements") -> "Statements":
        return Statements(self.each + other.each)

    def _sharing(self, own: Set[str], least: float) -> Iterator[Statement]:
        shared = [(count, each) for each in self.each if (count := len(each.terms & own)) >= least]
        return (each for _, each in sorted(shared, key=lambda pair: -pair[0])[:_MOST_COMPARED])

    def repeated_by(self, sentence: str, own: Set[str]) -> Statement | None:
        """A statement that says all that the sentence does. Another number, or a negation, is news."""
        for each in self._sharing(own, max(_REPEATS * len(own), min(len(own), 2), 1)):
            new_number = any(term[0].isdigit() for term in own - each.terms)
            same_sign = bool(DENIES.search(sentence)) <= bool(DENIES.search(each.text))
            if not new_number and same_sign and not contradiction(sentence, each.text):
                return each
        return None

    def repeats_all(self, other: "Statements") -> Statement | None:
        """The statement that repeats the other's first, if every one of the other's is repeated."""
        repeats = [self.repeated_by(each.text, each.terms) for each in other.each if each.terms]
        return repeats[0] if repeats and all(repeats) else None

    def contradicted_by(self, sentence: str, own: Set[str]) -> Statement | None:
        return next((each for each in self._sharing(own, 1) if contradiction(sentence, each.text)), None)
