from itertools import groupby
from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say, warn
from hardwon.project.wiki.health import Health, health
from hardwon.text.dates import local_minute
from hardwon.text.plain import counted

_REVIEW_SHOWN = 5


def _print(found: Health) -> None:
    verdict, color = ("healthy", "green") if found.healthy else ("needs attention", "yellow")
    say(f"Health: {found.score}/100, {verdict}", color=color, bold=True)
    inputs = found.inputs
    for penalty, cause in (
        (inputs.pending_penalty, counted(inputs.pending_entries, "pending entry", "pending entries")),
        (inputs.inactive_penalty, f"{counted(inputs.inactive_claims, 'compiled claim')} no longer active"),
        (inputs.no_context_penalty, "no context document"),
    ):
        if penalty:
            say(f"  -{penalty}  {cause}")
    say(
        f"\nEntries   {found.total_entries:,} in all: {found.compiled_entries:,} compiled, "
        f"{found.pending_entries:,} pending, {found.stale_entry_count:,} stale, {found.dismissed_entries:,} dismissed"
    )
    say(f"Context   {counted(found.word_count, 'word')} in {counted(found.section_count, 'section')}")
    last = found.last_compiled
    say(f"Compiled  {local_minute(last)}" if last else "Compiled  never on this machine")
    if found.review_queue:
        say(f"\nTo review ({found.review_count:,})", bold=True)
        for item in found.review_queue[:_REVIEW_SHOWN]:
            say(f"  {item.id}  {item.reason.replace('_', ' ')}: {item.title}")
    for kind, gaps in groupby(found.gaps, lambda gap: gap.kind):
        say(f"\n{kind.capitalize()}", bold=True)
        for gap in gaps:
            say(f"  {gap.text}")
    if found.recommendations:
        say("\nNext", bold=True)
        for advice in found.recommendations:
            say(f"  {advice}")


def command(
    fail_under: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Exit with status 1 if the score is under N.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    found = health(here())
    if as_json:
        print_json(found)
    else:
        _print(found)
    if fail_under is not None and found.score < fail_under:
        warn(f"The score, {found.score}, is under {fail_under}.")
        raise typer.Exit(1)
