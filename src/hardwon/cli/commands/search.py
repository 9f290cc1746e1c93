import textwrap
from shutil import get_terminal_size
from typing import Annotated, Any

import typer

from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.text.dates import local_day
from hardwon.worker import client


def _show(result: dict[str, Any], width: int) -> None:
    say(f"{result['id']}  {result['title']}", bold=True)
    indent = " " * (len(result["id"]) + 2)
    about = [
        result["project"],
        result["source"],
        str(local_day(result["time"])),
        *result["marks"],
        result.get("node_id"),
    ]
    say(indent + " · ".join(filter(None, about)), dim=True)
    for line in result["text"].splitlines() if result["text"].rstrip(".") != result["title"].rstrip(".") else ():
        say(textwrap.fill(line, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False))
    if result["explanation"]:
        say(f"{indent}score {result['score']:.3f}: {result['explanation']}", color="cyan")
    say()


def command(
    query: Annotated[list[str], typer.Argument(help="Plain language, keywords, a path or an id.", metavar="QUERY")],
    scope: Annotated[
        str | None, typer.Option(help="Only this period: 24h, 3d, 7d, 30d or all. By default, recent first.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(help='From this time on: 2026-03-09, 2026-03-09T14:30, 3d or "last week".')
    ] = None,
    until: Annotated[str | None, typer.Option(help="Up to this time. A day counts in full.")] = None,
    type_: Annotated[str, typer.Option("--type", help="all, knowledge (entries only), or one entry type.")] = "all",
    project: Annotated[str | None, typer.Option(help="Another project's folder, or all.")] = None,
    limit: Annotated[int, typer.Option(help="How many results to show.")] = 5,
    offset: Annotated[int, typer.Option(help="How many of the best to skip.")] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Say why each item was or was not chosen.")] = False,
    json: JsonFlag = False,
) -> None:
    options = {"scope": scope, "type": type_, "project": project, "limit": limit, "offset": offset}
    found = client.search(options | {"query": " ".join(query), "explain": explain, "since": since, "until": until})
    if json:
        print_json(found)
        return
    for result in found["results"]:
        _show(result, min(max(get_terminal_size().columns, 40), 120))
    if not found["results"]:
        say("Nothing found.")
    for left_out in found["left_out"]:
        say(f"Left out {left_out['id']} ({left_out['title']}): {left_out['reason']}", color="cyan")
    for note in found["notes"]:
        say(note, dim=True)
    if found["more"]:
        say(f"There is more: add --offset {offset + limit}.", dim=True)
