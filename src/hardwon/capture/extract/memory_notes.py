"""An agent's own memory notes as evidence. The agent wrote them, so none is trusted enough to be published unasked."""

import re
from collections.abc import Iterator
from pathlib import Path

from hardwon.agents.records import modified_at
from hardwon.capture.clean_prose import Place, plain, without_our_notes
from hardwon.checkout import frontmatter
from hardwon.files import read_text
from hardwon.model import MAX_PAGE_BYTES, Draft, EntryType, Source
from hardwon.text import fences
from hardwon.text.redaction.redactor import Redactor
from hardwon.text.sentences import clip, pieces

_WHOLE_NOTE = 2000
_SHORTEST = 30
_MOST_PARTS = 100
_TYPES: dict[str, EntryType] = {"feedback": "convention"}
# A line of the index, which only points to a note that is read anyway.
_POINTER = re.compile(r"^ *[-*] +(?:See )?\[[^\[\]\n]*\]\([^()\n]*\.md\).*$", re.MULTILINE)
_SECTION = re.compile(r"^#{1,6} +(.*)$", re.MULTILINE)
_ITEM = re.compile(r"^[-*] +|\n\n", re.MULTILINE)


def drafts_in(path: Path, agent: str, redactor: Redactor, place: Place) -> list[Draft]:
    """A note with front matter is one thought. A free-form one is a list of them, under headings."""
    text = place.portable(redactor(without_our_notes(plain(read_text(path, MAX_PAGE_BYTES)))))
    values, body = _parsed(text, str(path))
    # What the agent thinks of the person is not knowledge of the project.
    if values.get("type") == "user":
        return []
    body = _POINTER.sub("", body).strip()
    parts = (
        [(values.get("description") or values.get("name"), body)]
        if values and len(body) <= _WHOLE_NOTE
        else _parts(body)
    )
    source = Source(modified_at(path), "agent", agent, file=f"memory/{plain(path.name)}")
    entry_type = _TYPES.get(values.get("type", ""), "discovery")
    return [
        Draft(content, entry_type, "memory", title and clip(title, 100), confidence=0.4, source=source)
        for title, content in parts
        if len(content) >= _SHORTEST and any(piece.kind != "heading" for piece in pieces(content))
    ][:_MOST_PARTS]


def _parsed(text: str, name: str) -> tuple[dict[str, str], str]:
    values, body = frontmatter.parse_loosely(text, name)
    named = {key: value.strip() for key, value in values.items() if isinstance(value, str)}
    return named | ({"type": named["type"].lower()} if "type" in named else {}), body


def _parts(body: str) -> Iterator[tuple[str | None, str]]:
    sections = ["", *_SECTION.split(body)]
    for heading, section in zip(sections[::2], sections[1::2], strict=True):
        for item in [section] if fences.count(section) else _ITEM.split(section):
            if said := item.strip()[: 4 * _WHOLE_NOTE]:
                yield None, f"{clip(heading, 200)}: {said}" if heading else said
