import textwrap
from shutil import get_terminal_size
from typing import Annotated, Any

from hardwon.cli.here import view
from hardwon.cli.output import JsonFlag, print_fields, say
from hardwon.cli.parameters import Argument, Option


def _show(result: dict[str, Any], day: str, width: int) -> None:
    say(f"{result['id']}  {result['title']}", bold=True)
    indent = " " * (len(result["id"]) + 2)
    about = [
        result["project"],
        result["source"],
        day,
        *result["marks"],
        result.get("node_id"),
    ]
    say(indent + " · ".join(filter(None, about)), dim=True)
    title_says_it_all = result["text"].rstrip(".") == result["title"].rstrip(".")
    if not title_says_it_all:
        for line in result["text"].splitlines():
            say(textwrap.fill(line, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False))
    if result["explanation"]:
        say(f"{indent}score {result['score']:.3f}: {result['explanation']}", color="cyan")
    say()


def command(
    query: Annotated[list[str], Argument(help="Plain language, keywords, a path or an id.", metavar="QUERY")],
    scope: Annotated[
        str | None, Option(help="Only this period: 24h, 3d, 7d, 30d or all. By default, recent first.")
    ] = None,
    since: Annotated[
        str | None, Option(help='From this time on: 2026-03-09, 2026-03-09T14:30, 3d or "last week".')
    ] = None,
    until: Annotated[str | None, Option(help="Up to this time. A day counts in full.")] = None,
    type_: Annotated[str, Option("--type", help="all, knowledge (entries only), or one entry type.")] = "all",
    project: Annotated[str | None, Option(help="Another project's folder, or all.")] = None,
    limit: Annotated[int, Option(help="How many results to show.")] = 5,
    offset: Annotated[int, Option(help="How many of the best to skip.")] = 0,
    explain: Annotated[bool, Option("--explain", help="Say why each item was or was not chosen.")] = False,
    json: JsonFlag = False,
) -> None:
    within: dict[str, Any] = {"scope": scope, "since": since, "until": until, "type": type_, "project": project}
    shown = view("search", query=" ".join(query), limit=limit, offset=offset, explain=explain, **within)
    found = shown["json"]
    if json:
        print_fields(found)
        return
    for result, day in zip(found["results"], shown["days"], strict=True):
        _show(result, day, min(max(get_terminal_size().columns, 40), 120))
    if not found["results"]:
        say("Nothing found.")
    for left_out in found["left_out"]:
        say(f"Left out {left_out['id']} ({left_out['title']}): {left_out['reason']}", color="cyan")
    for note in found["notes"]:
        say(note, dim=True)
    if found["more"]:
        say(f"There is more: add --offset {offset + limit}.", dim=True)
