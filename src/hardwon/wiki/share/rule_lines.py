"""Rules as lines of an agent's instruction file, such as AGENTS.md, under a heading of their own."""

import re
from collections.abc import Collection, Sequence

from hardwon.model import Entry
from hardwon.text import fences
from hardwon.wiki import claim_lines
from hardwon.wiki.share.inert import inert

HEADING = "## Rules learnt in this project"

_HEADING = re.compile(r"#{1,2} ")
# Outside code, an agent takes @name for an order to load that file.
_CODE_OR_IMPORT = re.compile(r"`[^`]*`|(?<!\S)(@[\w~./-]*\w)")


def line_of(rule: Entry) -> str:
    text = claim_lines.one_line(claim_lines.body(rule)) if claim_lines.is_brief(rule) else claim_lines.gist(rule)
    if rule.paths:
        text = f"In {', '.join(f'`{claim_lines.one_line(path)}`' for path in rule.paths)}: {text}"
    return "- " + _CODE_OR_IMPORT.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], inert(text))


def _section(lines: Sequence[str]) -> range | None:
    """The lines under our heading."""
    start, in_code = None, False
    for number, line in enumerate(lines):
        if fences.is_fence(line):
            in_code = not in_code
        elif not in_code and start is not None and _HEADING.match(line):
            return range(start, number)
        elif not in_code and line.strip() == HEADING:
            start = number + 1
    return None if start is None else range(start, len(lines))


def listed(text: str) -> set[str]:
    """The lines that stand under our heading."""
    lines = text.split("\n")
    return {lines[number].strip() for number in _section(lines) or ()}


def changed(text: str, added: Sequence[str], removed: Collection[str]) -> str:
    """The text with these lines added and removed under our heading. Every other line stays as it is."""
    lines = text.split("\n")
    section = _section(lines)
    if section is None:
        if not added:
            return text
        while text and not text.endswith("\n\n"):
            text += "\n"
        return "\n".join([f"{text}{HEADING}\n", *added, ""])
    kept = [line for line in lines[section.start : section.stop] if line.strip() not in removed]
    end = max((number + 1 for number, line in enumerate(kept) if line.strip()), default=0)
    if added:
        kept = [*(kept[:end] or [""]), *added, ""]
    return "\n".join([*lines[: section.start], *kept, *lines[section.stop :]])
