from typing import Annotated

from hardwon.cli.here import view
from hardwon.cli.output import JsonFlag, print_fields, say
from hardwon.cli.parameters import Argument, Option


def command(
    item_id: Annotated[str, Argument(metavar="ID", help="K042, K042.3, X017, a node id or a page's slug.")],
    section: Annotated[str | None, Option(help="Only facts, files, content, conversation or history.")] = None,
    limit: Annotated[int, Option(help="The most items of a list.")] = 50,
    offset: Annotated[int, Option(help="How many to skip.")] = 0,
    json: JsonFlag = False,
) -> None:
    shown = view("detail", item_id=item_id, section=section, limit=limit, offset=offset)
    if json:
        print_fields(shown["json"])
    else:
        say(shown["text"])
