"""Two texts compared, for the eye."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from markupsafe import Markup

_TONES = {"+": "good", "-": "bad", "@": "gap"}
_HEADER_LINES = 3
_CONFLICT = re.compile(r"^<{7} \w+\n(.*?)^={7}\n(.*?)^>{7} \w+$", re.MULTILINE | re.DOTALL)
# Comparing takes time with the square of the length.
_MOST_WORDS = 2000


@dataclass(frozen=True)
class Line:
    tone: str
    text: str


def changed_lines(before: str, after: str) -> list[Line]:
    """What was added and removed, with a little of what stands around it."""
    return lines_of(difflib.unified_diff(before.splitlines(), after.splitlines(), n=2, lineterm=""))


def lines_of(unified_diff: Iterable[str]) -> list[Line]:
    """The lines of a diff without its header, each with the tone that it is shown in."""
    lines = islice(unified_diff, _HEADER_LINES, None)
    return [Line(_TONES.get(line[0], ""), "⋯" if line[0] == "@" else line[1:]) for line in lines]


def conflicting_parts(merged: str) -> list[tuple[str, str]]:
    """Our lines and theirs, for each stretch of a merged text that stands between markers like git's."""
    return [(ours.rstrip("\n"), theirs.rstrip("\n")) for ours, theirs in _CONFLICT.findall(merged)]


def with_own_words_marked(text: str, other: str) -> Markup:
    """`text`, highlighted where it departs from `other`, if the two are alike enough for that to help."""
    words, others = re.split(r"(?<=\s)(?=\S)", text), other.split()
    if max(len(words), len(others)) > _MOST_WORDS:
        return Markup.escape(text)
    matcher = difflib.SequenceMatcher(None, [word.strip() for word in words], others, autojunk=False)
    if matcher.ratio() < 0.4:
        return Markup.escape(text)
    parts = []
    for change, start, end, _, _ in matcher.get_opcodes():
        run = "".join(words[start:end])
        kept = run.rstrip()
        if kept and change != "equal":
            parts.append(Markup("<mark>{}</mark>{}").format(kept, run[len(kept) :]))
        else:
            parts.append(Markup.escape(run))
    return Markup().join(parts)
