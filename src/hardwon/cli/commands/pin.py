from typing import Annotated

import typer

from hardwon.cli.entry_text import EntryId
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.lifecycle import pin


def command(
    entry_id: EntryId,
    undo: Annotated[bool, typer.Option("--undo", help="Let it age again.")] = False,
    json: JsonFlag = False,
) -> None:
    entry = pin(here(entry_id), entry_id, undo=undo)
    if json:
        print_json(entry)
    elif undo:
        say(f"Unpinned {entry.label}, which is now {entry.freshness_class}: {entry.title}")
    else:
        say(f"Pinned {entry.label}, which stays current: {entry.title}")
