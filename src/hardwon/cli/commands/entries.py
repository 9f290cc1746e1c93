from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, PersonalFlag, print_json, print_table, say
from hardwon.model import Entry
from hardwon.project.entries.detail import states_of
from hardwon.project.entries.lifecycle import count_entries, entry_filter, list_entries
from hardwon.text.dates import local_day


def _about(entry: Entry) -> str:
    """The node id is the name to quote to others, whose K numbers differ."""
    return f"{entry.title}\n[[{entry.node_id}]]" if entry.node_id else entry.title


def command(
    pending: Annotated[bool, typer.Option("--pending", help="Only what the next compile would take in.")] = False,
    entry_type: Annotated[str | None, typer.Option("--type", "-t", help="Only this entry type.")] = None,
    claim_class: Annotated[str | None, typer.Option("--class", help="Only claim, evidence or note.")] = None,
    freshness: Annotated[str | None, typer.Option(help="Only current, stale or archived.")] = None,
    limit: Annotated[int, typer.Option(help="The most to list.")] = 50,
    offset: Annotated[int, typer.Option(help="How many to skip.")] = 0,
    personal: PersonalFlag = False,
    json: JsonFlag = False,
) -> None:
    """Newest first."""
    ws = here(personal=personal)
    wanted = entry_filter(entry_type=entry_type, pending=pending or None, claim_class=claim_class, freshness=freshness)
    found = list_entries(ws, wanted, limit=limit, offset=offset)
    if json:
        print_json(found)
    elif not found:
        narrowed = offset or wanted != entry_filter()
        say("No entry matches." if narrowed else "No entries yet. `hardwon add` records one.")
    else:
        rows = (
            (
                entry.label,
                entry.entry_type,
                state,
                f"{entry.confidence:.2f}",
                local_day(entry.created_at),
                _about(entry),
            )
            for entry, state in zip(found, states_of(ws, found), strict=True)
        )
        print_table(("Id", "Type", "State", "Confidence", "Said", "Title"), rows)
        if (more := count_entries(ws, wanted) - offset - len(found)) > 0:
            say(f"{more} more: add --offset {offset + len(found)}, or raise --limit.", dim=True)
