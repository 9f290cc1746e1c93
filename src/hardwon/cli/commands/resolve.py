from typing import Annotated

import typer

from hardwon.cli.entry_text import outcome_of
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.review import resolve


def command(
    conflict_id: Annotated[str, typer.Argument(metavar="ID", help="The conflict (C3 or 3), or an entry in it (K042).")],
    resolution: Annotated[str, typer.Argument(metavar="replace|reject|keep-both", help="What stands.")],
    json: JsonFlag = False,
) -> None:
    """`replace` keeps the newer entry, `reject` keeps the older, and `keep-both` makes both claims."""
    conflict = resolve(here(), conflict_id, resolution)
    if json:
        print_json(conflict)
    else:
        say(f"Settled {conflict.label}: {outcome_of(conflict)}")
