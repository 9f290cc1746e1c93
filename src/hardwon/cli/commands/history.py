from typing import Annotated

import typer

from hardwon.cli.compile_text import print_diff
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_table, say
from hardwon.project.wiki.compile import compilation, diff, history
from hardwon.text.dates import local_minute


def command(
    number: Annotated[int | None, typer.Argument(metavar="[ID]", help="Show what this compilation changed.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most compilations to list.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    ws = here()
    if number is not None:
        made = compilation(ws, number)
        if as_json:
            print_json(vars(made) | {"diff": diff(made)})
        else:
            say(f"Compilation {made.id} by {made.author}, {local_minute(made.compiled_at)}", bold=True)
            print_diff(diff(made) or "The context document did not change.")
        return
    past = history(ws, limit)
    if as_json:
        print_json(past)
    elif past:
        rows = []
        for made in past:
            when = local_minute(made.compiled_at)
            rows.append((made.id, when, made.kind, made.entries_compiled, made.entries_retired, made.author))
        print_table(("ID", "When", "Kind", "Compiled", "Retired", "By"), rows)
    else:
        say("Nothing has been compiled here yet. Run `hardwon compile`.")
