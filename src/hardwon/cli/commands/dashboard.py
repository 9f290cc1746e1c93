import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import say
from hardwon.errors import Unavailable
from hardwon.project.team import accounts
from hardwon.web.address import LOOPBACK
from hardwon.web.app import create_app
from hardwon.web.listen import DEFAULT_PORT, listen, server_for, url_of


def command(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"By default {DEFAULT_PORT}, or any free port if it is taken.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the link, as well as printing it.")] = True,
) -> None:
    """It serves only this machine, and works in this checkout, until Ctrl-C. The link signs in once."""
    ws, server = here(), accounts.open_server(directory=Path.cwd())
    app = create_app(server)
    try:
        listener = listen(LOOPBACK, DEFAULT_PORT if port is None else port)
    except Unavailable:
        if port is not None:
            raise
        listener = listen(LOOPBACK, 0)
    with listener:
        secret = accounts.one_time_link(server, ws.db.author.name)
        link = f"{url_of(listener)}/sign-in?link={secret}&next=/projects/{ws.db.project_id}"
        say(f"The dashboard is at {link}")
        say("Press Ctrl-C to stop it.", dim=True)
        sys.stdout.flush()
        if browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        server_for(app).run([listener])
