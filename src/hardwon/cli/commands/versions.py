from typing import Annotated

import typer

from hardwon.cli.compile_text import print_diff
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_markdown, print_table, say, warn
from hardwon.errors import BadInput
from hardwon.project.wiki import versions
from hardwon.project.wiki.versions import VersionSummary
from hardwon.project.workspace import Workspace
from hardwon.text.dates import local_minute

_CHARACTERS_SHOWN = 8


def _row(step: VersionSummary) -> tuple[object, ...]:
    what = step.action
    if step.set_aside:
        what += ", set aside"
    if step.current:
        what += " (current)"
    return step.version[:_CHARACTERS_SHOWN], local_minute(step.time), what, step.word_count, step.author


def _list(ws: Workspace, slug: str | None, as_json: bool) -> None:
    steps = versions.list_versions(ws, slug)
    if as_json:
        print_json(steps)
    elif steps:
        print_table(("Version", "When", "What", "Words", "By"), map(_row, steps))
        say("Read one with --show VERSION, or bring it back with --restore VERSION.", dim=True)
    else:
        say(f"{f'The page {slug}' if slug else 'The context'} has not been saved through hardwon yet.")


def _list_deleted(ws: Workspace, as_json: bool) -> None:
    slugs = versions.deleted_pages(ws)
    if as_json:
        print_json(slugs)
    else:
        say("\n".join(slugs) or "No page has been deleted.")


def command(
    slug: Annotated[str | None, typer.Argument(help="A page. Without it, the context's hand-written part.")] = None,
    show: Annotated[str | None, typer.Option(metavar="VERSION", help="Print this version's text.")] = None,
    diff: Annotated[str | None, typer.Option(metavar="VERSION", help="Print what this version changed.")] = None,
    restore: Annotated[str | None, typer.Option(metavar="VERSION", help="Save this version's text again.")] = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted pages instead.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Every text that a save, a teammate or a restore has replaced is kept, and so is a deleted page."""
    if sum((show is not None, diff is not None, restore is not None, deleted)) > 1:
        raise BadInput("Give only one of --show, --diff, --restore and --deleted.")
    ws = here()
    if deleted:
        _list_deleted(ws, as_json)
    elif restore is not None:
        restored = versions.restore_version(ws, slug, restore)
        for notice in restored.notices:
            warn(notice)
        if as_json:
            print_json(restored)
        elif restored.changed:
            say(f"Restored version {restore}. The text that it replaced stays in the history.")
        else:
            say("That is the current text already.")
    elif show is None and diff is None:
        _list(ws, slug, as_json)
    else:
        version = versions.get_version(ws, slug, show or diff or "")
        if as_json:
            print_json(version)
        elif show is not None:
            print_markdown(version.content)
        else:
            print_diff(version.diff or "It changed no line.")
