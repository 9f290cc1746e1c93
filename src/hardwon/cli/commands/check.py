from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.check import check
from hardwon.text.plain import counted


def command(
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Report only what changes since this commit are to blame for.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Exits 1 for an unreadable node, a duplicate id, a secret or a gone anchor. A changed anchor only warns."""
    found = check(Path.cwd(), base)
    if json:
        print_json(found)
    else:
        for fault in found.faults:
            color = "red" if fault.severity == "error" else "yellow"
            say(f"{fault.file}:{fault.line}: {fault.severity}: {fault.message}", color=color)
        errors, warnings = counted(found.errors, "error"), counted(found.warnings, "warning")
        say(f"Checked {counted(found.nodes, 'node')}: {errors}, {warnings}.")
    if found.errors:
        raise typer.Exit(1)
