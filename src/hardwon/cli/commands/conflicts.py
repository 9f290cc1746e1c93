from hardwon.cli.entry_text import print_conflict
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.review import list_conflicts


def command(json: JsonFlag = False) -> None:
    """Until one is settled, both its entries are served, newer first, marked as disputed."""
    conflicts = list_conflicts(here())
    if json:
        print_json(conflicts)
        return
    for conflict in conflicts:
        print_conflict(conflict)
        say()
    if conflicts:
        say(
            f"`hardwon resolve {conflicts[0].label} replace|reject|keep-both` keeps the newer, the older or both.",
            dim=True,
        )
    else:
        say("No conflicts.")
