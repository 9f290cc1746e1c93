import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.entry_text import counted_by_kind
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, PersonalFlag, print_json, progress_bars, say, warn
from hardwon.model import Progress
from hardwon.project.entries.import_export import Imported, import_file
from hardwon.project.workspace import Workspace
from hardwon.text.plain import counted


def _import(ws: Workspace, file: Path, progress: Progress) -> Imported:
    is_stdin = file == Path("-")
    if not is_stdin and not file.is_fifo():
        return import_file(ws, file, progress)
    # It is read twice, which a pipe cannot be.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as out, sys.stdin.buffer if is_stdin else file.open("rb") as pipe:
            shutil.copyfileobj(pipe, out)
        return import_file(ws, copy, progress, name="standard input" if is_stdin else str(file))


def command(
    file: Annotated[
        Path, typer.Argument(help="A Markdown file, a folder of them, or JSON Lines (- is stdin).", allow_dash=True)
    ],
    personal: PersonalFlag = False,
    json: JsonFlag = False,
) -> None:
    """Markdown notes become evidence, which the next compile offers to publish.

    In JSON Lines, a line like {"content": "...", "entry_type": "decision"} is an entry that you add.

    Importing a file again doubles nothing, and finishes an import that was interrupted.
    """
    with progress_bars() as progress:
        done = _import(here(personal=personal), file, progress)
    if json:
        print_json(done)
        return
    passed_over = f" Passed over {done.known} already known, or forgotten here." if done.known else ""
    say(f"Imported {counted_by_kind(done.added)}.{passed_over}")
    if done.evidence:
        say(f"{done.evidence} came in as evidence: see `hardwon entries --class evidence`, then `hardwon compile`.")
    if done.conflicts:
        say(f"Opened {counted(done.conflicts, 'conflict')}: see `hardwon conflicts`.")
    if done.redacted:
        warn(f"Secrets or private text were taken out of {counted(done.redacted, 'entry', 'entries')}.")
    for notice in done.notices:
        warn(notice)
