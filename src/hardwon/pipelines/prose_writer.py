"""A model as a writer: of the context document, of concept articles and of sessions' summaries."""

from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.errors import HardwonError, Unavailable
from hardwon.llm import ledger
from hardwon.logbook import log_failure
from hardwon.model import Entry
from hardwon.pipelines import prompts
from hardwon.pipelines.chunks import without_middle
from hardwon.pipelines.model_call import ModelRequest, WorkFailed, ask, new_run_id
from hardwon.pipelines.schemas import ProseOutputSchema
from hardwon.pipelines.site import Busy, Site, pipeline_lock

_CLAIM_CHARACTERS = 2_000
_NARRATED_CHARACTERS = 18_000


def _write(site: Site, prompt: str, material: str | Mapping[str, Any], patience: float) -> str:
    request = ModelRequest(prompts.load(site.checkout, prompt), new_run_id(site.db.clock()), material)
    with pipeline_lock(site, patience):
        return ask(site, request, ProseOutputSchema).text


def _shown(claim: Entry) -> dict[str, Any]:
    text = "\n".join([claim.content, *(f"- {fact.text}" for fact in claim.facts)])
    scope = {"paths": list(claim.paths)} if claim.paths else {}
    fixed = {"fixed": True} if claim.fixed else {}
    return {"id": claim.label, "title": claim.title, "text": without_middle(text, _CLAIM_CHARACTERS)} | scope | fixed


class ModelWriter:
    """The `Writer` of one compile. After a failure it makes no more calls, and the rules write the rest."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._failure: HardwonError | None = None

    def _write(self, prompt: str, material: Mapping[str, Any]) -> str:
        if self._failure:
            raise self._failure
        try:
            return _write(self._site, prompt, material, patience=30)
        except WorkFailed as failure:
            self._failure = Unavailable(f"The model failed: {failure.message.rstrip('.')}.")
        except HardwonError as failure:
            self._failure = failure
        raise self._failure

    def context(self, current: str, groups: Mapping[str, Sequence[Entry]], max_words: int) -> str:
        shown = {heading: [_shown(claim) for claim in claims] for heading, claims in groups.items()}
        return self._write("compile-context", {"max_words": max_words, "current": current, "groups": shown})

    def article(self, title: str, claims: Sequence[Entry]) -> str:
        return self._write("concept-article", {"topic": title, "claims": [_shown(claim) for claim in claims]})


def narrate(site: Site, transcript: str) -> str | None:
    """A model's summary of a session. None if no model can be asked or it fails, since nobody waits to hear why."""
    with site.db.read() as tx:
        if ledger.resting(tx) or not ledger.calls_left(tx, site.settings.llm_daily_calls):
            return None
    try:
        return _write(site, "narrative", without_middle(site.db.redactor(transcript), _NARRATED_CHARACTERS), patience=0)
    except Busy:
        return None
    except HardwonError as error:
        log_failure(site.home, "summarising a session", error, site.db.redactor)
        return None
