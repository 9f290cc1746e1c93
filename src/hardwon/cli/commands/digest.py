from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.sessions.digest import DEFAULT_TOKENS, digest


def command(
    tokens: Annotated[int, typer.Option(help="The most to print, at four characters a token.")] = DEFAULT_TOKENS,
    since: Annotated[
        str | None, typer.Option(help="Only what was said in this period (24h, 7d, 2w) or since this date.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """It needs no model. `hardwon detail ID` opens the whole exchange that a passage is from."""
    found = digest(here(), tokens, since)
    if json:
        print_json(found)
    elif found.text:
        say(found.text)
    else:
        period = " in that period" if since else ""
        say(f"There is nothing to digest{period}. `hardwon sync` reads the project's sessions and commits.")
