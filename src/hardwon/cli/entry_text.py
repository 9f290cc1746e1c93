"""How commands name entries and show conflicts."""

from collections.abc import Mapping
from typing import Annotated

import typer

from hardwon.cli.output import say
from hardwon.project.entries.detail import last_said
from hardwon.project.entries.review import ConflictPair

EntryId = Annotated[str, typer.Argument(metavar="ID", help="42, K042 or a node id.")]

_NOUNS = {
    "entry": ("entry", "entries"),
    "feedback": ("piece of feedback", "pieces of feedback"),
    "forgotten": ("digest of forgotten text", "digests of forgotten text"),
}


def print_conflict(conflict: ConflictPair) -> None:
    say(f"{conflict.label}  {conflict.rationale}", bold=True)
    for side, entry in (("newer", conflict.newer), ("older", conflict.older)):
        say(f"  {side}  {entry.label} ({entry.claim_class}, {last_said(entry)})")
        for line in entry.content.splitlines():
            say(f"         {line}")


def outcome_of(conflict: ConflictPair) -> str:
    newer, older = conflict.newer.label, conflict.older.label
    if conflict.resolution == "replace":
        return f"{newer} supersedes {older}."
    return (
        f"{newer} is dismissed, and {older} stands."
        if conflict.resolution == "reject"
        else f"{newer} and {older} both stand."
    )


def counted(kinds: Mapping[str, int]) -> str:
    """As in "2 entries, 1 page"."""
    named = (f"{count:,} {_NOUNS.get(kind, (kind, f'{kind}s'))[count != 1]}" for kind, count in kinds.items() if count)
    return ", ".join(named) or "nothing"
