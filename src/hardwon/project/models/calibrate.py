"""Seeing, overriding and scoring the prompts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import BadInput
from hardwon.llm import backends
from hardwon.llm.calls import NoCall
from hardwon.model import Progress, no_progress
from hardwon.pipelines import calibration, drain_queue, model_call, prompts
from hardwon.pipelines.calibration import Case, Score
from hardwon.pipelines.handouts import Handout
from hardwon.pipelines.model_call import ModelRequest, WorkFailed
from hardwon.pipelines.schemas import ProposalOutputSchema
from hardwon.pipelines.site import Site, pipeline_lock
from hardwon.project.models.pipelines import site_of
from hardwon.project.workspace import Workspace


@dataclass(frozen=True)
class PromptInUse:
    """`override` is the repository's file, if it has one, and `version` that of the prompt in force."""

    name: str
    version: int | None
    bundled_version: int | None
    override: str | None


def list_prompts(ws: Workspace) -> list[PromptInUse]:
    checkout = site_of(ws).checkout
    return [
        PromptInUse(
            prompt.name,
            prompt.version,
            prompts.bundled(prompt.name).version,
            prompt.override.relative_to(checkout.root).as_posix() if prompt.override else None,
        )
        for prompt in (prompts.load(checkout, name) for name in prompts.PROMPTS)
    ]


def eject(ws: Workspace, name: str) -> PromptInUse:
    path = prompts.eject(site_of(ws).checkout, name)
    return next(prompt for prompt in list_prompts(ws) if prompt.name == path.stem)


def _question(site: Site, case: Case) -> ModelRequest:
    return ModelRequest(prompts.load(site.checkout, drain_queue.PROMPT), f"calibrate-{case.name}", case.transcript)


def _only(folders: Sequence[Path]) -> Case:
    if len(folders) != 1:
        raise BadInput("--print and --apply take one folder at a time.")
    return calibration.read_case(folders[0])


def calibration_prompt(ws: Workspace, folders: Sequence[Path]) -> Handout:
    site = site_of(ws)
    return Handout(model_call.filled(site, _question(site, _only(folders))), 1)


def calibrate(
    ws: Workspace, folders: Sequence[Path], *, answer: str | None = None, progress: Progress = no_progress
) -> list[Score]:
    """One call for each folder, or the answer given for a single one. Nothing becomes knowledge."""
    site = site_of(ws)
    cases = [calibration.read_case(folder) for folder in folders] if answer is None else [_only(folders)]
    if answer is None:
        backends.check(ws.settings, ws.env)
    scores: list[Score] = []
    with pipeline_lock(site):
        for case in cases:
            progress("Calibrating", len(scores), len(cases))
            try:
                result = model_call.ask(site, _question(site, case), ProposalOutputSchema, answer)
                scores.append(calibration.score(case, result.candidates))
            except (WorkFailed, NoCall) as error:
                scores.append(Score(case.name, error=str(error)))
                if isinstance(error, NoCall) or error.stops:
                    return scores + [Score(rest.name, error="not tried") for rest in cases[len(scores) :]]
    return scores
