from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.project.team.pull import pull


def command(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say which files would change.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """What teammates share is served without this. Use it to edit their texts as files, or to commit them.

    A file with words of your own that the team has never had is left as it is.
    """
    pulled = pull(here(), dry_run=dry_run)
    if pulled.warning:
        warn(f"{pulled.warning} Going on with what was received earlier.")
    if as_json:
        print_json(pulled)
        return
    for file in pulled.files:
        say(f"{file.action:8}{file.path}")
        if file.reason:
            say(f"{'':8}{file.reason}", dim=True)
    if not pulled.files:
        say("The files already say what the team has.")
    elif dry_run:
        say("That is what would happen. No file was changed.")
    elif any(file.action != "kept" for file in pulled.files):
        say("Commit .ai/knowledge-base to put these changes in git.")
