"""Telling fenced code from the Markdown around it."""

import re

_FENCE = re.compile(r"\s*(?:```|~~~)")

# A whole block with its fences, or one that is left open to the end of the text. Use it with `re.MULTILINE`.
BLOCK_PATTERN = r"^ {0,3}(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^ {0,3}(?P=fence)[`~]*[ \t\r]*$|\Z)"
BLOCK = re.compile(BLOCK_PATTERN, re.MULTILINE)


def is_fence(line: str) -> bool:
    """Whether the line opens or closes a block. Code that opens and closes within one line does neither."""
    return bool(_FENCE.match(line)) and line.count("```") < 2


def closed(text: str) -> str:
    """The text, with a closing fence if it was cut off inside a block."""
    fences = [line.strip() for line in text.splitlines() if is_fence(line)]
    if len(fences) % 2:
        return f"{text}\n{fences[-1][:3]}"
    return text
