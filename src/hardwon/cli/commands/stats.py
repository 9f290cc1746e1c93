from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_table, say
from hardwon.project.stats import stats


def command(json: JsonFlag = False) -> None:
    found = stats(here())
    if json:
        print_json(found)
        return
    if not found.firings:
        say(f"No hook has fired in the last {found.days} days. `hardwon doctor` says whether they are set up.")
        return
    say(f"The last {found.days} days", bold=True)
    rows = []
    for each in found.triggers:
        when = each.trigger.replace("_", " ")
        rows.append((when, each.firings, each.injections, f"{each.tokens:,}", each.median_milliseconds))
    print_table(("When", "Fired", "Injected", "Tokens", "Median ms"), rows)
    say(f"\nReminders to record a lesson: {found.reminders} ({found.reminder_tokens:,} tokens)")
    say(f"Tokens injected: {found.tokens_injected:,}")
    say(f"Recorded cost of the research that they stood in for: {found.research_tokens:,}")
    say(found.estimate, dim=True)
    if found.most_injected:
        say()
        print_table(
            ("Most injected", "Times", "Title"), ((use.id, use.times, use.title) for use in found.most_injected)
        )
