from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli import model_runs
from hardwon.cli.here import here
from hardwon.cli.model_runs import ApplyOption, Flags, PrintFlag, Trouble, View
from hardwon.cli.output import JsonFlag, say
from hardwon.pipelines.calibration import Score
from hardwon.project.models.calibrate import Calibrate


def _show(scores: list[Score]) -> None:
    for score in scores:
        if score.error:
            continue
        say(f"{score.name}: {len(score.found)} found, {len(score.missed)} missed, {len(score.extra)} extra", bold=True)
        for word, items, color in (
            ("found", score.found, "green"),
            ("missed", score.missed, "red"),
            ("extra", score.extra, "yellow"),
        ):
            for item in items:
                say(f"  {word:7}{item}", color=color)


def _trouble(scores: list[Score]) -> Trouble:
    failures = [f"{score.name} failed: {score.error}" for score in scores if score.error]
    return Trouble(failures, None, "The traces are in .ai/knowledge-base/_logs/proposal.")


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="With a transcript.md and an expected.md.")
    ],
    print_: PrintFlag = False,
    apply: ApplyOption = None,
    json: JsonFlag = False,
) -> None:
    """Each folder costs one model call. Nothing is added to the knowledge base."""
    flags = Flags(print_=print_, apply=apply, json=json)
    model_runs.drive(Calibrate(here(), folders, by_hand=bool(print_ or apply)), View(_show, _trouble), flags)
