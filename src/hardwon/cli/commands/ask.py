from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.sessions import ask


def command(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In plain language.")],
    as_json: JsonFlag = False,
) -> None:
    """It draws on the context, pages, entries and this machine's sessions, and needs no language model."""
    answer = ask.ask(here(), " ".join(question))
    if as_json:
        print_json(answer)
    else:
        say(ask.as_text(answer))
