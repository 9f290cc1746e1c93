from typing import Annotated

import typer

from hardwon.cli.compile_text import YesFlag, accepted, print_diff, print_entry, report
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, at_terminal, print_json, progress_bars, say
from hardwon.project.wiki.compile import Preview, compile_, diff, preview


def _print_preview(coming: Preview) -> None:
    if not coming.entries and not coming.entries_retired:
        say("Nothing to compile.")
        return
    for entry in coming.entries:
        print_entry(entry)
    print_diff(diff(coming))
    say("\nNothing was changed. Run `hardwon compile` to publish this.")


def command(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be published; change nothing.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """At a terminal, you first accept or strike each text that was captured automatically."""
    ws = here()
    if dry_run:
        (print_json if as_json else _print_preview)(preview(ws))
        return
    shown = accepted(ws) if at_terminal() and not (yes or as_json) else None
    with progress_bars() as progress:
        done = compile_(ws, shown=shown, progress=progress)
    report(done, as_json)
