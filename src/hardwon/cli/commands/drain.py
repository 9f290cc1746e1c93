from collections import defaultdict
from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, DryRunFlag, Flags, PrintFlag, Trouble, View, YesFlag
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.errors import BadInput
from hardwon.model import Ref
from hardwon.pipelines.backlog import DEFAULT_TOKENS
from hardwon.pipelines.drain_queue import Drained
from hardwon.project.models import drain
from hardwon.project.models.drain import Backlog, Drain
from hardwon.text.plain import counted


def _warn_of(backlog: Backlog) -> None:
    for problem in backlog.unreadable:
        warn(problem)
    for failure in backlog.failed[:5]:
        warn(f"Session {failure.session_id} failed earlier: {failure.error}")
    if backlog.failed:
        warn(f"`hardwon drain --retry` tries {counted(len(backlog.failed), 'failed session')} again.")


def _what(backlog: Backlog) -> str:
    sessions = counted(len(backlog.sessions), "session")
    return f"The best passages of {sessions}, within --tokens {backlog.budget}" if backlog.budget else sessions


def _announce(backlog: Backlog, yes: bool) -> None:
    _warn_of(backlog)
    model_runs.confirm(_what(backlog), backlog.estimate, yes)


def _show_backlog(backlog: Backlog) -> None:
    _warn_of(backlog)
    say(f"{_what(backlog)}: {model_runs.cost(backlog.estimate)}" if backlog.estimate.calls else "Nothing is waiting.")


def _show(result: Drained) -> None:
    if result == Drained():
        say("Nothing is waiting.")
        return
    for found in result.candidates:
        say(f"{Ref('entry', found.entry_id)}  {found.title}")
    summary = [f"{counted(len(result.candidates), 'candidate')}."]
    if result.done:
        summary.append(f"Finished {counted(len(result.done), 'session')}.")
    if result.remaining:
        summary.append(f"{counted(result.remaining, 'prompt')} still waiting.")
    say(" ".join(summary))
    if result.skimmed:
        say(f"Their best passages were read. To read the next best: `hardwon drain --reopen {drain.SKIMMED}`.")
    if result.candidates and not result.remaining:
        say("`hardwon curate` turns candidates into nodes.")


def _trouble(result: Drained) -> Trouble:
    by_error = defaultdict(list)
    for failure in result.failed:
        by_error[failure.error].append(failure.session_id)
    failures = []
    for error, names in by_error.items():
        who = f"Session {names[0]}" if len(names) == 1 else counted(len(names), "session")
        failures.append(f"{who} failed: {error}")
    return Trouble(failures, result.stopped, "`hardwon drain --retry` tries again.")


def _reopen(session: str, flags: Flags) -> None:
    if flags.dry_run or flags.print_ or flags.apply:
        raise BadInput("--reopen does not go with --print, --apply or --dry-run.", "Run it first, by itself.")
    reopened = drain.reopen(here(), session)
    if flags.json:
        print_json({"reopened": reopened})
    elif not reopened:
        say("No session has been only skimmed.")
    elif session == drain.SKIMMED:
        say(f"Reopened {counted(len(reopened), 'session')}. `hardwon drain` goes on with what has not been read.")
    else:
        say(f"Reopened {counted(len(reopened), 'session')}. `hardwon drain --session {session}` reads from the start.")


def command(
    tokens: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"The most input tokens to spend. A backlog gets {DEFAULT_TOKENS:,} unless told."
        ),
    ] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Read every session in full, even in a backlog.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Also send the sessions that failed.")] = False,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only sessions whose id begins with this.")] = None,
    reopen: Annotated[
        str | None,
        typer.Option(metavar="ID", help=f"Make a finished session pending again; {drain.SKIMMED} means a backlog's."),
    ] = None,
    dry_run: DryRunFlag = False,
    print_: PrintFlag = False,
    apply: ApplyOption = None,
    yes: YesFlag = False,
    json: JsonFlag = False,
) -> None:
    """A few sessions are read whole. A backlog is read through the digest, best first and several sessions to a prompt.

    Candidates become evidence at once.
    """
    flags = Flags(dry_run, print_, apply, yes, json)
    if reopen is not None:
        _reopen(reopen, flags)
        return
    pipeline = Drain(here(), retry=retry, session=session, tokens=tokens, whole=whole)
    model_runs.drive(pipeline, View(_show, _trouble, _show_backlog, _announce), flags)
