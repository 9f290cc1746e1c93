"""Having a model, or the user's own agent, make nodes from the repository's Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.errors import NotFound, Refused
from hardwon.llm.ledger import Estimate
from hardwon.model import Progress
from hardwon.pipelines import bootstrap as pipeline
from hardwon.pipelines import bootstrap_documents, prompts
from hardwon.pipelines.bootstrap import Bootstrapped, Chunk
from hardwon.pipelines.bootstrap_documents import Documents
from hardwon.pipelines.model_call import ModelRequest
from hardwon.project.models.driver import Pipeline
from hardwon.project.workspace import Workspace


@dataclass(frozen=True)
class Reading:
    """`files` are new or changed."""

    files: tuple[str, ...]
    unchanged: tuple[str, ...]
    unreadable: tuple[str, ...]
    estimate: Estimate


class Bootstrap(Pipeline[Chunk, Reading, Bootstrapped]):
    """Reads the new and changed documents under `start`, a chunk to a prompt."""

    name = pipeline.PROMPT

    def __init__(self, ws: Workspace, start: Path) -> None:
        super().__init__(ws)
        self._start = start
        self._found = Documents((), (), ())

    def _waiting(self) -> list[Chunk]:
        self._found = bootstrap_documents.unread(self.site, self._start)
        return pipeline.chunks(self._found.parts)

    def _request(self, piece: Chunk) -> ModelRequest:
        return pipeline.question(prompts.load(self.site.checkout, pipeline.PROMPT), piece)

    def _plan(self, pieces: Sequence[Chunk], estimate: Estimate) -> Reading:
        return Reading(pipeline.files_in(self._found.parts), self._found.unchanged, self._found.unreadable, estimate)

    def _ticket(self, piece: Chunk) -> object:
        return [part.key for part in piece]

    def _piece_for(self, ticket: Any, waiting: Sequence[Chunk]) -> Chunk:
        if not waiting:
            raise NotFound("No document is waiting for an answer.", "Everything under --from has been read.")
        if not ticket:
            return waiting[0]
        chunk = tuple(part for part in self._found.parts if part.key in ticket)
        if {part.key for part in chunk} != set(ticket):
            raise Refused(
                "The documents are not those that the prompt was printed for.",
                "Give the same --from. If a file has changed since, run --print again.",
            )
        return chunk

    def _work(self, pieces: Sequence[Chunk], progress: Progress, answer: str | None) -> Bootstrapped:
        return pipeline.bootstrap(self.site, self._found, pieces, progress, answer)

    def _is_settled(self, result: Bootstrapped) -> bool:
        return not result.failures
