from collections.abc import Sequence
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, at_terminal, print_json, say
from hardwon.cli.setup_text import confirm
from hardwon.errors import BadInput
from hardwon.model import Entry
from hardwon.project.entries import dismiss_stale as bulk
from hardwon.project.workspace import Workspace
from hardwon.text.plain import counted


def _print(entries: Sequence[Entry]) -> None:
    for entry in entries:
        say(f"{entry.label}  {entry.title}")


def _how_many(entries: Sequence[Entry]) -> str:
    return counted(len(entries), "entry", "entries")


def _why_nothing(ws: Workspace) -> str:
    stale = bulk.would_dismiss(ws, "stale")
    if not stale:
        return "Nothing to dismiss."
    waiting = counted(len(stale), "stale claim")
    return f"No doubtful entry to dismiss. `hardwon dismiss-stale --claims` takes the {waiting} in the review queue."


def command(
    claims: Annotated[
        bool, typer.Option("--claims", help="Take the stale claims that `review` lists instead.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Bring back what it dismissed last time.")] = False,
    json: JsonFlag = False,
) -> None:
    """Takes those under 0.5 confidence that have not been relevant for over 90 days, unless they are pinned."""
    ws = here()
    if undo and (claims or dry_run):
        raise BadInput("--undo does not go with --claims or --dry-run.")
    if undo:
        restored = bulk.undo(ws)
        if json:
            print_json({"restored": [entry.id for entry in restored]})
        else:
            _print(restored)
            say(f"Restored {_how_many(restored)}.")
        return
    which: bulk.Which = "stale" if claims else "doubtful"
    found = bulk.would_dismiss(ws, which)
    asks = bool(found) and at_terminal() and not (yes or json or dry_run)
    if asks:
        _print(found)
        confirm(f"Dismiss {_how_many(found)}?", default=True)
    if not dry_run:
        found = bulk.dismiss_stale(ws, which, {entry.id for entry in found})
    if json:
        print_json({"dismissed_count": len(found), "dismissed": [entry.id for entry in found]})
    elif not found:
        say(_why_nothing(ws))
    elif dry_run:
        _print(found)
        say(f"This would dismiss {_how_many(found)}. Nothing was changed.")
    else:
        if not asks:
            _print(found)
        say(f"Dismissed {_how_many(found)}. `hardwon dismiss-stale --undo` takes that back.")
