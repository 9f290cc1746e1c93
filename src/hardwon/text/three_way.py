"""Merging two edits of one text, line by line."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

# Comparing takes time with the square of the length, so in a longer text the commonest lines are not matched alone.
_EXACT_UP_TO = 2000


@dataclass(frozen=True)
class Merged:
    """The result of a merge. Unless it is `clean`, `text` holds both sides of each conflict between markers."""

    text: str
    clean: bool


@dataclass(frozen=True)
class _Edit:
    """The lines that one side put in place of the base's lines from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]
    is_ours: bool


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    count = 0
    while count < min(len(one), len(other)) and one[count] == other[count]:
        count += 1
    return count


def _edits(base: Sequence[str], edited: Sequence[str], is_ours: bool) -> list[_Edit]:
    head = _common_start(base, edited)
    tail = _common_start(base[head:][::-1], edited[head:][::-1])
    old, new = base[head : len(base) - tail], edited[head : len(edited) - tail]
    found = []
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _EXACT_UP_TO)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        lines = tuple(new[new_start:new_end])
        if len(lines) == end - start:
            # Line for line, so that the other side may have made some of the same changes.
            found += [_Edit(at, at + 1, (line,), is_ours) for at, line in enumerate(lines, head + start)]
        else:
            found.append(_Edit(head + start, head + end, lines, is_ours))
    return found


def _collide(first: _Edit, second: _Edit) -> bool:
    """Whether two edits, given in the order of the text, collide.

    Neighbours do if both add at one place, or one line.
    """
    if second.start < first.end:
        return True
    if second.start > first.end or first.is_ours == second.is_ours:
        return False
    both_only_add = first.start == first.end and second.start == second.end
    return both_only_add or any(line.strip() and line in second.lines for line in first.lines)


def _groups(edits: list[_Edit]) -> list[list[_Edit]]:
    groups: list[list[_Edit]] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if groups and any(_collide(earlier, edit) for earlier in groups[-1]):
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _applied(base: Sequence[str], start: int, end: int, edits: Sequence[_Edit]) -> list[str]:
    lines: list[str] = []
    for edit in edits:
        lines += [*base[start : edit.start], *edit.lines]
        start = edit.end
    return [*lines, *base[start:end]]


def _adds_nothing(edits: Sequence[_Edit], other_side: Sequence[_Edit]) -> bool:
    """Whether one side has only inserted lines that the other side has brought in too."""
    brought = "\n".join(line for edit in other_side for line in edit.lines)
    return all(edit.start == edit.end and "\n".join(("", *edit.lines, "")) in f"\n{brought}\n" for edit in edits)


def merge(base: str, ours: str, theirs: str) -> Merged:
    """What `base` becomes with both our changes and theirs."""
    old = base.split("\n") if base else []
    edits = _edits(old, ours.split("\n") if ours else [], True) + _edits(
        old, theirs.split("\n") if theirs else [], False
    )
    lines: list[str] = []
    clean, done = True, 0
    for group in _groups(edits):
        start, end = group[0].start, max(edit.end for edit in group)
        our_edits = [edit for edit in group if edit.is_ours]
        their_edits = [edit for edit in group if not edit.is_ours]
        our_lines, their_lines = _applied(old, start, end, our_edits), _applied(old, start, end, their_edits)
        lines += old[done:start]
        if our_lines == their_lines or _adds_nothing(their_edits, our_edits):
            lines += our_lines
        elif _adds_nothing(our_edits, their_edits):
            lines += their_lines
        else:
            lines += ["<<<<<<< yours", *our_lines, "=======", *their_lines, ">>>>>>> theirs"]
            clean = False
        done = end
    return Merged("\n".join([*lines, *old[done:]]), clean)
