from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, at_terminal, print_json, say, warn
from hardwon.cli.setup_text import confirm
from hardwon.project.clones.join import Joined, join
from hardwon.text.plain import counted


def command(
    other: Annotated[str, typer.Argument(metavar="PROJECT", help="A folder of it, or its id, remote or name.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would happen.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """This project's knowledge and clones move to the other one, where its entries may get new numbers."""
    ws = here()
    if at_terminal() and not (yes or as_json or dry_run):
        say(f"This moves {_described(join(ws, other, dry_run=True))}")
        confirm("Join them?", default=False)
    done = join(ws, other, dry_run=dry_run)
    for notice in done.notices:
        warn(notice)
    if as_json:
        print_json(done)
    elif dry_run:
        say(f"This would move {_described(done)}")
    else:
        say(f"Moved {_described(done)}")


def _described(joined: Joined) -> str:
    moved = f"this project, with {counted(joined.entries, 'entry', 'entries')}, into {joined.name}."
    if joined.team_server:
        return f"{moved} Its compiled claims and its pages can then be shared through {joined.team_server}."
    return moved
