"""Putting one piece of work to a model: redacted on the way out and in, validated, and traced."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from hardwon.errors import Unavailable
from hardwon.files import write_atomically
from hardwon.knowledge.forgotten import Forgotten, forgotten
from hardwon.llm import backends, ledger
from hardwon.llm.calls import Event, Reply
from hardwon.llm.ledger import Estimate
from hardwon.pipelines.prompts import Prompt
from hardwon.pipelines.schemas import BadAnswer, Schema, read_answer, with_strings
from hardwon.pipelines.site import Site
from hardwon.text.plain import digest

_TRACES_KEPT = timedelta(days=30)


@dataclass(frozen=True)
class ModelRequest:
    """`name` is the session or the run that the trace is named for. `material` is text, or a JSON object."""

    prompt: Prompt
    name: str
    material: str | Mapping[str, Any]


class WorkFailed(Unavailable):
    """One piece of work failed. With `stops`, so would the next."""

    def __init__(self, reason: str, *, stops: bool = False) -> None:
        super().__init__(reason)
        self.stops = stops


def new_run_id(now: datetime) -> str:
    return f"{now:%Y%m%d}-{secrets.token_hex(3)}"


def file_name(name: str) -> str:
    """A safe file name for a session's id, which comes from a transcript and may hold anything."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "-", name)[:80]
    return safe if safe == name else f"{safe}-{digest(name)[:8]}"


def _text(material: object) -> str:
    return material if isinstance(material, str) else json.dumps(material, ensure_ascii=False, indent=1)


def estimate(site: Site, requests: Iterable[ModelRequest]) -> Estimate:
    lengths = [len(request.prompt.text) + len(_text(request.material)) for request in requests]
    with site.db.read() as tx:
        return ledger.estimate(tx, site.settings.llm_daily_calls, lengths)


def filled(site: Site, request: ModelRequest) -> str:
    """The prompt with its material, redacted once more, since `redact.terms` may have grown since that was stored."""
    redact = site.db.redactor
    prompt = request.prompt
    if prompt.override:
        prompt = Prompt(prompt.name, redact(prompt.text), prompt.override)
    return prompt.filled(_text(with_strings(request.material, redact)))


def _prune(folder: Path, now: datetime) -> None:
    for path in folder.glob("*.jsonl"):
        with suppress(OSError):
            if path.stat().st_mtime < (now - _TRACES_KEPT).timestamp():
                path.unlink()


def _trace(site: Site, request: ModelRequest, text: str, events: Sequence[Event]) -> None:
    prompt, now = request.prompt, site.db.clock()
    first = {
        "type": "prompt",
        "name": f"{prompt.name}.md",
        "version": prompt.version,
        "overridden": prompt.override is not None,
        "text": text,
    }
    lines = [first, *with_strings(list(events), site.db.redactor)]
    folder = site.private("_logs") / prompt.pipeline
    _prune(folder, now)
    path = folder / f"{file_name(request.name)}__{now:%Y%m%dT%H%M%S%f}Z.jsonl"
    write_atomically(path, "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), private=True)


def _handed_in(answer: str) -> Reply:
    events: tuple[Event, ...] = (
        {"type": "system", "subtype": "init", "model": "(--apply)"},
        {"type": "result", "is_error": False, "result": answer},
    )
    return Reply(answer, events=events)


def _forgotten(site: Site) -> Forgotten:
    with site.db.read() as tx:
        return forgotten(tx)


def ask(site: Site, request: ModelRequest, schema: type[Schema], answer: str | None = None) -> Schema:
    """The back end's answer, or the one given. Raises `WorkFailed`, or `NoCall` if nothing was tried."""
    text, known = filled(site, request), _forgotten(site)
    if answer is None:
        reply = backends.call(
            site.db, site.settings, site.env, request.prompt.pipeline, text, schema.model_json_schema()
        )
    else:
        reply = _handed_in(answer)
    events = list(reply.events)
    try:
        if reply.failure:
            raise WorkFailed(site.db.redactor(reply.failure.reason), stops=reply.failure.kind in ("limit", "setup"))
        return read_answer(reply.text, schema, site.db.redactor)
    except (WorkFailed, BadAnswer) as error:
        events.append({"type": "result", "subtype": "rejected", "is_error": True, "result": error.message})
        raise (error if isinstance(error, WorkFailed) else WorkFailed(error.message)) from None
    finally:
        # What was forgotten during the call would come back to the disk in its trace.
        if _forgotten(site) == known:
            _trace(site, request, text, events)
