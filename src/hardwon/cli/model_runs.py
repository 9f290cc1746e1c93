"""What the commands that call a model share: their flags, and how they drive a pipeline and print its outcome."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic

import typer

from hardwon.cli.output import at_terminal, print_json, printable, progress_bars, warn
from hardwon.errors import BadInput, TooLarge
from hardwon.files import decode, read_text
from hardwon.llm.ledger import Estimate
from hardwon.model import MAX_REQUEST_BYTES, Progress, no_progress
from hardwon.pipelines.handouts import Handout
from hardwon.project.models.driver import Pipeline, Plan, Result
from hardwon.text.plain import counted

PrintFlag = Annotated[bool, typer.Option("--print", help="Print the next filled prompt, and call no model.")]
ApplyOption = Annotated[
    Path | None, typer.Option("--apply", metavar="FILE", help="Take the answer to that prompt from FILE; - is stdin.")
]
DryRunFlag = Annotated[bool, typer.Option("--dry-run", help="Show what would be sent and its cost; call no model.")]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before a long run.")]

_MOST_CALLS_UNASKED = 5


@dataclass(frozen=True)
class Flags:
    """How the person wants the pipeline used. With none of the first three, it runs."""

    dry_run: bool = False
    print_: bool = False
    apply: Path | None = None
    yes: bool = False
    json: bool = False

    def __post_init__(self) -> None:
        if sum(map(bool, (self.dry_run, self.print_, self.apply))) > 1:
            raise BadInput("--print, --apply and --dry-run do not go together.", "Give one of them.")


@dataclass(frozen=True)
class Trouble:
    """The work that failed, why the run ended early if it did, and what to do about the failures."""

    failures: Sequence[str]
    stopped: str | None
    next_step: str


@dataclass(frozen=True)
class View(Generic[Plan, Result]):
    """How one command words things. `announce` comes before a run, and is told whether --yes was given."""

    show_result: Callable[[Result], None]
    trouble: Callable[[Result], Trouble]
    show_plan: Callable[[Plan], None] = print_json
    announce: Callable[[Plan, bool], None] = lambda plan, yes: None


def drive(pipeline: Pipeline[Any, Plan, Result], view: View[Plan, Result], flags: Flags) -> None:
    """Use the pipeline in the way that the flags ask for, and print the outcome."""
    if flags.print_:
        _show_handout(pipeline.next_prompt(), flags.json)
        return
    if flags.dry_run:
        if flags.json:
            print_json(pipeline.estimate())
        else:
            view.show_plan(pipeline.estimate())
        return
    if flags.apply:
        result = pipeline.apply(_answer_in(flags.apply))
    else:
        with _late_progress() as progress:
            result = pipeline.run(lambda plan: view.announce(plan, flags.yes), progress)
    report(result, view, flags)


def report(result: Result, view: View[Plan, Result], flags: Flags) -> None:
    if flags.json:
        print_json(result)
    else:
        view.show_result(result)
    _exit_on(view.trouble(result), by_hand=bool(flags.apply))


def _answer_in(path: Path) -> str:
    if str(path) != "-":
        return read_text(path, MAX_REQUEST_BYTES)
    data = sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1)
    if len(data) > MAX_REQUEST_BYTES:
        raise TooLarge(f"The answer is larger than {MAX_REQUEST_BYTES // 1024} KB.")
    return decode(data, "standard input")


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _show_handout(handout: Handout, json: bool) -> None:
    """Only the prompt goes to stdout, so that it can be piped to a model."""
    if json:
        print_json(handout)
    elif handout.prompt is None:
        note("Nothing is waiting.")
    else:
        print(printable(handout.prompt).rstrip("\n"), flush=True)
        behind = f" {handout.waiting - 1:,} more will follow." if handout.waiting > 1 else ""
        note(f"Save the answer to a file, and run this command again with --apply FILE in place of --print.{behind}")


def cost(estimate: Estimate) -> str:
    return (
        f"{counted(estimate.calls, 'model call')}, about {round(estimate.input_tokens, -2):,} input tokens. "
        f"The daily cap allows {estimate.calls_left_today:,} more today."
    )


def confirm(what: str, estimate: Estimate, yes: bool) -> None:
    if estimate.calls:
        note(f"{what}: {cost(estimate)}")
    if estimate.calls > _MOST_CALLS_UNASKED and not yes and at_terminal():
        typer.confirm("Go on?", abort=True, err=True)


@contextmanager
def _late_progress() -> Iterator[Progress]:
    """Bars that appear with the first step, so that they do not draw over the question before it."""
    with ExitStack() as stack:
        report: Progress = no_progress

        def progress(step: str, done: int, total: int | None) -> None:
            nonlocal report
            if report is no_progress:
                report = stack.enter_context(progress_bars())
            report(step, done, total)

        yield progress


def _exit_on(trouble: Trouble, by_hand: bool) -> None:
    """Exit with 1 if any work failed or was left."""
    for line in trouble.failures:
        warn(line)
    if trouble.stopped:
        said_already = any(trouble.stopped in line for line in trouble.failures)
        warn("Stopped, since the next call would fail too." if said_already else trouble.stopped)
    if trouble.failures:
        warn("Mend the answer and apply it again." if by_hand else trouble.next_step)
    if trouble.failures or trouble.stopped:
        raise typer.Exit(1)
