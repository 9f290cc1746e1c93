from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, PersonalFlag, print_json, say
from hardwon.project.entries.review import reopen, resolve


def command(
    conflict_id: Annotated[str, typer.Argument(metavar="ID", help="The conflict (C3 or 3), or an entry in it (K042).")],
    resolution: Annotated[str, typer.Argument(metavar="replace|reject|keep-both|undo", help="What stands.")],
    personal: PersonalFlag = False,
    json: JsonFlag = False,
) -> None:
    """`replace` keeps the newer entry, `reject` keeps the older, and `keep-both` both. `undo` reopens it."""
    ws = here(conflict_id, personal=personal)
    conflict = reopen(ws, conflict_id) if resolution.lower() == "undo" else resolve(ws, conflict_id, resolution)
    if json:
        print_json(conflict)
    elif conflict.resolution:
        say(f"Settled {conflict.label}: {conflict.summary}")
        flag = "--personal " if conflict.newer.personal else ""
        say(f"`hardwon resolve {flag}{conflict.label} undo` opens it again.", dim=True)
    else:
        say(conflict.summary)
