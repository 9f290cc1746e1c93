from hardwon.cli.entry_text import EntryId
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.lifecycle import refresh


def command(entry_id: EntryId, json: JsonFlag = False) -> None:
    """Its clock restarts, and it leaves the review queue."""
    entry = refresh(here(), entry_id)
    if json:
        print_json(entry)
    else:
        say(f"Refreshed {entry.label}: {entry.title}")
