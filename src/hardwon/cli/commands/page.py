from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_markdown, say
from hardwon.project.wiki import pages

_BACKLINKS_SHOWN = 20


def command(
    slug: Annotated[str, typer.Argument(help="As `hardwon pages` lists it.")],
    as_json: JsonFlag = False,
) -> None:
    page = pages.get_page(here(), slug)
    if as_json:
        print_json(page)
        return
    print_markdown(page.content if page.content.startswith(f"# {page.title}") else f"# {page.title}\n\n{page.content}")
    if page.backlinks:
        more = len(page.backlinks) - _BACKLINKS_SHOWN
        say(f"\nBacklinks: {', '.join(page.backlinks[:_BACKLINKS_SHOWN])}{f', and {more} more' * (more > 0)}", dim=True)
