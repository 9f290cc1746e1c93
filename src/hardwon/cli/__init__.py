"""The command line door."""

import io
import os
import sys
from typing import NoReturn

from hardwon.cli import shortcut
from hardwon.errors import HardwonError, StoreDamaged


def _run(arguments: list[str]) -> None:
    if arguments == ["mcp"]:
        # Agents do not wait long for a server, and Typer's parser would take most of its start.
        from hardwon.cli.commands import mcp

        mcp.command()
        return
    if not shortcut.run(arguments):
        from hardwon.cli.app import run

        run(arguments)


def _fail(message: str) -> NoReturn:
    from hardwon.cli.output import printable

    sys.exit(f"Error: {printable(message)}")


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    if arguments[:1] == ["project"]:
        arguments = arguments[1:]
    try:
        try:
            _run(arguments)
        finally:
            sys.stdout.flush()
    except StoreDamaged as error:
        from hardwon.data_folder import data_home
        from hardwon.project.install.recovery import handle_failure

        _fail(f"{handle_failure(data_home(), 'store', error)}\nThen run the command again.")
    except HardwonError as error:
        _fail(f"{error.message}" + (f"\n{error.hint}" if error.hint else ""))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        from hardwon.data_folder import data_home
        from hardwon.logbook import log_failure, log_path

        summary = log_failure(data_home(), "hardwon failed unexpectedly", error)
        _fail(f"{summary}\nThe details are in {log_path(data_home())}.")
