"""What a reply announces under a heading or after words such as "The fix is", cut to whole sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hardwon.capture.clean_prose import is_narration
from hardwon.capture.lessons.paragraphs import Paragraph
from hardwon.text.english import bug_wording as wording
from hardwon.text.english.outside_names import KNOWN_TOOLS
from hardwon.text.english.sentence_kinds import REPORTS_PROGRESS

_MOST_PARAGRAPHS = 8
_FIRST_PARAGRAPHS = 4
_LABEL = re.compile(
    r"^(?:(?:\w+ )?files?: `[^`]+`(?: \([^()]*\))?[\s:—-]*|here(?:'s| is) (?:what|how|why|the|my)\b[^:]{0,40}[:.] ?"
    r"|(?:problem|root cause|key insight|layer \d|step \d)(?::| —) |in `[^`]+`(?: line \d+)?\.$)",
    re.IGNORECASE,
)
_LINE_NUMBERS = re.compile(
    r"(\.[a-z]{1,6}):\d+(?:[-–,]\d+)*| \(~?lines? [\d\s,–-]+\)| (?:(?:on|at|around) )?lines? \d+(?:[-–]\d+)?"
)
_VERDICT = re.compile(r" — (?:is|was|looks|works)\b.*")
_QUOTED = re.compile(r"\"[^\"]*\"|`[^`]*`")
_CODE = re.compile(r"`[^`]*`")


@dataclass(frozen=True)
class Told:
    """`place` is the number of the paragraph in which it begins."""

    text: str
    place: int

    @property
    def share_of_code(self) -> float:
        return sum(map(len, _CODE.findall(self.text))) / max(len(self.text), 1)

    @property
    def own_words(self) -> str:
        """Without the code and the messages that it quotes."""
        return _QUOTED.sub("X", self.text)


def without_line_numbers(text: str) -> str:
    """The next edit makes them wrong."""
    return _LINE_NUMBERS.sub(lambda found: found[1] or "", text)


def as_statement(text: str) -> str:
    """With a capital and a full stop, and without line numbers."""
    text = without_line_numbers(text).strip().rstrip(":;,")
    if re.match(r"[a-z]+ ", text) and text.split()[0] not in KNOWN_TOOLS:
        text = text[0].upper() + text[1:]
    if text and not text.endswith((".", "…", "!", "?", '."')):
        text += "."
    return text


def without_possibilities(parts: Sequence[Paragraph]) -> list[Paragraph]:
    """Without the options and hypotheses that a reply lays out. The words that lead into them stay."""
    kept = []
    in_list = False
    for part in parts:
        under_one = part.kind != "heading" and wording.LISTS_POSSIBILITIES.search(part.heading)
        if part.kind == "item" and (in_list or under_one):
            continue
        in_list = part.text.endswith(":") and bool(wording.LISTS_POSSIBILITIES.search(part.text))
        kept.append(part)
    return kept


def after_words(parts: Sequence[Paragraph], opening: re.Pattern[str], most: int) -> Iterator[Told]:
    for place, part in enumerate(parts):
        if part.kind not in ("prose", "item"):
            continue
        for number, sentence in enumerate(part.sentences):
            announcement = opening.match(sentence)
            if announcement:
                announced = sentence[announcement.end() :]
                if announcement[0].rstrip().endswith("—"):
                    # "The fix — a longer timeout — is right."
                    announced = _VERDICT.sub("", announced)
                said = [announced, *part.sentences[number + 1 :]]
                yield Told(onward(said, parts[place + 1 :], most), place)
                break


def under_heading(parts: Sequence[Paragraph], heading: re.Pattern[str], most: int) -> Iterator[Told]:
    """Each of the first few paragraphs of such a section, with the list that it leads into."""
    start = 0
    for place, part in enumerate(parts):
        if part.kind == "heading":
            start = place
        opens_list = part.kind == "item" and place == start + 1
        if (part.kind == "prose" or opens_list) and place - start <= _FIRST_PARAGRAPHS and heading.match(part.heading):
            yield Told(onward([], parts[place:], most), place)


def onward(said: Sequence[str], following: Sequence[Paragraph], most: int) -> str:
    """These sentences and what they lead into, as far as that is sure and fits. Empty if not even one sentence is."""
    text = ""
    for sentence in map(without_line_numbers, _run_on(_unlabelled(said), following)):
        turns_away = wording.UNSURE.search(sentence) or sentence.endswith("?") or is_narration(sentence)
        goes_on_to_more = text and (wording.CURE.match(sentence) or REPORTS_PROGRESS.search(sentence))
        if turns_away or goes_on_to_more or len(text) + len(sentence) > most:
            break
        text = f"{text} {sentence}".strip()
    # What a colon led into did not fit.
    if text.endswith(":") and ". " in text:
        return text.rpartition(". ")[0]
    return text.removesuffix(":")


def _unlabelled(sentences: Sequence[str]) -> list[str]:
    return list(filter(None, (_LABEL.sub("", sentence) for sentence in sentences)))


def _run_on(said: list[str], following: Sequence[Paragraph]) -> list[str]:
    in_list = False
    for part in following[:_MOST_PARAGRAPHS]:
        leads_on = not said or said[-1].endswith(":") or (in_list and part.kind == "item")
        if part.kind not in ("prose", "item") or not leads_on:
            break
        in_list = part.kind == "item"
        if said and part.kind == "prose" and wording.NEXT_STEP.match(part.text):
            break
        own = _unlabelled(part.sentences)
        if in_list and own and not own[-1].endswith((".", ":")):
            own[-1] += ";"
        said = [*said, *own]
    return said
