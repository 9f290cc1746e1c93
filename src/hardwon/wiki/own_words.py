"""Telling a person's words from generated ones, in a whole context document that comes back edited."""

import re
from collections.abc import Callable, Collection

from hardwon.wiki.caveats import without_labels
from hardwon.wiki.context import MARKER
from hardwon.wiki.prose_rules import RECENT_CHANGES
from hardwon.wiki.sections import SECTIONS

_HEADINGS = {f"## {heading}" for heading in (RECENT_CHANGES, *(section.heading for section in SECTIONS))}
_NOTE = re.compile(
    r"_[\d,]+ more claims? left out; see (?:\[\[[\w-]+\]\]|`[\w -]+`)\._"
    r"|\d{4}-\d\d-\d\d: (?:(?:added|retired|rebuilt from) [\d,]+ claims?(?:, )?)+(?:\.|:|among them:)"
)
_CITES = re.compile(r"\(K\d{3,9}(?:, K\d{3,9})*\)\.?(?: \(unverified\))?$")


def _parted(document: str, tells_a_claim: Callable[[str], bool]) -> tuple[str, str]:
    """The document's own words, and its generated rows."""
    above, _, below = document.partition(MARKER)
    own: list[str] = []
    generated: list[str] = []
    side = generated
    for row in below.replace(MARKER, "").splitlines():
        if text := row.strip():
            before = side
            is_generated = text in _HEADINGS or _NOTE.fullmatch(text) or tells_a_claim(text)
            side = generated if is_generated else own
            if side is not before and side and side[-1].strip():
                side.append("")
        side.append(row)
    parts = (part.strip("\n").rstrip() for part in (above, "\n".join(own)))
    return "\n\n".join(filter(None, parts)), "\n".join(generated).strip()


def in_file(document: str) -> tuple[str, str]:
    """A file's own words, and what was pasted into it from `show`, perhaps long ago or on another machine."""
    return _parted(document, lambda row: _CITES.search(without_labels(row)) is not None)


def in_save(document: str, rendered: Collection[str]) -> str:
    """All but the rows that hardwon `rendered`. A row that somebody has changed is theirs."""
    return _parted(document, lambda row: row in rendered or without_labels(row) in rendered)[0]
