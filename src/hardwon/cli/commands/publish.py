from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.wiki.publish import DEFAULT_FOLDER, publish
from hardwon.text.plain import counted


def command(
    folder: Annotated[Path | None, typer.Argument(help=f"Where the copy is kept; by default {DEFAULT_FOLDER}.")] = None,
    json: JsonFlag = False,
) -> None:
    """Run it again when the wiki changes. It never replaces a file that somebody else wrote or edited."""
    done = publish(here(), folder)
    if json:
        print_json(done)
    elif done.changed or done.removed:
        removed = f", and removed {len(done.removed)}" if done.removed else ""
        say(f"Wrote {counted(len(done.changed), 'file')} in {done.folder}{removed}.")
        say(f"Commit it with .ai/knowledge-base; the index is {done.folder}/README.md.")
    else:
        say(f"{done.folder} is up to date.")
