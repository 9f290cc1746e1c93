from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.detail import as_fields, as_text, detail


def command(
    item_id: Annotated[str, typer.Argument(metavar="ID", help="K042, K042.3, X017, a node id or a page's slug.")],
    section: Annotated[str | None, typer.Option(help="Only facts, files, content, conversation or history.")] = None,
    limit: Annotated[int, typer.Option(help="The most items of a list.")] = 50,
    offset: Annotated[int, typer.Option(help="How many to skip.")] = 0,
    json: JsonFlag = False,
) -> None:
    found = detail(here(item_id), item_id, section=section, limit=limit, offset=offset)
    if json:
        print_json(as_fields(found))
    else:
        say(as_text(found))
