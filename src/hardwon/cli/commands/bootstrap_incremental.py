from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, DryRunFlag, PrintFlag, YesFlag
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.pipelines.bootstrap import Bootstrapped
from hardwon.project.models import bootstrap
from hardwon.project.models.bootstrap import Reading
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


def command(
    start: Annotated[Path, typer.Option("--from", metavar="PATH", help="A Markdown file, or a folder to search.")],
    dry_run: DryRunFlag = False,
    print_: PrintFlag = False,
    apply: ApplyOption = None,
    yes: YesFlag = False,
    json: JsonFlag = False,
) -> None:
    """Only new and changed files are sent. No existing node is overwritten."""

    def announce(reading: Reading) -> None:
        model_runs.confirm(counted(len(reading.files), "file"), reading.estimate, yes)

    model_runs.one_way(dry_run, print_, apply)
    ws = here()
    if print_:
        model_runs.show_handout(bootstrap.next_prompt(ws, start), json)
        return
    if dry_run:
        (print_json if json else _show_reading)(bootstrap.reading(ws, start))
        return
    if apply:
        result = bootstrap.apply_answer(ws, start, model_runs.answer_in(apply))
    else:
        with model_runs.late_progress() as progress:
            result = bootstrap.bootstrap(ws, start, announce=announce, progress=progress)
    (print_json if json else _show)(result)
    model_runs.finish(
        (f"{', '.join(failure.files)} failed: {failure.error}" for failure in result.failures),
        result.stopped,
        "Mend the answer and apply it again." if apply else "The next run sends these files again.",
    )
