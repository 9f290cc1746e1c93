from collections import Counter
from typing import Annotated

import typer

from hardwon.cli.entry_text import counted_by_kind
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, PersonalFlag, at_terminal, print_json, say, warn
from hardwon.errors import BadInput
from hardwon.project.entries.forget import Forgot
from hardwon.project.entries.forget_personal import forget_everywhere
from hardwon.project.team import login

_MOST_NAMED = 20


def _described(forgot: Forgot) -> str:
    if not forgot.erased:
        return "no entry or excerpt"
    kinds = Counter(ref.kind if ref.fact is None else "fact" for ref in forgot.erased)
    names = ", ".join(map(str, forgot.erased[:_MOST_NAMED]))
    if len(forgot.erased) > _MOST_NAMED:
        names += ", …"
    return f"{counted_by_kind(kinds)} ({names})"


def _print_plan(planned: Forgot, team: bool) -> None:
    say(f"This erases {_described(planned)}.")
    if team:
        say("It also goes from the team server and from every member's store.")
    for ref in planned.dismissed:
        say(f"{ref} will be dismissed, because this erases the entry that superseded it.")


def _print_outcome(forgot: Forgot) -> None:
    say(f"Erased {_described(forgot)}, and cleared the snapshots, logs and backups.")
    for ref, dismissal in zip(forgot.dismissed, forgot.dismissals, strict=True):
        say(f"{dismissal} `hardwon dismiss {ref} --undo` brings it back.")
    if forgot.still_held_by:
        warn("These were left as they are, and may still hold it:")
    for holder in forgot.still_held_by:
        warn(f"  {holder.kind} {holder.name}")


def command(
    item_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="K042, K042.3 or X017.")] = None,
    session: Annotated[str | None, typer.Option(help="All that came from this session.")] = None,
    matching: Annotated[str | None, typer.Option(help="Every entry and excerpt that holds this text.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    team: Annotated[
        bool, typer.Option("--team", help="Also on the team server and for every member. For the project's admins.")
    ] = False,
    personal: PersonalFlag = False,
    json: JsonFlag = False,
) -> None:
    """It goes from the store, its indexes and backups, snapshots and logs, and `sync` does not bring it back.

    This cannot be undone; `dismiss` can. Files in git are listed, not changed. A team server and
    teammates keep their copies, unless you give --team.
    """
    if team and (session is not None or personal):
        raise BadInput("Sessions and personal rules never reach a team.", "Give --team an entry's id or --matching.")
    ws = here(item_id, personal=personal)
    if dry_run or (at_terminal() and not yes and not json):
        planned = forget_everywhere(ws, item_id, session, matching, dry_run=True)
        if json:
            print_json(planned)
            return
        _print_plan(planned, team)
        if dry_run or not typer.confirm("It cannot be undone. Go on?"):
            return
    if team:
        forgot = login.forget_for_team(ws, item_id, matching)
        about_the_team = "The team server has forgotten it too, and each member does at their next exchange."
    else:
        forgot = forget_everywhere(ws, item_id, session, matching)
        about_the_team = "The team server and teammates keep what was shared. An admin can erase that with --team."
    if json:
        print_json(forgot)
        return
    _print_outcome(forgot)
    if login.status(ws):
        say(about_the_team)
