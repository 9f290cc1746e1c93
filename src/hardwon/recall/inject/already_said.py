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

    def _sharing(self, held: Set[str], least: float) -> Iterator[Statement]:
        shared = [(count, each) for each in self.each if (count := len(each.terms & held)) >= least]
        return (each for _, each in sorted(shared, key=lambda pair: -pair[0])[:_MOST_COMPARED])

    def repeated_by(self, sentence: str, held: Set[str]) -> Statement | None:
        """A statement that says all that the sentence does. Another number, or a negation, is news."""
        for each in self._sharing(held, max(_REPEATS * len(held), min(len(held), 2), 1)):
            new_number = any(term[0].isdigit() for term in held - each.terms)
            same_sign = bool(DENIES.search(sentence)) <= bool(DENIES.search(each.text))
            if not new_number and same_sign and not contradiction(sentence, each.text):
                return each
        return None

    def contradicted_by(self, sentence: str, held: Set[str]) -> Statement | None:
        return next((each for each in self._sharing(held, 1) if contradiction(sentence, each.text)), None)
