"""Letting a person change a text in their own editor."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hardwon.cli.output import at_terminal
from hardwon.errors import BadInput, HardwonError, Unavailable
from hardwon.files import read_text
from hardwon.model import MAX_PAGE_BYTES


def _words_of(command: str) -> list[str]:
    if os.name == "nt":
        # Backslashes there are parts of paths, and splitting then leaves the quotes on.
        return [word.strip('"') for word in shlex.split(command, posix=False)]
    return shlex.split(command)


def editor_of(env: Mapping[str, str]) -> list[str] | None:
    """The command that `VISUAL` or `EDITOR` names; else, at a terminal, a common editor if there is one."""
    chosen = (env.get("VISUAL") or env.get("EDITOR") or "").strip()
    if not chosen and at_terminal():
        chosen = next((name for name in ("sensible-editor", "nano", "vi", "notepad") if shutil.which(name)), "")
    if not chosen:
        return None
    if program := shutil.which(chosen):
        return [program]
    try:
        program, *arguments = _words_of(chosen)
    except ValueError as error:
        raise BadInput(f"EDITOR cannot be read as a command ({error}).", "Mend its quotes.") from None
    return [shutil.which(program) or program, *arguments]


def _run(editor: list[str], draft: Path) -> str:
    try:
        status = subprocess.run([*editor, str(draft)]).returncode
    except OSError as error:
        raise Unavailable(f"The editor {editor[0]} cannot be run ({error.strerror}).", "Set EDITOR.") from None
    if status:
        raise Unavailable(f"The editor exited with status {status}, so nothing was saved.")
    return read_text(draft, 4 * MAX_PAGE_BYTES)


@contextmanager
def edited(env: Mapping[str, str], name: str, before: str) -> Iterator[str]:
    """The text as the person leaves it. Save it inside the `with`: if that fails, their file is kept and named."""
    editor = editor_of(env)
    if editor is None:
        raise BadInput("No editor is set.", "Set EDITOR, or give the text with --text.")
    draft = Path(tempfile.mkdtemp(prefix="hardwon-")) / f"{name}.md"
    written = f"{before}\n".encode() if before else b""
    draft.write_bytes(written)
    try:
        yield _run(editor, draft)
    except HardwonError as error:
        if draft.is_file() and draft.read_bytes().strip() not in (b"", written.strip()):
            error.hint = f"{error.hint} Your text is in {draft}.".strip()
        else:
            shutil.rmtree(draft.parent, ignore_errors=True)
        raise
    shutil.rmtree(draft.parent, ignore_errors=True)
