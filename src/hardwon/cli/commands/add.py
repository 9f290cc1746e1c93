import sys
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, PersonalFlag, print_json, say, warn
from hardwon.model import ENTRY_TYPES, MAX_ENTRY_BYTES
from hardwon.project.entries.add import add


def command(
    text: Annotated[str, typer.Argument(help="The knowledge, in a sentence or a few; - reads standard input.")],
    entry_type: Annotated[str, typer.Option("--type", "-t", help=f"Required. One of: {', '.join(ENTRY_TYPES)}.")],
    confidence: Annotated[float | None, typer.Option(help="From 0 to 1; 0.9 if left out.")] = None,
    title: Annotated[str | None, typer.Option(help="By default the first sentence.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="A topic; may be repeated.")] = None,
    path: Annotated[list[str] | None, typer.Option(help="A glob that confines the rule; may be repeated.")] = None,
    supersedes: Annotated[str | None, typer.Option(metavar="ID", help="The entry that this replaces.")] = None,
    personal: PersonalFlag = False,
    json: JsonFlag = False,
) -> None:
    result = add(
        here(personal=personal),
        sys.stdin.read(MAX_ENTRY_BYTES + 1) if text == "-" else text,
        entry_type,
        confidence=confidence,
        title=title,
        tags=tuple(tag or ()),
        paths=tuple(path or ()),
        supersedes=supersedes,
    )
    if not json:
        say(result.summary)
        return
    print_json(result.entry)
    if result.redactions or result.outcome != "added" or result.entry.claim_class != "claim":
        warn(result.summary)
