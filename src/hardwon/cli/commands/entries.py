from typing import Annotated, Any

from hardwon.cli.here import view
from hardwon.cli.output import JsonFlag, PersonalFlag, print_fields, print_table, say
from hardwon.cli.parameters import Option
from hardwon.text.dates import local_day


def _row(entry: dict[str, Any], label: str, state: str) -> tuple[object, ...]:
    title = entry["title"]
    if entry["node_id"]:
        # The node id is the name to quote to others, whose K numbers differ.
        title += f"\n[[{entry['node_id']}]]"
    return label, entry["entry_type"], state, f"{entry['confidence']:.2f}", local_day(entry["created_at"]), title


def command(
    pending: Annotated[bool, Option("--pending", help="Only what the next compile would take in.")] = False,
    entry_type: Annotated[str | None, Option("--type", "-t", help="Only this entry type.")] = None,
    claim_class: Annotated[str | None, Option("--class", help="Only claim, evidence or note.")] = None,
    freshness: Annotated[str | None, Option(help="Only current, stale or archived.")] = None,
    limit: Annotated[int, Option(help="The most to list.")] = 50,
    offset: Annotated[int, Option(help="How many to skip.")] = 0,
    personal: PersonalFlag = False,
    json: JsonFlag = False,
) -> None:
    """Newest first."""
    wanted = {"entry_type": entry_type, "pending": pending or None, "claim_class": claim_class, "freshness": freshness}
    shown = view("entries", personal=personal, wanted=wanted, limit=limit, offset=offset)
    found = shown["json"]
    if json:
        print_fields(found)
    elif not found:
        narrowed = offset or any(wanted.values())
        say("No entry matches." if narrowed else "No entries yet. `hardwon add` records one.")
    else:
        rows = map(_row, found, shown["labels"], shown["states"])
        print_table(("Id", "Type", "State", "Confidence", "Said", "Title"), rows)
        more = shown["total"] - offset - len(found)
        if more > 0:
            say(f"{more} more: add --offset {offset + len(found)}, or raise --limit.", dim=True)
