import sys
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.commands.token import DatabaseOption
from hardwon.cli.output import say, warn
from hardwon.project.team import accounts
from hardwon.proxies import is_loopback
from hardwon.web.address import LOOPBACK, Address
from hardwon.web.app import REQUESTS_A_MINUTE, create_app
from hardwon.web.listen import DEFAULT_PORT, listen, server_for, url_of


def command(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = DEFAULT_PORT,
    database: DatabaseOption = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address that people use, such as a TLS proxy's.")
    ] = None,
    rate_limit: Annotated[
        int, typer.Option(min=0, help="The most requests a minute from one user; 0 for no limit.")
    ] = REQUESTS_A_MINUTE,
) -> None:
    """Callers need a token from `hardwon token create`. Ctrl-C stops the server."""
    address = Address(host, public_url)
    server = accounts.open_server(database, directory=Path.cwd())
    app = create_app(server, address, rate_limit=rate_limit)
    with listen(host, port) as listener:
        say(f"Serving on {url_of(listener)}" + (f" as {public_url}" if public_url else ""))
        sys.stdout.flush()
        if not is_loopback(host) and not address.secure:
            warn("Tokens will cross the network in the clear. Put a TLS proxy in front, and name it with --public-url.")
        if not accounts.list_tokens(server):
            warn("Nobody can sign in yet. Run `hardwon token create NAME --admin` on the same database.")
        server_for(app).run([listener])
