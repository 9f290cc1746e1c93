"""Fitting text into calls of a bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def cut(text: str, most: int) -> Iterator[str]:
    """Parts of at most `most` characters that join up to the text, each ending at the best break in its second half."""
    start = 0
    while len(text) - start > most:
        breaks = (text.rfind(mark, start + most // 2, start + most) for mark in ("\n#", "\n\n", "\n", " "))
        end = next((found + 1 for found in breaks if found >= 0), start + most)
        yield text[start:end]
        start = end
    if text[start:]:
        yield text[start:]


def packed(items: Iterable[T], size: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """Runs of items whose sizes add up to at most `most`. One that is larger goes alone."""
    run: list[T] = []
    total = 0
    for item in items:
        if run and total + size(item) > most:
            yield run
            run, total = [], 0
        run.append(item)
        total += size(item)
    if run:
        yield run


def without_middle(text: str, most: int) -> str:
    """The text cut to about `most` characters. Its start states the goal and its end the conclusion, so both stay."""
    if len(text) <= most:
        return text
    return f"{text[: most // 3]}\n[… {len(text) - most:,} characters left out …]\n{text[most // 3 - most :]}"
