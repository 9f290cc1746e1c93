"""The prompts that `--print` has given out, so that `--apply` credits each answer to its own prompt and no other."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from hardwon.errors import Refused
from hardwon.pipelines.site import Site
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.text.plain import digest

_MOST_OPEN = 100
# After this long, a prompt is taken to be abandoned, unless an answer names it.
_ABANDONED_AFTER = timedelta(days=1)
_NAMED = re.compile(r"""(?<!\\)["']prompt_id["']\s*:\s*["']([^"'\n]{1,40})["']""")


@dataclass(frozen=True)
class Handout:
    """The next filled prompt, if any work waits. `waiting` counts it and those behind it."""

    prompt: str | None
    waiting: int
    prompt_id: str | None = None


@dataclass(frozen=True)
class OpenPrompt:
    """A prompt that waits for its answer. `ticket` is what its pipeline needs to find the work again."""

    id: str
    ticket: Any
    printed_at: str


def _key(pipeline: str) -> str:
    return f"printed:{pipeline}"


def _open_prompts(tx: Tx, pipeline: str) -> list[OpenPrompt]:
    """The oldest first."""
    state = project_state.get(tx, _key(pipeline), {})
    if "ticket" in state:
        # The first release kept only the last one.
        return [OpenPrompt("", state["ticket"], tx.now.isoformat())]
    return [OpenPrompt(**stored) for stored in state.get("open", [])]


def give(site: Site, pipeline: str, ticket: object) -> OpenPrompt:
    """Note that a prompt is out. The same work always gets the same id."""
    with site.db.write() as tx:
        given = OpenPrompt(f"p{digest(pipeline, json.dumps(ticket))[:7]}", ticket, tx.now.isoformat())
        others = [other for other in _open_prompts(tx, pipeline) if other.ticket != ticket]
        project_state.put(tx, _key(pipeline), {"open": [vars(one) for one in (*others[-_MOST_OPEN:], given)]})
    return given


def with_id(prompt: str, given: OpenPrompt) -> str:
    return f'{prompt.rstrip()}\n\nBegin the JSON object with "prompt_id": "{given.id}", which ties it to this prompt.\n'


def answered_by(site: Site, pipeline: str, answer: str, fits: Callable[[Any], bool]) -> list[OpenPrompt]:
    """The prompts that the answer may be for, the oldest first; none if nothing was printed.

    An answer that names its prompt is for that one. Otherwise `fits` tells, from a ticket, which ones are possible.
    """
    with site.db.read() as tx:
        waiting = _open_prompts(tx, pipeline)
        last_applied = project_state.get(tx, _key(pipeline), {}).get("applied")
    next_step = "Run the command with --print for the next prompt."
    if last_applied == digest(answer):
        raise Refused("This answer has been applied already.", next_step)
    named = _NAMED.search(answer)
    if named:
        found = [prompt for prompt in waiting if prompt.id == named[1].strip()]
        if not found:
            raise Refused(f"The prompt {named[1]} has been answered already, or was not printed here.", next_step)
        return found
    possible = [prompt for prompt in waiting if fits(prompt.ticket)]
    recent = [prompt for prompt in possible if tx.now - datetime.fromisoformat(prompt.printed_at) < _ABANDONED_AFTER]
    return recent or possible[-1:] or waiting[-1:]


def settle(site: Site, pipeline: str, prompt: OpenPrompt, answer: str) -> None:
    """Close a prompt once a good answer is applied. A bad answer leaves it open, to be mended and applied again."""
    with site.db.write() as tx:
        left = [vars(other) for other in _open_prompts(tx, pipeline) if other.id != prompt.id]
        project_state.put(tx, _key(pipeline), {"open": left, "applied": digest(answer)})
