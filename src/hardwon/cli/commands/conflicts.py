from hardwon.cli.entry_text import print_conflict
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.review import list_conflicts


def command(json: JsonFlag = False) -> None:
    """Until one is settled, both its entries are served, newer first, marked as disputed."""
    ws = here()
    conflicts = list_conflicts(ws)
    if json:
        print_json(conflicts)
        return
    for conflict in conflicts:
        print_conflict(ws, conflict)
        say()
    if conflicts:
        say(
            f"`hardwon resolve {conflicts[0].label} replace|reject|keep-both` keeps the newer, the older or both.",
            dim=True,
        )
    else:
        say("No conflicts.")
