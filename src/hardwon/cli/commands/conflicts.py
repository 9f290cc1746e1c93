from hardwon.cli.entry_text import print_dispute
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.review import list_conflicts


def command(json: JsonFlag = False) -> None:
    """Until one is settled, both its entries are served, newer first, marked as disputed."""
    disputes = list_conflicts(here())
    if json:
        print_json(disputes)
        return
    for dispute in disputes:
        print_dispute(dispute)
        say()
    if disputes:
        say(
            f"`hardwon resolve {disputes[0].label} replace|reject|keep-both` keeps the newer, the older or both.",
            dim=True,
        )
    else:
        say("No conflicts.")
