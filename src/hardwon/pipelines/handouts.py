"""Which piece of work `--print` gave out, so that `--apply` credits the answer to that piece and no other."""

from dataclasses import dataclass
from typing import Any

from hardwon.errors import Refused
from hardwon.pipelines.site import Site
from hardwon.store import project_state
from hardwon.text.plain import digest


@dataclass(frozen=True)
class Handout:
    """The next filled prompt, if any work waits. `waiting` counts it and those behind it."""

    prompt: str | None
    waiting: int


def give(site: Site, pipeline: str, ticket: object) -> None:
    with site.db.write() as tx:
        project_state.put(tx, f"printed:{pipeline}", {"ticket": ticket})


def ticket_for(site: Site, pipeline: str, answer: str) -> Any:
    """None if nothing was printed: then the answer is for whatever is next, unless it has been applied before."""
    with site.db.read() as tx:
        last = project_state.get(tx, f"printed:{pipeline}", {})
    if last.get("applied") == digest(answer):
        raise Refused("This answer has been applied already.", "Run the command with --print for the next prompt.")
    return last.get("ticket")


def settle(site: Site, pipeline: str, answer: str) -> None:
    """Only after a good answer: a bad one can be mended and applied again."""
    with site.db.write() as tx:
        project_state.put(tx, f"printed:{pipeline}", {"applied": digest(answer)})
