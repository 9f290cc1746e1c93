"""Finding many short cues in a text in a few passes.

A pass for each cue is slow, and one pattern of them all is slower still. But a pattern that begins with one fixed, rare
character skips along very quickly, so the cues that share such a character, their anchor, are looked for together.
"""

import re
from collections.abc import Iterable

# The rarest first. Each costs a pass, which is only worth it for a character that several cues hold.
_ANCHORS = "_kqyj-@g"


def _places_of(cues: list[str], text: str) -> list[tuple[str, int]]:
    places = []
    for cue in filter(text.__contains__, cues):
        at = text.find(cue)
        while at >= 0:
            places.append((cue, at))
            at = text.find(cue, at + len(cue))
    return places


class CueSearch:
    """A cue in ASCII is given in lower case, and found in any case. Any other is found as it is spelt."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._single: list[str] = []
        self._foreign: list[str] = []
        groups: dict[str, list[tuple[str, int]]] = {}
        for cue in cues:
            anchor = next((character for character in _ANCHORS if character in cue), None)
            if not cue.isascii():
                self._foreign.append(cue)
            elif anchor:
                groups.setdefault(anchor, []).append((cue, cue.index(anchor)))
            else:
                self._single.append(cue)
        self._groups = []
        for anchor, members in groups.items():
            options = (f"(?<={re.escape(cue[: at + 1])})(?={re.escape(cue[at + 1 :])})" for cue, at in members)
            self._groups.append((anchor, re.compile(f"{re.escape(anchor)}(?:{'|'.join(options)})").search, members))

    def places(self, text: str) -> list[tuple[str, int]]:
        """Each cue that the text holds, with where it begins, as often as it occurs."""
        # Each character beyond ASCII becomes one "?". That keeps the places, and such a text is quicker to search.
        lowered = text.encode("ascii", "replace").lower().decode()
        places = _places_of(self._single, lowered)
        if not text.isascii():
            places += _places_of(self._foreign, text)
        for anchor, search, members in self._groups:
            found = search(lowered) if anchor in lowered else None
            while found:
                at = found.start()
                for cue, offset in members:
                    if at >= offset and lowered.startswith(cue, at - offset):
                        places.append((cue, at - offset))
                found = search(lowered, at + 1)
        return places
