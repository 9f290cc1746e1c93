from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import at_terminal, say, warn
from hardwon.errors import BadInput
from hardwon.project.team import login


def command(
    url: Annotated[str, typer.Argument(help="The server's address.")],
    token: Annotated[
        str | None, typer.Option(envvar="HARDWON_TOKEN", help="From `hardwon token create`. Asked for if left out.")
    ] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Compare everything again, as after the server was restored.")
    ] = False,
) -> None:
    """Compiled claims, their feedback and hand-written pages are exchanged. Excerpts, evidence and quotes stay here."""
    if token is None and not at_terminal():
        raise BadInput("Logging in needs a token.", "Pass --token, or set HARDWON_TOKEN.", field="token")
    ws = here()
    for warning in login.login(ws, url, token or typer.prompt("Token", hide_input=True), afresh=afresh):
        warn(warning)
    say("Logged in. From now on `hardwon sync` and the worker keep this project level with the server.")
    if exchanged := login.exchange(ws):
        say(exchanged.summary)
