from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.compile_text import print_diff
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, say
from hardwon.project.wiki.rules import RulesProposal, rules


def _print(proposal: RulesProposal) -> None:
    print_diff(proposal.diff)
    if proposal.diff:
        say()
    for verb, listed in (("add", proposal.added), ("remove", proposal.removed), ("skip", proposal.passed_over)):
        for rule in listed:
            say(f"{verb:<7}{rule.id}: {rule.reason}", dim=True)
    if proposal.applied:
        say(f"Changed {proposal.file}. Review it and commit it.")
    elif proposal.diff:
        say("Nothing was changed. Add --apply to write this.")
    else:
        say(f"Nothing to propose for {proposal.file}.")
        say("A rule is proven once it is pinned, found useful, or said in two sessions. `hardwon rules ID` takes any.")


def command(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Propose these entries, proven or not.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="The file to change; by default AGENTS.md, or CLAUDE.md if only that exists.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write the change.")] = False,
    json: JsonFlag = False,
) -> None:
    """It also offers to take out a rule that it once added, and that no longer holds."""
    proposal = rules(here(), ids or (), file, apply=apply)
    if json:
        print_json(proposal)
    else:
        _print(proposal)
