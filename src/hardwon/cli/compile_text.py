"""What `compile`, `rebuild` and `history` print and ask."""

from collections.abc import Sequence
from typing import Annotated

import typer

from hardwon.cli.entry_edit import judge
from hardwon.cli.entry_text import cited
from hardwon.cli.output import print_json, say, warn
from hardwon.model import Entry
from hardwon.project.wiki.compile import Compiled, Preview, fingerprint, preview, strike
from hardwon.project.workspace import Workspace
from hardwon.text.plain import counted

YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Accept everything without asking.")]

_ANSWERS = ("yes", "no", "edit", "skip", "all", "quit")
_MOST_NAMED = 20


def print_diff(diff: str) -> None:
    for row in diff.splitlines():
        say(row, color={"+": "green", "-": "red", "@": "cyan"}.get(row[:1]))


def print_side_effects(coming: Preview) -> None:
    """What a compile would do besides publishing its entries as they read."""
    for notice in coming.notices:
        warn(notice)
    if coming.nodes_lost:
        say("Compile writes these nodes again, because no worktree or branch has them:")
        print_named(coming.nodes_lost)
    if coming.nodes_retired:
        say("Compile removes or rewrites these nodes, whose claims were dismissed or superseded earlier:")
        print_named(coming.nodes_retired)


def accepted(ws: Workspace) -> set[str]:
    """Ask about each captured text, and return the fingerprints of what to publish.

    What arrives or changes meanwhile has not been seen, and waits for the next compile.
    """
    coming = preview(ws)
    chosen, unreviewed = {entry.id: fingerprint(entry) for entry in coming.entries}, set(coming.unreviewed)
    if unreviewed:
        print_side_effects(coming)
        say(f"{counted(len(unreviewed), 'text')} captured automatically would be published to your team.")
        say("No strikes one out, skip leaves it pending, and all accepts the rest.\n", dim=True)
    for captured in (entry for entry in coming.entries if entry.id in unreviewed):
        answer, entry = judge(ws, captured, "Publish?", _ANSWERS, "yes")
        chosen[entry.id] = fingerprint(entry)
        if answer == "all":
            break
        if answer == "quit":
            say("Nothing was published.")
            raise typer.Exit
        if answer != "yes":
            del chosen[entry.id]
        if answer == "no":
            strike(ws, [entry.id])
            say(f"Struck. `hardwon dismiss {entry.label} --undo` brings it back.", dim=True)
        say()
    return set(chosen.values())


def print_named(entries: Sequence[Entry]) -> None:
    for entry in entries[:_MOST_NAMED]:
        say(f"  {cited(entry)}")
    if len(entries) > _MOST_NAMED:
        say(f"  and {len(entries) - _MOST_NAMED:,} more")


def _headline(done: Compiled) -> str:
    if not done.entries_compiled:
        return f"Retired {counted(done.entries_retired, 'claim')}."
    headline = f"Compiled {counted(done.entries_compiled, 'claim')}"
    if done.entries_promoted:
        headline += f" ({done.entries_promoted:,} promoted from evidence)"
    if done.entries_retired:
        headline += f", and retired {done.entries_retired:,}"
    return f"{headline}."


def report(done: Compiled, as_json: bool) -> None:
    for notice in done.notices:
        warn(notice)
    if as_json:
        print_json(done)
        return
    if done.id is None:
        say("Nothing to compile.")
        return
    say(_headline(done), bold=True)
    print_named(done.published)
    if done.left_out:
        say(f"The word budget leaves {counted(done.left_out, 'claim')} out of the context; they are on the pages.")
    say(f"Read the result with `hardwon show` and `hardwon pages`, or what changed with `hardwon history {done.id}`.")
    if done.entries_compiled:
        say("Commit .ai/knowledge-base to share it, or take it back with `hardwon compile --undo`.")
