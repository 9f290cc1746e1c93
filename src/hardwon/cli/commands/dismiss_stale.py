from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.entries.dismiss_stale import dismiss_stale


def command(json: JsonFlag = False) -> None:
    """Takes those under 0.5 confidence that have not been relevant for over 90 days, unless they are pinned."""
    dismissed = dismiss_stale(here())
    if json:
        print_json({"dismissed_count": len(dismissed), "dismissed": [entry.id for entry in dismissed]})
        return
    for entry in dismissed:
        say(f"{entry.label}  {entry.title}")
    say(
        f"Dismissed {len(dismissed)}. `hardwon dismiss ID --undo` brings one back."
        if dismissed
        else "Nothing to dismiss."
    )
