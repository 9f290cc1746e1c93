from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, DryRunFlag, Flags, PrintFlag, Trouble, View, YesFlag
from hardwon.cli.output import JsonFlag, say, warn
from hardwon.model import Ref
from hardwon.pipelines.drain_queue import Drained
from hardwon.project.models.drain import Backlog, Drain
from hardwon.text.plain import counted


def _warn_of(backlog: Backlog) -> None:
    for problem in backlog.unreadable:
        warn(problem)
    for failure in backlog.failed[:5]:
        warn(f"Session {failure.session_id} failed earlier: {failure.error}")
    if backlog.failed:
        warn(f"`hardwon drain --retry` tries {counted(len(backlog.failed), 'failed session')} again.")


def _announce(backlog: Backlog, yes: bool) -> None:
    _warn_of(backlog)
    model_runs.confirm(counted(len(backlog.sessions), "session"), backlog.estimate, yes)


def _show_backlog(backlog: Backlog) -> None:
    _warn_of(backlog)
    if backlog.sessions:
        say(f"{counted(len(backlog.sessions), 'session')}: {model_runs.cost(backlog.estimate)}")
    else:
        say("Nothing is waiting.")


def _show(result: Drained) -> None:
    if result == Drained():
        say("Nothing is waiting.")
        return
    for found in result.candidates:
        say(f"{Ref('entry', found.entry_id)}  {found.title}")
    left = f" {counted(result.remaining, 'slice')} still waiting." if result.remaining else ""
    say(f"Finished {counted(len(result.done), 'session')}; {counted(len(result.candidates), 'candidate')}.{left}")
    if result.candidates:
        say("`hardwon curate` turns candidates into nodes.")


def _trouble(result: Drained) -> Trouble:
    failures = [f"Session {failure.session_id} failed: {failure.error}" for failure in result.failed]
    return Trouble(failures, result.stopped, "`hardwon drain --retry` tries again.")


def command(
    retry: Annotated[bool, typer.Option("--retry", help="Also send the sessions that failed.")] = False,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only sessions whose id begins with this.")] = None,
    dry_run: DryRunFlag = False,
    print_: PrintFlag = False,
    apply: ApplyOption = None,
    yes: YesFlag = False,
    json: JsonFlag = False,
) -> None:
    """Sessions go newest first, a slice to a call, and only their unread part. Candidates become evidence at once."""
    flags = Flags(dry_run, print_, apply, yes, json)
    model_runs.drive(
        Drain(here(), retry=retry, session=session), View(_show, _trouble, _show_backlog, _announce), flags
    )
