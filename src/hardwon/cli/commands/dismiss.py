from typing import Annotated

import typer

from hardwon.cli.entry_text import EntryId
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.lifecycle import dismiss


def command(
    entry_id: EntryId,
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back.")] = False,
    reason: Annotated[str, typer.Option(help="Why, for its history.")] = "",
    json: JsonFlag = False,
) -> None:
    """It becomes a note: kept for audit, never compiled or injected, and not captured again."""
    entry = dismiss(here(), entry_id, undo=undo, reason=reason)
    if json:
        print_json(entry)
    elif undo:
        say(f"Restored {entry.label} ({entry.claim_class}): {entry.title}")
    else:
        say(f"Dismissed {entry.label}: {entry.title}")
        say(f"`hardwon dismiss {entry.label} --undo` brings it back.", dim=True)
