"""Seeing, overriding and scoring the prompts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.errors import BadInput
from hardwon.llm.calls import NoCall
from hardwon.llm.ledger import Estimate
from hardwon.model import Progress
from hardwon.pipelines import calibration, drain_queue, model_call, prompts
from hardwon.pipelines.calibration import Case, Score
from hardwon.pipelines.model_call import ModelRequest, WorkFailed
from hardwon.pipelines.schemas import ProposalOutputSchema
from hardwon.project.models.driver import Pipeline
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


class Calibrate(Pipeline[Case, Estimate, list[Score]]):
    """Scores the proposal prompt on each folder's session. Nothing becomes knowledge."""

    name = "calibrate"
    # The command names the folder.
    answers_name_their_work = True

    def __init__(self, ws: Workspace, folders: Sequence[Path], *, by_hand: bool = False) -> None:
        super().__init__(ws)
        if by_hand and len(folders) != 1:
            raise BadInput("--print and --apply take one folder at a time.")
        self._cases = [calibration.read_case(folder) for folder in folders]

    def _waiting(self) -> list[Case]:
        return self._cases

    def _request(self, piece: Case) -> ModelRequest:
        prompt = prompts.load(self.site.checkout, drain_queue.PROMPT)
        return ModelRequest(prompt, f"calibrate-{piece.name}", piece.transcript)

    def _plan(self, pieces: Sequence[Case], estimate: Estimate) -> Estimate:
        return estimate

    def _ticket(self, piece: Case) -> object:
        return None

    def _piece_for(self, ticket: Any) -> Case:
        return self._cases[0]

    def _fits(self, ticket: Any, answer: str) -> bool:
        return True

    def _work(self, pieces: Sequence[Case], progress: Progress, answer: str | None) -> list[Score]:
        scores: list[Score] = []
        for case in pieces:
            progress("Calibrating", len(scores), len(pieces))
            try:
                result = model_call.ask(self.site, self._request(case), ProposalOutputSchema, answer)
                scores.append(calibration.score(case, result.candidates))
            except (WorkFailed, NoCall) as error:
                scores.append(Score(case.name, error=str(error)))
                if isinstance(error, NoCall) or error.stops:
                    return scores + [Score(rest.name, error="not tried") for rest in pieces[len(scores) :]]
        return scores

    def _is_settled(self, result: list[Score]) -> bool:
        """Never: one answer may be scored again, against a changed expected.md."""
        return False
