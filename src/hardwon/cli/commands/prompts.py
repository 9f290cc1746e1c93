from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_table, say
from hardwon.project.models import calibrate
from hardwon.project.models.calibrate import PromptInUse


def _source(prompt: PromptInUse) -> str:
    if prompt.override is None:
        return "bundled"
    if (prompt.version or 0) < (prompt.bundled_version or 0):
        return f"{prompt.override} (the bundled one is at version {prompt.bundled_version})"
    return prompt.override


def command(
    eject: Annotated[str | None, typer.Option(metavar="NAME", help="Copy this prompt into the repository.")] = None,
    json: JsonFlag = False,
) -> None:
    """A file in .ai/knowledge-base/.config/prompts overrides the bundled prompt of its name."""
    ws = here()
    found = calibrate.eject(ws, eject) if eject else calibrate.list_prompts(ws)
    if json:
        print_json(found)
    elif isinstance(found, list):
        print_table(("Prompt", "Version", "In force"), ((one.name, one.version, _source(one)) for one in found))
    else:
        say(f"Wrote {found.override}. Edit it and raise its version; delete it to go back to the bundled prompt.")
