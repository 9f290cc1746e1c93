from functools import partial
from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, DryRunFlag, PrintFlag, YesFlag
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.model import Ref
from hardwon.pipelines.drain_queue import Drained
from hardwon.project.models import drain
from hardwon.project.models.drain import Backlog
from hardwon.text.plain import counted


def _warn_of(backlog: Backlog) -> None:
    for problem in backlog.unreadable:
        warn(problem)
    for failure in backlog.failed[:5]:
        warn(f"Session {failure.session_id} failed earlier: {failure.error}")
    if backlog.failed:
        warn(f"`hardwon drain --retry` tries {counted(len(backlog.failed), 'failed session')} again.")


def _announce(yes: bool, backlog: Backlog) -> None:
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
    model_runs.one_way(dry_run, print_, apply)
    ws = here()
    if print_:
        model_runs.show_handout(drain.next_prompt(ws, retry=retry, session=session), json)
        return
    if dry_run:
        (print_json if json else _show_backlog)(drain.backlog(ws, retry=retry, session=session))
        return
    if apply:
        result = drain.apply_answer(ws, model_runs.answer_in(apply), retry=retry, session=session)
    else:
        with model_runs.late_progress() as progress:
            result = drain.drain(ws, retry=retry, session=session, announce=partial(_announce, yes), progress=progress)
    (print_json if json else _show)(result)
    model_runs.finish(
        (f"Session {failure.session_id} failed: {failure.error}" for failure in result.failed),
        result.stopped,
        "Mend the answer and apply it again." if apply else "`hardwon drain --retry` tries again.",
    )
