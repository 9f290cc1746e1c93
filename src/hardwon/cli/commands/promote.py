from hardwon.cli.entry_text import EntryId
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.lifecycle import promote


def command(entry_id: EntryId, json: JsonFlag = False) -> None:
    entry = promote(here(), entry_id)
    if json:
        print_json(entry)
        return
    say(f"{entry.label} is a claim: {entry.title}")
    if not entry.compiled_at:
        say("`hardwon compile` publishes it.", dim=True)
