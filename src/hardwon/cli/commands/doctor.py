import os
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.output import JsonFlag, print_json, printable, say
from hardwon.data_folder import data_home
from hardwon.project.install import doctor, restore_backup
from hardwon.worker import client

_COLORS = {"ok": "green", "warning": "yellow", "failed": "red"}


def command(
    restore: Annotated[
        bool, typer.Option("--restore", help="After damage: go back to the backup, keeping what was written since.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """It makes a real write and search, mends a damaged store or index, and exits 1 if anything has failed."""
    if restore:
        client.stop()
        restored = restore_backup.restore(data_home())
        typer.echo(f"Restored {restored.backup}. Run `hardwon sync` to read recent sessions again.", err=json)
    checks = []
    for check in doctor.examine(Path.cwd(), os.environ, client.try_out):
        checks.append(check)
        if not json:
            state = typer.style(f"{check.state:8}", fg=_COLORS[check.state])
            typer.echo(f"{state} {check.name:17} {printable(check.message)}")
    if json:
        print_json(checks)
    elif all(check.state == "ok" for check in checks):
        say("\nAll is well.")
    if any(check.state == "failed" for check in checks):
        raise typer.Exit(1)
