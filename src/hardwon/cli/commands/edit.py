import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import at_terminal, say, warn
from hardwon.errors import BadInput, HardwonError, NotFound, Unavailable
from hardwon.files import read_text
from hardwon.model import MAX_PAGE_BYTES
from hardwon.project.wiki import pages
from hardwon.project.workspace import Workspace


def _editor(env: Mapping[str, str]) -> list[str]:
    chosen = (env.get("VISUAL") or env.get("EDITOR") or "").strip()
    if not chosen and at_terminal():
        chosen = next((name for name in ("sensible-editor", "nano", "vi", "notepad") if shutil.which(name)), "")
    if not chosen:
        raise BadInput("No editor is set.", "Set EDITOR, or edit the files in .ai/knowledge-base directly.")
    if program := shutil.which(chosen):
        return [program]
    try:
        program, *arguments = (
            word.strip('"') if os.name == "nt" else word for word in shlex.split(chosen, posix=os.name != "nt")
        )
    except ValueError as error:
        raise BadInput(f"EDITOR cannot be read as a command ({error}).", "Mend its quotes.") from None
    return [shutil.which(program) or program, *arguments]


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


def _edited(editor: list[str], draft: Path) -> str:
    try:
        status = subprocess.run([*editor, str(draft)]).returncode
    except OSError as error:
        raise Unavailable(f"The editor {editor[0]} cannot be run ({error.strerror}).", "Set EDITOR.") from None
    if status:
        raise Unavailable(f"The editor exited with status {status}, so nothing was saved.")
    return read_text(draft, 4 * MAX_PAGE_BYTES)


def _save(slug: str | None, text: str, version: str) -> None:
    # The editor may have been open for hours, so the project is opened afresh.
    if slug is None:
        notices, name = pages.save_context(here(), text, version).notices, "the context's hand-written part"
    elif text.strip():
        saved = pages.save_page(here(), slug, text, expected_version=version)
        notices, name = saved.notices, f"the page {saved.page.slug}"
    else:
        raise BadInput("The page is empty, so nothing was saved.", f"To delete it: `hardwon edit {slug} --delete`.")
    for notice in notices:
        warn(notice)
    say(f"Saved {name}. Commit .ai/knowledge-base to share it.")


def command(
    slug: Annotated[str | None, typer.Argument(help="A page, new or not. Without it, the context's own part.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the page instead.")] = False,
) -> None:
    """Editing a generated page makes it a manual one, which compile then leaves alone."""
    ws = here()
    if delete:
        if slug is None:
            raise BadInput("--delete needs a page.", "`hardwon pages` lists them.")
        pages.delete_page(ws, slug)
        say(f"Deleted {slug}.")
        return
    (before, version), editor = _current(ws, slug), _editor(ws.env)
    draft = Path(tempfile.mkdtemp(prefix="hardwon-")) / ("page.md" if slug else "context.md")
    written = f"{before}\n".encode() if before else b""
    draft.write_bytes(written)
    try:
        if (text := _edited(editor, draft)).strip() == before.strip():
            say("Nothing changed.")
        else:
            _save(slug, text, version)
    except HardwonError as error:
        if draft.is_file() and draft.read_bytes().strip() not in (b"", written.strip()):
            error.hint = f"{error.hint} Your text is in {draft}.".strip()
        else:
            shutil.rmtree(draft.parent, ignore_errors=True)
        raise
    shutil.rmtree(draft.parent, ignore_errors=True)
