from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, DryRunFlag, Flags, PrintFlag, Trouble, View, YesFlag
from hardwon.cli.output import JsonFlag, say
from hardwon.errors import BadInput
from hardwon.pipelines.curator.curator import BATCH_FAILED, Curated
from hardwon.project.models.curate import Curate, Queue
from hardwon.text.plain import counted

_NOTHING = "No candidates are waiting. `hardwon drain` proposes them."


def _show_queue(queue: Queue) -> None:
    say(
        f"{counted(queue.candidates, 'candidate')}: {model_runs.cost(queue.estimate)}" if queue.candidates else _NOTHING
    )


def _show(result: Curated) -> None:
    if not (result.nodes_written or result.conflicts or result.dropped or result.failures or result.remaining):
        say(_NOTHING)
        return
    for node in result.nodes_written:
        say(f"{'added' if node.action == 'add' else 'modified':9} {node.node_id}", color="green")
    for conflict in result.conflicts:
        say(
            f"conflict  {conflict.id} with {conflict.target_node_id or 'a claim'}: {conflict.rationale}", color="yellow"
        )
    for dropped in result.dropped:
        say(f"dropped   {dropped.title}: {dropped.rationale}", dim=True)
    for failure in result.failures:
        if failure.reason != BATCH_FAILED:
            say(f"failed    {failure.candidate_origin} ({failure.reason}): {failure.detail}", color="red")
    say(
        f"{counted(len(result.nodes_written), 'node')} written, {counted(len(result.conflicts), 'conflict')}, "
        f"{len(result.dropped)} dropped, {len(result.failures)} failed."
        + (f" {counted(result.remaining, 'candidate')} still waiting." if result.remaining else "")
    )
    if result.nodes_written:
        say("Review the files in .ai/knowledge-base/nodes and commit them.")
    if result.conflicts:
        say("`hardwon conflicts` shows both sides of each conflict.")


def _announce(queue: Queue, yes: bool) -> None:
    model_runs.confirm(counted(queue.candidates, "candidate"), queue.estimate, yes)


def _trouble(result: Curated) -> Trouble:
    causes = dict.fromkeys(failed.detail for failed in result.failures if failed.reason == BATCH_FAILED)
    failures = [f"A batch failed: {cause}" for cause in causes]
    return Trouble(failures, result.stopped, "Its candidates wait for the next `hardwon curate`.")


def command(
    keep_new: Annotated[
        bool, typer.Option("--keep-new", help="With no model, add as written the candidates that no node resembles.")
    ] = False,
    dry_run: DryRunFlag = False,
    print_: PrintFlag = False,
    apply: ApplyOption = None,
    yes: YesFlag = False,
    json: JsonFlag = False,
) -> None:
    """Each candidate from `drain` adds a node, modifies one, opens a conflict or is dropped."""
    flags = Flags(dry_run, print_, apply, yes, json)
    view = View(_show, _trouble, _show_queue, _announce)
    if not keep_new:
        model_runs.drive(Curate(here()), view, flags)
    elif dry_run or print_ or apply:
        raise BadInput("--keep-new does not go with --print, --apply or --dry-run.", "Run it first, by itself.")
    else:
        model_runs.report(Curate(here()).keep_new(), view, flags)
