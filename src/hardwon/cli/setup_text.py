"""Showing what `init` and `uninstall` do to the agents' files, and asking before they do it."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePosixPath

import typer

from hardwon.cli.output import say, warn
from hardwon.errors import BadInput
from hardwon.project.install.init import Changes, FileChange
from hardwon.text.plain import counted

_PURPOSES = {
    "ignore rules": "git: rules that keep these files out of commits",
    "worktree hook": "git: a hook that sets up each new worktree",
}


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def _row(group: Sequence[FileChange]) -> tuple[str, str, str]:
    """The action, the file or folder, and its purpose, for changes that are shown on one line."""
    first = group[0]
    if not first.agents:
        return first.action, first.file, _PURPOSES[first.parts[0]]
    if first.parts == ("skills",):
        file, what = f"{_folder(first)}/", counted(len(group), "skill")
    else:
        file, what = first.file, ", ".join(first.parts)
    if first.shared:
        what += " (git will show this)"
    return first.action, file, f"{listed(first.agents)}: {what}"


def _folder(change: FileChange) -> str:
    return str(PurePosixPath(change.file).parents[1]) if change.parts == ("skills",) else change.file


def print_changes(changes: Changes) -> None:
    near = sorted((file for file in changes.files if not file.other_worktree), key=lambda file: not file.agents)
    rows = [_row(list(group)) for _, group in groupby(near, lambda file: (file.action, file.shared, _folder(file)))]
    width = min(40, max((len(file) for _, file, _ in rows), default=0))
    for action, file, what in rows:
        say(f"  {action:<6}  {file:<{width}}  {what}")
    if far := len(changes.files) - len(near):
        say(f"  {'and ' if rows else ''}{counted(far, 'such file')} in this clone's other worktrees")


def print_remarks(changes: Changes) -> None:
    for note in changes.notes:
        say(note, dim=True)
    for problem in changes.problems:
        warn(f"Left untouched: {problem}")


def confirm(question: str, *, default: bool) -> None:
    """Returns only on a yes."""
    print(f"{question} [{'Y/n' if default else 'y/N'}] ", end="", flush=True)
    try:
        answer = input().strip().lower()
    except EOFError:
        say()
        raise BadInput("There is nobody to ask, so nothing was changed.", "Add --yes to go ahead.") from None
    if not (answer in ("y", "yes") or (default and not answer)):
        say("Nothing was changed.")
        raise typer.Exit(1)
