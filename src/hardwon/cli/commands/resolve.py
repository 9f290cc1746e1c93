from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.review import reopen, resolve


def command(
    conflict_id: Annotated[str, typer.Argument(metavar="ID", help="The conflict (C3 or 3), or an entry in it (K042).")],
    resolution: Annotated[str, typer.Argument(metavar="replace|reject|keep-both|undo", help="What stands.")],
    json: JsonFlag = False,
) -> None:
    """`replace` keeps the newer entry, `reject` keeps the older, and `keep-both` both. `undo` reopens it."""
    ws = here()
    conflict = reopen(ws, conflict_id) if resolution.lower() == "undo" else resolve(ws, conflict_id, resolution)
    if json:
        print_json(conflict)
    elif conflict.resolution:
        say(f"Settled {conflict.label}: {conflict.summary}")
        say(f"`hardwon resolve {conflict.label} undo` opens it again.", dim=True)
    else:
        say(conflict.summary)
