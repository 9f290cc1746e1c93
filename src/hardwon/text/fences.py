"""Telling fenced code from the Markdown around it."""

import re

_FENCE = re.compile(r"\s*(?:```|~~~)")
# People open a block in the middle of a line too. Tildes count only alone on theirs: compilers underline with them.
_MARK = re.compile(r"```|^[ \t]*~{3,}[\w-]*[ \t\r]*$", re.MULTILINE)
_OUTERMOST = re.compile(
    r"^[ \t]*(?:```+|~~~+)(?P<language>[\w-]*)[ \t]*\n(?P<code>.*)\n[ \t]*(?:```+|~~~+)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)

# A whole block with its fences, or one that is left open to the end of the text. Use it with `re.MULTILINE`.
BLOCK_PATTERN = r"^ {0,3}(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^ {0,3}(?P=fence)[`~]*[ \t\r]*$|\Z)"
BLOCK = re.compile(BLOCK_PATTERN, re.MULTILINE)


def is_fence(line: str) -> bool:
    """Whether the line opens or closes a block. Code that opens and closes within one line does neither."""
    return bool(_FENCE.match(line)) and line.count("```") < 2


def count(text: str) -> int:
    """How many fences the text has, opening or closing."""
    return len(_MARK.findall(text))


def outermost(text: str) -> re.Match[str] | None:
    """The block from the first fence to the last, as round a model's answer. Its groups: `language`, `code`."""
    first = _MARK.search(text)
    if not first:
        return None
    return _OUTERMOST.match(text, text.rfind("\n", 0, first.start()) + 1)


def closed(text: str) -> str:
    """The text, with a closing fence if it was cut off inside a block."""
    fences = [line.strip() for line in text.splitlines() if is_fence(line)]
    if len(fences) % 2:
        return f"{text}\n{fences[-1][:3]}"
    return text
