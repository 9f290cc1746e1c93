from typing import Annotated

import typer

from hardwon.cli.compile_text import YesFlag, accepted, print_diff, print_named, print_side_effects, report
from hardwon.cli.entry_text import print_grounds
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, at_terminal, print_json, progress_bars, say
from hardwon.errors import BadInput
from hardwon.project.entries.grounds import grounds_of
from hardwon.project.wiki.compile import Preview, compile_, diff, preview
from hardwon.project.wiki.undo_compile import undo_compile
from hardwon.project.workspace import Workspace
from hardwon.text.plain import counted


def _print_preview(ws: Workspace, coming: Preview) -> None:
    print_side_effects(coming)
    if not (coming.entries or coming.entries_retired or coming.nodes_lost or coming.nodes_retired):
        say("Nothing to compile.")
        return
    for about in grounds_of(ws, coming.entries):
        print_grounds(about)
        say()
    print_diff(diff(coming))
    say("\nNothing was changed. Run `hardwon compile` to publish this.")


def _undo(ws: Workspace, as_json: bool) -> None:
    undone = undo_compile(ws)
    if as_json:
        print_json(undone)
        return
    say(f"Undid the last compilation, which leaves {counted(len(undone), 'entry', 'entries')} unpublished.")
    print_named(undone)


def command(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be published; change nothing.")] = False,
    yes: YesFlag = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take the last compile or rebuild back.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """At a terminal, you first accept, edit or strike each text that was captured automatically."""
    ws = here()
    if undo and dry_run:
        raise BadInput("--undo has no dry run.", "`hardwon history` shows what the last compilation changed.")
    if undo:
        _undo(ws, as_json)
        return
    if dry_run:
        if as_json:
            print_json(preview(ws))
        else:
            _print_preview(ws, preview(ws))
        return
    shown = accepted(ws) if at_terminal() and not (yes or as_json) else None
    with progress_bars() as progress:
        done = compile_(ws, shown=shown, progress=progress)
    report(done, as_json)
