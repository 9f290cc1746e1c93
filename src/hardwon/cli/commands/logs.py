from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.sessions.inject import InjectionRecord, injection_log
from hardwon.text.dates import local_minute
from hardwon.text.sentences import clip

_CANDIDATES = 3


def _show(firing: InjectionRecord, full: bool) -> None:
    when = local_minute(firing.time)
    say(f"{when}  {firing.trigger.replace('_', ' ')}  {firing.agent} {firing.session_id[:8]}", dim=True)
    if firing.prompt:
        say(firing.prompt if full else clip(firing.prompt, 110), bold=True)
    cost = f"{firing.milliseconds:.0f} ms"
    if firing.tokens:
        cost = f"{firing.tokens} tokens, {cost}"
    say(f"  {firing.reason} ({cost})", color="green" if firing.tokens else None)
    candidates = firing.candidates
    if not full:
        candidates = candidates[: max(_CANDIDATES, len(firing.injected))]
    for candidate in candidates:
        say(f"  {candidate.id:>5}  {candidate.score:.2f}  {clip(candidate.title, 50)}: {candidate.verdict}")
        if full and (candidate.meaning is not None or candidate.shared_terms):
            meaning = "" if candidate.meaning is None else f"cosine {candidate.meaning:.2f}; "
            say(f"{'':15}{meaning}shared terms: {', '.join(candidate.shared_terms) or 'none'}", dim=True)
    if full and firing.text:
        say("\n".join(f"  | {line}" for line in firing.text.splitlines()), dim=True)
    say()


def command(
    limit: Annotated[int, typer.Option(help="How many firings to show.")] = 10,
    offset: Annotated[int, typer.Option(help="How many of the newest to skip.")] = 0,
    session: Annotated[str | None, typer.Option(help="Only this session; the start of its id will do.")] = None,
    injected: Annotated[bool, typer.Option("--injected", help="Only firings that injected something.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Show every candidate, and the text injected.")] = False,
    json: JsonFlag = False,
) -> None:
    firings = injection_log(here(), limit=limit, offset=offset, session_id=session, injected_only=injected)
    if json:
        print_json(firings)
    elif not firings:
        say("Nothing is logged. `hardwon doctor` says when each agent's hook last fired.")
    else:
        for firing in reversed(firings):
            _show(firing, full)
