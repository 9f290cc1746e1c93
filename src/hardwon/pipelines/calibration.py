"""Scoring the proposal prompt on sessions whose right answer is known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import BadInput, TooLarge
from hardwon.files import read_text
from hardwon.model import MAX_PAGE_BYTES, NodeKind
from hardwon.pipelines.schemas import Candidate
from hardwon.pipelines.session_logs import SLICE_CHARACTERS, transcript_in

_HEADING = re.compile(r"\s*#{1,6}\s+(.*)")
_KIND = re.compile(r"\W*(practice|map)", re.IGNORECASE)
_ITEM = re.compile(r" ?(?:[-*+]|[0-9]+[.)])\s+(.*)")


@dataclass(frozen=True)
class Expected:
    kind: NodeKind
    text: str

    def is_met_by(self, candidate: Candidate) -> bool:
        said = " ".join(f"{candidate.title} {candidate.summary} {candidate.body}".casefold().split())
        terms = re.findall(r"`([^`]+)`", self.text.casefold())
        return candidate.kind == self.kind and all(any(way in said for way in term.split("|")) for term in terms)


@dataclass(frozen=True)
class Case:
    name: str
    transcript: str
    expected: tuple[Expected, ...]


@dataclass(frozen=True)
class Score:
    """Each item begins with its kind. With an `error`, the model gave no usable answer."""

    name: str
    found: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    error: str | None = None


def _kind_under(heading: str) -> NodeKind | None:
    named = _KIND.match(heading)
    if named is None:
        return None
    return "map" if named[1].lower() == "map" else "practice"


def read_expected(text: str, name: str) -> tuple[Expected, ...]:
    items: list[tuple[int, NodeKind, list[str]]] = []
    kind: NodeKind | None = None
    has_section = False
    for number, line in enumerate(text.split("\n"), 1):
        heading, item = _HEADING.fullmatch(line), _ITEM.fullmatch(line)
        if heading:
            kind = _kind_under(heading[1])
            if kind:
                has_section = True
        elif kind and item:
            items.append((number, kind, [item[1]]))
        elif kind and items and line[:1].isspace():
            items[-1][2].append(line)
    if not has_section:
        raise BadInput(
            f"{name}: has no Practice or Map heading.", "List the expected items under `## Practice` and `## Map`."
        )
    for number, _, lines in items:
        if not re.search(r"`[^`]+`", " ".join(lines)):
            raise BadInput(f"{name}:{number}: the item has no term to look for.", "Put its key terms in backticks.")
    return tuple(Expected(kind, " ".join(" ".join(lines).split())) for _, kind, lines in items)


def read_case(folder: Path) -> Case:
    transcript, expected = folder / "transcript.md", folder / "expected.md"
    if not (transcript.is_file() and expected.is_file()):
        raise BadInput(
            f"{folder}: is not a calibration folder.",
            "It needs a transcript.md (a copy of a session log will do) and an expected.md.",
        )
    text = transcript_in(read_text(transcript, MAX_PAGE_BYTES))
    if not text:
        raise BadInput(f"{transcript}: is empty.")
    if len(text) > SLICE_CHARACTERS:
        raise TooLarge(f"{transcript}: longer than one slice ({SLICE_CHARACTERS:,} characters).", "Shorten it.")
    return Case(folder.resolve().name, text, read_expected(read_text(expected, MAX_PAGE_BYTES), str(expected)))


def score(case: Case, candidates: Sequence[Candidate]) -> Score:
    """Match candidates to the expected items, one to one, so that as many items as possible are found."""
    item_of: dict[int, int] = {}

    def place(item: int, tried: set[int]) -> bool:
        for index, candidate in enumerate(candidates):
            if index not in tried and case.expected[item].is_met_by(candidate):
                tried.add(index)
                if index not in item_of or place(item_of[index], tried):
                    item_of[index] = item
                    return True
        return False

    met = [place(item, set()) for item in range(len(case.expected))]
    items = [f"{item.kind}: {item.text}" for item in case.expected]
    return Score(
        case.name,
        tuple(item for item, is_met in zip(items, met, strict=True) if is_met),
        tuple(item for item, is_met in zip(items, met, strict=True) if not is_met),
        tuple(f"{found.kind}: {found.title}" for index, found in enumerate(candidates) if index not in item_of),
    )
