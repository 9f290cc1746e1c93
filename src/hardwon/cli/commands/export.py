import sys
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.entry_text import counted_by_kind
from hardwon.cli.here import here
from hardwon.cli.output import PersonalFlag, say
from hardwon.project.entries.import_export import export_file, export_to
from hardwon.project.wiki.publish import export_wiki
from hardwon.text.plain import counted


def command(
    file: Annotated[Path | None, typer.Argument(help="Where to write; by default standard output.")] = None,
    wiki: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the wiki as Markdown files here.")] = None,
    personal: PersonalFlag = False,
) -> None:
    """The JSON Lines hold the whole project, with its private excerpts. The wiki holds only what the team sees."""
    ws = here(personal=personal)
    if file == Path("-") or not (file or wiki):
        export_to(ws, sys.stdout.buffer)
    elif file:
        say(f"Wrote {counted_by_kind(export_file(ws, file))} to {file}.")
    if wiki:
        written = export_wiki(ws, wiki)
        if file != Path("-"):
            say(f"Wrote {counted(len(written), 'file')} to {wiki}.")
