from hardwon.cli.entry_text import print_conflict
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, PersonalFlag, print_json, say
from hardwon.project.entries.review import list_conflicts


def command(personal: PersonalFlag = False, json: JsonFlag = False) -> None:
    """Until one is settled, both its entries are served, newer first, marked as disputed."""
    ws = here(personal=personal)
    conflicts = list_conflicts(ws)
    if json:
        print_json(conflicts)
        return
    for conflict in conflicts:
        print_conflict(ws, conflict)
        say()
    if conflicts:
        name = conflicts[0].newer.label if personal else conflicts[0].label
        say(
            f"`hardwon resolve {name} replace|reject|keep-both` keeps the newer, the older or both.",
            dim=True,
        )
    else:
        say("No conflicts.")
