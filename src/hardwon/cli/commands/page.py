from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_markdown, say
from hardwon.project.wiki import pages
from hardwon.wiki.share.inert import inert

_BACKLINKS_SHOWN = 20


def command(
    slug: Annotated[str, typer.Argument(help="As `hardwon pages` lists it.")],
    as_json: JsonFlag = False,
) -> None:
    page = pages.get_page(here(), slug)
    if as_json:
        print_json(page)
        return
    heading = f"# {page.title}"
    text = page.content if page.content.startswith(heading) else f"{heading}\n\n{page.content}"
    print_markdown(text if page.page_type == "manual" else inert(text))
    if page.backlinks:
        backlinks = ", ".join(page.backlinks[:_BACKLINKS_SHOWN])
        if len(page.backlinks) > _BACKLINKS_SHOWN:
            backlinks += f", and {len(page.backlinks) - _BACKLINKS_SHOWN} more"
        say(f"\nBacklinks: {backlinks}", dim=True)
