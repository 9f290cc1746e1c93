import sys
from typing import Annotated

import typer

from hardwon.cli.editor import edited
from hardwon.cli.entry_edit import in_editor
from hardwon.cli.here import here
from hardwon.cli.output import say, warn
from hardwon.errors import BadInput, NotFound
from hardwon.model import ENTRY_TYPES, MAX_PAGE_BYTES
from hardwon.project.entries import lifecycle
from hardwon.project.entries.detail import means_an_entry
from hardwon.project.team import login
from hardwon.project.wiki import pages
from hardwon.project.workspace import Workspace


def _current(ws: Workspace, slug: str | None) -> tuple[str, str]:
    """The text to edit, and its version."""
    if slug is None:
        context = pages.get_context(ws)
        if context.problems:
            raise BadInput(context.problems[0])
        return context.hand_written, context.version
    try:
        page = pages.get_page(ws, slug)
    except NotFound:
        return "", pages.ABSENT
    return page.content, page.version


def _save(slug: str | None, text: str, title: str | None, version: str) -> None:
    # The editor may have been open for hours, so the project is opened afresh.
    if slug is None:
        notices, name = pages.save_context(here(), text, version).notices, "the context's hand-written part"
    elif text.strip():
        saved = pages.save_page(here(), slug, text, title, version)
        notices, name = saved.notices, f"the page {saved.page.slug}"
    else:
        raise BadInput("The page is empty, so nothing was saved.", f"To delete it: `hardwon edit {slug} --delete`.")
    for notice in notices:
        warn(notice)
    if login.status(here()):
        say(f"Saved {name}. It goes to the team server with the next exchange.")
    else:
        say(f"Saved {name}. Commit .ai/knowledge-base to share it.")


def _edit_page(ws: Workspace, slug: str | None, text: str | None, title: str | None) -> None:
    if slug is None and title is not None:
        raise BadInput("The context has no title.", "Name a page or an entry.")
    before, version = _current(ws, slug)
    if text is not None or title is not None:
        _save(slug, before if text is None else text, title, version)
        return
    with edited(ws.env, "page" if slug else "context", before) as after:
        if after.strip() == before.strip():
            say("Nothing changed.")
        else:
            _save(slug, after, None, version)


def command(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID|SLUG]",
            help="K042, K042.3, a node id, or a page, new or not. Without it, the context's own part.",
        ),
    ] = None,
    text: Annotated[str | None, typer.Option(help="The new text, with no editor; - reads standard input.")] = None,
    title: Annotated[str | None, typer.Option(help="A new title; an empty one is made from the text.")] = None,
    entry_type: Annotated[
        str | None, typer.Option("--type", "-t", help=f"An entry's new type: {', '.join(ENTRY_TYPES)}.")
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(help="An entry's new tags; may be repeated.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the page instead.")] = False,
) -> None:
    """The old text stays in the history. Editing a generated page makes it a manual one, which compile leaves alone."""
    ws = here(name)
    if text == "-":
        text = sys.stdin.read(MAX_PAGE_BYTES + 1)
    if name is not None and means_an_entry(ws, name):
        if delete:
            raise BadInput("--delete is for pages.", f"`hardwon dismiss {name}` rejects an entry or a fact.")
        if text is None and title is None and not entry_type and not tag:
            say(in_editor(ws, name).summary)
        else:
            say(lifecycle.edit_entry(ws, name, content=text, title=title, entry_type=entry_type, tags=tag).summary)
    elif entry_type or tag:
        raise BadInput("--type and --tag are for entries.", "`hardwon entries` lists them.")
    elif not delete:
        _edit_page(ws, name, text, title)
    elif name is None:
        raise BadInput("--delete needs a page.", "`hardwon pages` lists them.")
    else:
        pages.delete_page(ws, name)
        say(f"Deleted {name}.")
