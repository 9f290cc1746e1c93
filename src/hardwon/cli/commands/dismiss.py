from typing import Annotated

import typer

from hardwon.cli.entry_text import ItemId
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.project.entries.lifecycle import dismiss, fact_number
from hardwon.project.entries.review import conflict_notice


def command(
    entry_id: ItemId,
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back.")] = False,
    reason: Annotated[str, typer.Option(help="Why, for its history.")] = "",
    json: JsonFlag = False,
) -> None:
    """It becomes a note: kept for audit, never compiled or injected, and not captured again."""
    ws = here(entry_id)
    entry = dismiss(ws, entry_id, undo=undo, reason=reason)
    number = fact_number(entry_id)
    name = entry.label if number is None else f"{entry.label}.{number}"
    if json:
        print_json(entry)
    elif undo:
        say(f"Restored {name} ({entry.claim_class}): {entry.title}")
    else:
        say(f"Dismissed {entry.label}: {entry.title}" if entry.dismissed else f"Dropped {name} from: {entry.title}")
        say(f"`hardwon dismiss {name} --undo` brings it back.", dim=True)
    if undo:
        notice = conflict_notice(ws, entry)
        if notice:
            warn(notice)
