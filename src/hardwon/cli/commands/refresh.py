from hardwon.cli.entry_text import ItemId
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.lifecycle import fact_number, refresh


def command(entry_id: ItemId, json: JsonFlag = False) -> None:
    """It leaves the review queue, and an entry's clock restarts. A fact that was called wrong needs its own."""
    entry = refresh(here(entry_id), entry_id)
    if json:
        print_json(entry)
    elif number := fact_number(entry_id):
        say(f"Confirmed {entry.label}.{number} of: {entry.title}")
    else:
        say(f"Refreshed {entry.label}: {entry.title}")
