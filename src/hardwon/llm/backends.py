"""The one way to call a back end: checked, counted against the cap, and entered in the ledger."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from hardwon.llm import ledger
from hardwon.llm.calls import Backend, NoCall, Reply, Request
from hardwon.settings import BACKENDS, Settings
from hardwon.store.engine.database import ProjectStore
from hardwon.store.models import model_calls


def _prepared(
    settings: Settings, env: Mapping[str, str], prompt: str, schema: Mapping[str, Any]
) -> tuple[Backend, Request]:
    if settings.llm_backend is None:
        raise NoCall(
            "No language model is set up.",
            "Run `hardwon set llm.backend claude` (or anthropic, or openai). "
            "Or let your own agent answer, with --print and --apply.",
        )
    backend: Backend = import_module(f"hardwon.llm.{BACKENDS[settings.llm_backend]}").BACKEND
    if not (model := settings.llm_model or backend.default_model):
        raise NoCall(f"The {settings.llm_backend} back end needs a model.", "Run `hardwon set llm.model NAME`.")
    request = Request(prompt, schema, model, settings.llm_base_url, settings.llm_timeout, env)
    backend.check(request)
    return backend, request


def check(settings: Settings, env: Mapping[str, str]) -> None:
    """Raise `NoCall`, with what to mend, unless a call could be tried."""
    _prepared(settings, env, "", {})


def call(
    db: ProjectStore, settings: Settings, env: Mapping[str, str], pipeline: str, prompt: str, schema: Mapping[str, Any]
) -> Reply:
    backend, request = _prepared(settings, env, prompt, schema)
    with db.write() as tx:
        number = ledger.reserve(tx, settings.llm_daily_calls, pipeline, str(settings.llm_backend), request.model)
    reply = backend.call(request)
    with db.write() as tx:
        model_calls.finish(tx, number, reply.failure.kind if reply.failure else "ok", **vars(reply.usage))
    return reply
