from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, at_terminal, print_json, say
from hardwon.cli.setup_text import confirm
from hardwon.project.clones.split import Split, split
from hardwon.text.plain import counted

_MOST_LISTED = 20


def command(
    take: Annotated[list[str] | None, typer.Option(metavar="ID", help="An entry to take along as well.")] = None,
    leave: Annotated[list[str] | None, typer.Option(metavar="ID", help="An entry to leave behind.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """It takes its sessions, its commits, its pages and the entries that were made in it. `join` undoes this."""
    ws = here()
    asks = at_terminal() and not (yes or as_json or dry_run)
    if asks:
        _print(split(ws, take or (), leave or (), dry_run=True))
        confirm("Give this clone a project of its own?", default=False)
    done = split(ws, take or (), leave or (), dry_run=dry_run)
    if as_json:
        print_json(done)
        return
    if not asks:
        _print(done)
    if dry_run:
        say("Nothing was changed. `--take ID` and `--leave ID` put an entry on the other side.")
    else:
        say("This clone now has a project of its own.", bold=True)


def _print(plan: Split) -> None:
    counts = (counted(plan.sessions, "session"), counted(plan.excerpts, "excerpt"), counted(plan.pages, "page"))
    say(f"With this clone: {', '.join(counts)}.")
    for heading, entries in (("Only with this clone", plan.moved), ("In both projects", plan.copied)):
        if entries:
            say(f"{heading}: {counted(len(entries), 'entry', 'entries')}.")
        for entry in entries[:_MOST_LISTED]:
            say(f"  {entry.label}  {entry.title}")
        if len(entries) > _MOST_LISTED:
            say(f"  And {len(entries) - _MOST_LISTED:,} more, which --json lists.", dim=True)
    with_whom = ", ".join(plan.others) or "no clone that is on this machine now"
    say(f"Left behind, with {with_whom}: {counted(plan.entries_left, 'entry', 'entries')}.")
