"""How commands name entries and show conflicts."""

from collections.abc import Mapping
from typing import Annotated

import typer

from hardwon.cli.output import say
from hardwon.project.entries.detail import last_said
from hardwon.project.entries.review import Dispute

EntryId = Annotated[str, typer.Argument(metavar="ID", help="42, K042 or a node id.")]

_NOUNS = {
    "entry": ("entry", "entries"),
    "feedback": ("piece of feedback", "pieces of feedback"),
    "forgotten": ("digest of forgotten text", "digests of forgotten text"),
}


def print_dispute(dispute: Dispute) -> None:
    say(f"{dispute.label}  {dispute.rationale}", bold=True)
    for side, entry in (("newer", dispute.newer), ("older", dispute.older)):
        say(f"  {side}  {entry.label} ({entry.claim_class}, {last_said(entry)})")
        for line in entry.content.splitlines():
            say(f"         {line}")


def outcome_of(dispute: Dispute) -> str:
    newer, older = dispute.newer.label, dispute.older.label
    if dispute.resolution == "replace":
        return f"{newer} supersedes {older}."
    return (
        f"{newer} is dismissed, and {older} stands."
        if dispute.resolution == "reject"
        else f"{newer} and {older} both stand."
    )


def counted(kinds: Mapping[str, int]) -> str:
    """As in "2 entries, 1 page"."""
    named = (f"{count:,} {_NOUNS.get(kind, (kind, f'{kind}s'))[count != 1]}" for kind, count in kinds.items() if count)
    return ", ".join(named) or "nothing"
