"""Checking what a caller chose: one of a few names, or a page of a list."""

from collections.abc import Collection
from typing import TypeVar

from hardwon.errors import BadInput

Name = TypeVar("Name", bound=str)

# The largest number that both databases take.
_LARGEST = 2**31 - 1


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "-").replace(" ", "-")


def one_of(given: str, names: Collection[Name], what: str, field: str) -> Name:
    """The name that `given` spells, in any case and with any separator. `what` completes "... is not"."""
    for name in names:
        if _plain(name) == _plain(given):
            return name
    raise BadInput(f"{given[:60]!r} is not {what}.", f"Use one of: {', '.join(names)}.", field=field)


def check_page(limit: int | None, offset: int, max_limit: int = _LARGEST, max_offset: int = _LARGEST) -> None:
    """Refuse a limit or an offset that is out of bounds. No limit means the whole list."""
    if limit is not None and not 1 <= limit <= max_limit:
        raise BadInput(f"The limit must be from 1 to {max_limit}, not {limit}.", field="limit")
    if not 0 <= offset <= max_offset:
        raise BadInput(f"The offset must be from 0 to {max_offset}, not {offset}.", field="offset")
