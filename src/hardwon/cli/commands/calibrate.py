from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, PrintFlag
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.pipelines.calibration import Score
from hardwon.project.models import calibrate


def _show(scores: list[Score]) -> None:
    for score in (score for score in scores if not score.error):
        say(f"{score.name}: {len(score.found)} found, {len(score.missed)} missed, {len(score.extra)} extra", bold=True)
        for word, items, color in (
            ("found", score.found, "green"),
            ("missed", score.missed, "red"),
            ("extra", score.extra, "yellow"),
        ):
            for item in items:
                say(f"  {word:7}{item}", color=color)


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="With a transcript.md and an expected.md.")
    ],
    print_: PrintFlag = False,
    apply: ApplyOption = None,
    json: JsonFlag = False,
) -> None:
    """Each folder costs one model call. Nothing is added to the knowledge base."""
    model_runs.one_way(print_, apply)
    ws = here()
    if print_:
        model_runs.show_handout(calibrate.calibration_prompt(ws, folders), json)
        return
    answer = model_runs.answer_in(apply) if apply else None
    with model_runs.late_progress() as progress:
        scores = calibrate.calibrate(ws, folders, answer=answer, progress=progress)
    (print_json if json else _show)(scores)
    model_runs.finish(
        (f"{score.name} failed: {score.error}" for score in scores if score.error),
        None,
        "The traces are in .ai/knowledge-base/_logs/proposal.",
    )
