"""Having a model, or the user's own agent, make nodes from the repository's Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.errors import Refused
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
    """Reads the new and changed documents in the `starts`, a chunk to a prompt. `excluded` are globs."""

    name = pipeline.PROMPT

    def __init__(self, ws: Workspace, *starts: Path, excluded: Sequence[str] = ()) -> None:
        super().__init__(ws)
        self._starts = starts
        self._excluded = excluded
        self._found = Documents((), (), ())

    def _waiting(self) -> list[Chunk]:
        self._found = bootstrap_documents.unread(self.site, self._starts, self._excluded)
        return pipeline.chunks(self._found.parts)

    def _request(self, piece: Chunk) -> ModelRequest:
        return pipeline.request(prompts.load(self.site.checkout, pipeline.PROMPT), piece)

    def _plan(self, pieces: Sequence[Chunk], estimate: Estimate) -> Reading:
        return Reading(pipeline.files_in(self._found.parts), self._found.unchanged, self._found.unreadable, estimate)

    def _ticket(self, piece: Chunk) -> object:
        return [part.key for part in piece]

    def _piece_for(self, ticket: Any) -> Chunk:
        if not self._fits(ticket, ""):
            raise Refused(
                "The documents are not those that the prompt was printed for.",
                "Give the same --from. If a file has changed since, run --print again.",
            )
        return tuple(part for part in self._found.parts if part.key in ticket)

    def _fits(self, ticket: Any, answer: str) -> bool:
        return set(ticket) <= {part.key for part in self._found.parts}

    def _work(self, pieces: Sequence[Chunk], progress: Progress, answer: str | None) -> Bootstrapped:
        return pipeline.bootstrap(self.site, self._found, pieces, progress, answer)

    def _is_settled(self, result: Bootstrapped) -> bool:
        return not result.failures
