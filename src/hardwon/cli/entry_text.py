"""How commands name and show entries and conflicts."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

import typer

from hardwon.cli.output import say
from hardwon.model import Entry
from hardwon.project.entries.detail import source_line, state_of
from hardwon.project.entries.grounds import Grounds, grounds_of
from hardwon.project.entries.review import ConflictPair
from hardwon.project.workspace import Workspace
from hardwon.text.plain import counted

EntryId = Annotated[str, typer.Argument(metavar="ID", help="42, K042 or a node id.")]
ItemId = Annotated[str, typer.Argument(metavar="ID", help="42, K042 or a node id; or one fact, as K042.3.")]

_NOUNS = {
    "entry": ("entry", "entries"),
    "feedback": ("piece of feedback", "pieces of feedback"),
    "forgotten": ("digest of forgotten text", "digests of forgotten text"),
}


def cited(entry: Entry) -> str:
    """Its K number, with the node id if it has one: only that means the same on a teammate's machine."""
    return f"{entry.label} [[{entry.node_id}]]" if entry.node_id else entry.label


def print_grounds(about: Grounds, lead: str = "") -> None:
    """All the text of an entry or a fact, where it came from, and how its code stands."""
    entry = about.entry
    say(f"{lead}{cited(entry)}  {entry.entry_type}, {state_of(entry)}", bold=True)
    lines = [f"{entry.label}.{fact.number} {fact.text}" for fact in about.facts] or [entry.content]
    if entry.facts or not entry.content.startswith(entry.title.rstrip("….")):
        lines.insert(0, entry.title)
    say(textwrap.indent("\n".join(lines), "  "))
    if about.source:
        later = f" (and {len(entry.sources) - 1} more)" if len(entry.sources) > 1 else ""
        # A quote that is the whole text again tells nothing.
        quote = about.source.quote if about.source.quote != entry.content else None
        say(f"  Source: {source_line(replace(about.source, quote=quote))}{later}", dim=True)
    wrong = [f"{entry.label}.{fact.number}" for fact in entry.facts if fact.number in about.withheld_facts]
    if wrong and about.id.fact is None:
        say(f"  Called wrong or outdated: {', '.join(wrong)}.", color="yellow")
    if about.changed or about.gone:
        say(f"  {about.code}", color="yellow")
    elif about.intact:
        say(f"  {about.code}", dim=True)


def print_conflict(ws: Workspace, conflict: ConflictPair) -> None:
    say(f"{conflict.label}  {conflict.rationale}", color="yellow", bold=True)
    newer, older = grounds_of(ws, [conflict.newer, conflict.older])
    print_grounds(newer, "newer  ")
    print_grounds(older, "older  ")


def counted_by_kind(kinds: Mapping[str, int]) -> str:
    """As in "2 entries, 1 page"."""
    named = [counted(count, *_NOUNS.get(kind, (kind,))) for kind, count in kinds.items() if count]
    return ", ".join(named) or "nothing"
