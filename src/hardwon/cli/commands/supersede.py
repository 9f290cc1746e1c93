from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.lifecycle import supersede


def command(
    old: Annotated[str, typer.Argument(help="The entry that no longer holds.")],
    new: Annotated[str, typer.Argument(help="The entry that replaces it.")],
    reason: Annotated[str, typer.Option(help="What changed.")],
    json: JsonFlag = False,
) -> None:
    """The old entry stays readable."""
    entry = supersede(here(old), old, new, reason)
    if json:
        print_json(entry)
    elif entry.superseded_by:
        successor = entry.label_of(entry.superseded_by)
        say(f"{entry.label} is superseded by {successor}: {entry.supersession_reason}")
