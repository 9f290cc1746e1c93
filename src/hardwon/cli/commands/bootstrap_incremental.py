from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, DryRunFlag, Flags, PrintFlag, Trouble, View, YesFlag
from hardwon.cli.output import JsonFlag, say, warn
from hardwon.pipelines.bootstrap import Bootstrapped
from hardwon.project.models.bootstrap import Bootstrap, Reading
from hardwon.text.plain import counted


def _nothing(unchanged: tuple[str, ...]) -> str:
    return (
        f"Nothing to read: {counted(len(unchanged), 'file')} unchanged." if unchanged else "Found no Markdown to read."
    )


def _show_reading(reading: Reading) -> None:
    for problem in reading.unreadable:
        warn(problem)
    for file in reading.files:
        say(file)
    summary = f"{counted(len(reading.files), 'file')} to read, {len(reading.unchanged):,} unchanged"
    say(f"{summary}: {model_runs.cost(reading.estimate)}" if reading.files else _nothing(reading.unchanged))


def _show(result: Bootstrapped) -> None:
    for problem in result.unreadable:
        warn(problem)
    if not (result.files or result.remaining):
        say(_nothing(result.unchanged))
        return
    for node in result.nodes_written:
        say(f"added    {node.node_id}", color="green")
    for skipped in result.skipped:
        say(f"skipped  {skipped.title}: {skipped.reason}", dim=True)
    left = f" {counted(result.remaining, 'chunk')} still waiting." if result.remaining else ""
    say(f"Read {counted(len(result.files), 'file')}; {counted(len(result.nodes_written), 'node')} written.{left}")
    if result.nodes_written:
        say("Review the files in .ai/knowledge-base/nodes, delete any that are wrong, and commit the rest.")


def _announce(reading: Reading, yes: bool) -> None:
    model_runs.confirm(counted(len(reading.files), "file"), reading.estimate, yes)


def _trouble(result: Bootstrapped) -> Trouble:
    failures = [f"{', '.join(failure.files)} failed: {failure.error}" for failure in result.failures]
    return Trouble(failures, result.stopped, "The next run sends these files again.")


def command(
    starts: Annotated[
        list[Path], typer.Option("--from", metavar="PATH", help="A Markdown file, or a folder to search. Repeatable.")
    ],
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Files or folders to leave out, written as in .gitignore. Repeatable."),
    ] = None,
    dry_run: DryRunFlag = False,
    print_: PrintFlag = False,
    apply: ApplyOption = None,
    yes: YesFlag = False,
    json: JsonFlag = False,
) -> None:
    """Only new and changed files are sent. No existing node is overwritten."""
    flags = Flags(dry_run, print_, apply, yes, json)
    model_runs.drive(
        Bootstrap(here(), *starts, excluded=exclude or ()), View(_show, _trouble, _show_reading, _announce), flags
    )
