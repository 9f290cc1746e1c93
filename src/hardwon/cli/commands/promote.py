from hardwon.cli.entry_text import EntryId
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.project.entries.lifecycle import promote
from hardwon.project.entries.review import conflict_notice


def command(entry_id: EntryId, json: JsonFlag = False) -> None:
    ws = here(entry_id)
    entry = promote(ws, entry_id)
    if json:
        print_json(entry)
        return
    say(f"{entry.label} is a claim: {entry.title}")
    if notice := conflict_notice(ws, entry):
        warn(notice)
    elif not entry.compiled_at and not entry.personal:
        say("`hardwon compile` publishes it.", dim=True)
