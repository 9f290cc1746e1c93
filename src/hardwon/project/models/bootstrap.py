"""Having a model, or the user's own agent, make nodes from the repository's Markdown."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import NotFound, Refused
from hardwon.llm import backends
from hardwon.llm.ledger import Estimate
from hardwon.model import Progress, no_progress
from hardwon.pipelines import bootstrap as pipeline
from hardwon.pipelines import bootstrap_documents, handouts, model_call, prompts
from hardwon.pipelines.bootstrap import Bootstrapped
from hardwon.pipelines.bootstrap_documents import Documents
from hardwon.pipelines.handouts import Handout
from hardwon.pipelines.site import Site, pipeline_lock
from hardwon.project.models.pipelines import site_of
from hardwon.project.workspace import Workspace


@dataclass(frozen=True)
class Reading:
    """`files` are new or changed."""

    files: tuple[str, ...]
    unchanged: tuple[str, ...]
    unreadable: tuple[str, ...]
    estimate: Estimate


def _reading(site: Site, found: Documents) -> Reading:
    prompt = prompts.load(site.checkout, pipeline.PROMPT)
    estimate = model_call.estimate(site, (pipeline.question(prompt, chunk) for chunk in pipeline.chunks(found.parts)))
    return Reading(pipeline.files_in(found.parts), found.unchanged, found.unreadable, estimate)


def reading(ws: Workspace, start: Path) -> Reading:
    """What a run would send. It calls no model and writes nothing."""
    site = site_of(ws)
    return _reading(site, bootstrap_documents.unread(site, start))


def bootstrap(
    ws: Workspace,
    start: Path,
    *,
    announce: Callable[[Reading], object] = lambda reading: None,
    progress: Progress = no_progress,
) -> Bootstrapped:
    """`announce` sees the estimate before any call, and may raise to prevent them."""
    site = site_of(ws)
    backends.check(ws.settings, ws.env)
    with pipeline_lock(site):
        found = bootstrap_documents.unread(site, start)
        announce(_reading(site, found))
        return pipeline.bootstrap(site, found, pipeline.chunks(found.parts), progress)


def next_prompt(ws: Workspace, start: Path) -> Handout:
    site = site_of(ws)
    with pipeline_lock(site):
        if not (work := pipeline.chunks(bootstrap_documents.unread(site, start).parts)):
            return Handout(None, 0)
        prompt = model_call.filled(site, pipeline.question(prompts.load(site.checkout, pipeline.PROMPT), work[0]))
        handouts.give(site, pipeline.PROMPT, [part.key for part in work[0]])
        return Handout(prompt, len(work))


def apply_answer(ws: Workspace, start: Path, answer: str) -> Bootstrapped:
    site = site_of(ws)
    with pipeline_lock(site):
        found = bootstrap_documents.unread(site, start)
        printed = handouts.ticket_for(site, pipeline.PROMPT, answer)
        if not found.parts:
            raise NotFound("No document is waiting for an answer.", "Everything under --from has been read.")
        chunk = (
            tuple(part for part in found.parts if part.key in printed) if printed else pipeline.chunks(found.parts)[0]
        )
        if printed and {part.key for part in chunk} != set(printed):
            raise Refused(
                "The documents are not those that the prompt was printed for.",
                "Give the same --from. If a file has changed since, run --print again.",
            )
        result = pipeline.bootstrap(site, found, [chunk], answer=answer)
        if not result.failures:
            handouts.settle(site, pipeline.PROMPT, answer)
        return result
