"""Finding many short cues in a text in a few passes.

A pass for each cue is slow, and one pattern of them all is slower still. But a pattern that begins with one fixed, rare
character skips along very quickly, so the cues that share such a character, their anchor, are looked for together.
"""

import re
from collections.abc import Iterable

# Each costs a pass, which is only worth it for a character that several cues hold. The order was found by timing.
_ANCHORS = "kpgch-_:ys"


def _places_of(cues: list[str], text: str) -> list[tuple[str, int]]:
    places = []
    for cue in filter(text.__contains__, cues):
        at = text.find(cue)
        while at >= 0:
            places.append((cue, at))
            at = text.find(cue, at + len(cue))
    return places


def _pattern(anchor: str, members: list[tuple[str, int]]) -> re.Pattern[str]:
    """A branch that begins with a fixed character is passed over at once, so the look back comes last."""
    options = [f"{re.escape(cue[at + 1 :])}(?<={re.escape(cue)})" for cue, at in members if cue[at + 1 :]]
    if ending := [cue for cue, at in members if not cue[at + 1 :]]:
        # One look at the character before the anchor spares a look back for each of these cues.
        before = re.escape("".join(cue[-2] for cue in ending))
        looks_back = "|".join(f"(?<={re.escape(cue)})" for cue in ending)
        options.append(f"(?<=[{before}].)(?:{looks_back})")
    return re.compile(f"{re.escape(anchor)}(?:{'|'.join(options)})")


def _by_next_character(members: list[tuple[str, int]]) -> dict[str, list[tuple[str, int]]]:
    """The cues that are possible with each character after the anchor. Those that end in the anchor always are."""
    characters = {"", *(cue[at + 1 : at + 2] for cue, at in members)}
    return {
        character: [(cue, at) for cue, at in members if cue[at + 1 : at + 2] in (character, "")]
        for character in characters
    }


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
            self._groups.append((_pattern(anchor, members).search, _by_next_character(members)))

    def places(self, text: str) -> list[tuple[str, int]]:
        """Each cue that the text holds, with where it begins, as often as it occurs."""
        # Each character beyond ASCII becomes one "?". That keeps the places, and such a text is quicker to search.
        lowered = text.encode("ascii", "replace").lower().decode()
        places = _places_of(self._single, lowered)
        if not text.isascii():
            places += _places_of(self._foreign, text)
        for search, members in self._groups:
            found = search(lowered)
            while found:
                at = found.start()
                for cue, offset in members.get(lowered[at + 1 : at + 2], members[""]):
                    if at >= offset and lowered.startswith(cue, at - offset):
                        places.append((cue, at - offset))
                found = search(lowered, at + 1)
        return places
