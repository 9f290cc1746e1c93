from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.lifecycle import give_feedback


def command(
    item_id: Annotated[str, typer.Argument(metavar="ID", help="K042, K042.3 or X017.")],
    kind: Annotated[str, typer.Argument(metavar="TYPE", help="useful, irrelevant, needs_update, outdated or wrong.")],
    text: Annotated[str, typer.Argument(help="What helped, or what is wrong.")] = "",
    json: JsonFlag = False,
) -> None:
    result = give_feedback(here(item_id), item_id, kind, text)
    if json:
        print_json(result)
    else:
        say(result.summary)
