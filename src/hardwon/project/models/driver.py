"""The four ways to use a model pipeline: estimate its cost, run it, print its next prompt, or apply an answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from hardwon.errors import NotFound, Refused
from hardwon.llm import backends
from hardwon.llm.ledger import Estimate
from hardwon.model import Progress, no_progress
from hardwon.pipelines import handouts, model_call
from hardwon.pipelines.handouts import Handout, OpenPrompt
from hardwon.pipelines.model_call import ModelRequest
from hardwon.pipelines.site import pipeline_lock
from hardwon.project.models.pipelines import site_of
from hardwon.project.workspace import Workspace

Piece = TypeVar("Piece")
Plan = TypeVar("Plan")
Result = TypeVar("Result")


class Pipeline(ABC, Generic[Piece, Plan, Result]):
    """One command's use of a pipeline. A subclass says what its work is, and this class drives it.

    A `Piece` is the work of one prompt. A `Plan` tells a person what a run would do, and a `Result` what it did.
    """

    name: str
    # Whether an answer says by itself what it is for, so that it need not carry its prompt's id.
    answers_name_their_work = False

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.site = site_of(ws)

    def estimate(self) -> Plan:
        """What a run would send. It calls no model."""
        return self._estimated(self._would_wait())

    def run(self, announce: Callable[[Plan], object] | None = None, progress: Progress = no_progress) -> Result:
        """Put all waiting work to the back end. `announce` sees the plan before any call, and may raise to stop it."""
        backends.check(self.ws.settings, self.ws.env)
        with pipeline_lock(self.site):
            pieces = self._waiting()
            if announce:
                announce(self._estimated(pieces))
            return self._work(pieces, progress, answer=None)

    def next_prompt(self) -> Handout:
        """The first waiting prompt, for a model outside hardwon to answer."""
        with pipeline_lock(self.site):
            pieces = self._waiting()
            if not pieces:
                return Handout(None, 0)
            prompt = model_call.filled(self.site, self._request(pieces[0]))
            given = handouts.give(self.site, self.name, self._ticket(pieces[0]))
        if not self.answers_name_their_work:
            prompt = handouts.with_id(prompt, given)
        return Handout(prompt, len(pieces), given.id)

    def apply(self, answer: str) -> Result:
        """Take the answer to a printed prompt. One that is not accepted can be mended and applied again."""
        with pipeline_lock(self.site):
            prompt = self._answered_by(answer, self._waiting())
            result = self._work([self._piece_for(prompt.ticket)], no_progress, answer)
            if self._is_settled(result):
                handouts.settle(self.site, self.name, prompt, answer)
            return result

    def _answered_by(self, answer: str, waiting: Sequence[Piece]) -> OpenPrompt:
        """If nothing was printed, the answer is for whatever is next."""
        possible = handouts.answered_by(self.site, self.name, answer, lambda ticket: self._fits(ticket, answer))
        if len(possible) > 1 and not self.answers_name_their_work:
            raise Refused(
                f"{len(possible)} printed prompts wait for an answer, and this one does not say which it is for.",
                'Add the "prompt_id" from the last line of its prompt to the JSON object. Nothing was applied.',
            )
        if possible:
            return possible[-1]
        if not waiting:
            raise NotFound("Nothing is waiting for an answer.", "Run the command with --print first.")
        return handouts.give(self.site, self.name, self._ticket(waiting[0]))

    def _estimated(self, pieces: Sequence[Piece]) -> Plan:
        return self._plan(pieces, model_call.estimate(self.site, map(self._request, pieces)))

    def _would_wait(self) -> list[Piece]:
        """As `_waiting`, for an estimate. The lock is not held."""
        return self._waiting()

    @abstractmethod
    def _waiting(self) -> list[Piece]:
        """The work to do, in order. It is called before any of the methods below."""

    @abstractmethod
    def _request(self, piece: Piece) -> ModelRequest:
        """What the model is asked about the piece."""

    @abstractmethod
    def _plan(self, pieces: Sequence[Piece], estimate: Estimate) -> Plan:
        """The estimate, with what else a person should know before a run."""

    @abstractmethod
    def _ticket(self, piece: Piece) -> object:
        """A JSON value from which `_piece_for` finds the piece again."""

    @abstractmethod
    def _piece_for(self, ticket: Any) -> Piece:
        """The piece that a prompt was printed for. It raises if that piece can no longer be answered."""

    @abstractmethod
    def _fits(self, ticket: Any, answer: str) -> bool:
        """Whether an answer that names no prompt could be for this one."""

    @abstractmethod
    def _work(self, pieces: Sequence[Piece], progress: Progress, answer: str | None) -> Result:
        """Get each piece's answer from the back end, or take the one given, and act on it."""

    @abstractmethod
    def _is_settled(self, result: Result) -> bool:
        """Whether the prompt that was answered by hand needs no other answer."""
