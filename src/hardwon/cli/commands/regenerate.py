from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.project.wiki import pages
from hardwon.text.plain import counted


def command(slug: Annotated[str, typer.Argument(help="A section or concept page.")], as_json: JsonFlag = False) -> None:
    """With a model set up, a concept article is written anew."""
    failures: list[str] = []
    page = pages.regenerate(here(), slug, warn=failures.append)
    for failure in failures:
        warn(failure)
    if as_json:
        print_json(page)
    elif not failures:
        say(f"Regenerated {page.slug}: {counted(page.word_count, 'word')} from {counted(page.entry_count, 'claim')}.")
