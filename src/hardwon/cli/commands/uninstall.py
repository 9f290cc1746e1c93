import os
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import at_terminal, say, warn
from hardwon.cli.setup_text import confirm, listed, print_changes, print_remarks
from hardwon.errors import BadInput
from hardwon.project.install import init
from hardwon.project.install import purge as install_purge
from hardwon.worker import client


def command(
    purge: Annotated[bool, typer.Option("--purge", help="Also erase this project's private data.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")] = False,
) -> None:
    """Takes out what `init` added, in every worktree. The knowledge stays, unless you purge it."""
    if purge and not yes and at_terminal():
        confirm("Erase this project's excerpts, entries and logs from this machine, for good?", default=False)
    changes = init.remove(Path.cwd(), os.environ)
    if changes.files:
        say(f"Removed hardwon from {listed(changes.agents) or 'this clone'}", bold=True)
        print_changes(changes)
    elif not changes.problems:
        say("hardwon had added nothing to this clone's agents.")
    print_remarks(changes)
    # A worker that is catching up would write the project back. Other projects' hooks start another.
    client.stop()
    ws = here()
    if purge:
        copies = install_purge.purge(ws)
        say("This project's private data is erased.")
        for copy in copies:
            warn(f"{copy} was left as it is, and may still hold some of it.")
    else:
        say(f"What it learnt is still in {ws.home}. `hardwon uninstall --purge` erases this project's part.")
    if shared := install_purge.shared_knowledge(ws):
        say(f"The team's knowledge stays in {shared}.")
    if changes.problems:
        raise BadInput("hardwon may still be in the files left untouched.", "Mend them and run this again.")
