"""What `compile`, `rebuild` and `history` print and ask."""

import textwrap
from typing import Annotated

import typer

from hardwon.cli.output import print_json, say, warn
from hardwon.model import Entry
from hardwon.project.wiki.compile import Compiled, fingerprint, preview, strike
from hardwon.project.workspace import Workspace
from hardwon.text.dates import local_day
from hardwon.text.plain import counted

YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Accept everything without asking.")]

_ANSWERS = {
    "y": "y",
    "yes": "y",
    "n": "n",
    "no": "n",
    "s": "s",
    "skip": "s",
    "a": "a",
    "all": "a",
    "q": "q",
    "quit": "q",
}


def print_entry(entry: Entry) -> None:
    """All the text that its node would hold."""
    source = entry.sources[-1] if entry.sources else None
    said = (
        f", from {'a person' if source.speaker == 'person' else f'the {source.speaker}'} on {local_day(source.time)}"
        if source
        else ""
    )
    say(f"{entry.label}  {entry.entry_type}{said}", bold=True)
    title = [] if entry.content.startswith(entry.title.rstrip("….")) else [entry.title]
    facts = [f"- {fact.text}" for fact in entry.facts if fact.text not in entry.content]
    say(textwrap.indent("\n".join([*title, entry.content, *facts]), "  ") + "\n")


def print_diff(diff: str) -> None:
    for row in diff.splitlines():
        say(row, color={"+": "green", "-": "red", "@": "cyan"}.get(row[:1]))


def _answer() -> str:
    question = "Publish? [y]es, [n]o (strike it), [s]kip for now, [a]ll the rest, [q]uit"
    while (word := str(typer.prompt(question, default="y")).strip().lower()) not in _ANSWERS:
        warn("Answer y, n, s, a or q.")
    return _ANSWERS[word]


def accepted(ws: Workspace) -> set[str]:
    """Ask about each captured text. What arrives meanwhile has not been seen, and waits for the next compile."""
    coming = preview(ws)
    chosen, unreviewed = {entry.id for entry in coming.entries}, set(coming.unreviewed)
    if unreviewed:
        say(f"{counted(len(unreviewed), 'text')} captured automatically would be published to your team.\n")
    for entry in (entry for entry in coming.entries if entry.id in unreviewed):
        print_entry(entry)
        if (answer := _answer()) == "a":
            break
        if answer == "q":
            say("Nothing was published.")
            raise typer.Exit
        if answer != "y":
            chosen.remove(entry.id)
        if answer == "n":
            strike(ws, [entry.id])
            say(f"Struck. `hardwon dismiss {entry.label} --undo` brings it back.", dim=True)
        say()
    return {fingerprint(entry) for entry in coming.entries if entry.id in chosen}


def report(done: Compiled, as_json: bool) -> None:
    for notice in done.notices:
        warn(notice)
    if as_json:
        print_json(done)
        return
    if done.id is None:
        say("Nothing to compile.")
        return
    promoted = f" ({done.entries_promoted:,} promoted from evidence)" if done.entries_promoted else ""
    retired = f", and retired {done.entries_retired:,}" if done.entries_retired else ""
    compiled = f"Compiled {counted(done.entries_compiled, 'claim')}{promoted}{retired}."
    say(compiled if done.entries_compiled else f"Retired {counted(done.entries_retired, 'claim')}.", bold=True)
    if done.left_out:
        say(f"The word budget leaves {counted(done.left_out, 'claim')} out of the context; they are on the pages.")
    say(f"Read the result with `hardwon show` and `hardwon pages`, or what changed with `hardwon history {done.id}`.")
    if done.entries_compiled:
        say("Commit .ai/knowledge-base to share it.")
