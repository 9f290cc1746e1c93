from typing import Annotated

import typer

from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, print_json, print_table, say, warn
from hardwon.errors import BadInput
from hardwon.project import settings as project_settings
from hardwon.project.settings import SettingInForce
from hardwon.project.workspace import Workspace
from hardwon.settings import checked_key

_NOTES = {
    "redact.terms": "This holds for new writes. `hardwon forget --matching TERM` erases what is already stored.",
    "embedding.model": "Run `hardwon sync` to fetch the model and make the vectors again.",
    "llm.backend": "With a back end, this project's new sessions are sent to the model; `llm.daily_calls` caps that.",
}


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value)


def _print_caveats(ws: Workspace, changed: SettingInForce, team: bool) -> None:
    """Say where a change does less than the person may expect."""
    if team and changed.source == "personal":
        warn(f"Written to config.yaml, but your own value comes first: `hardwon set --reset {changed.key}`.")
    if changed.key == "redact.terms" and not team:
        fixed = project_settings.fixed_terms(ws)
        if fixed:
            say(f"The team's terms stay, whatever yours are: {', '.join(fixed)}.", color="yellow")
    if changed.value and changed.key in _NOTES:
        say(_NOTES[changed.key], dim=True)


def command(
    key: Annotated[str | None, typer.Argument(help="The setting. With none, all are listed.")] = None,
    value: Annotated[str | None, typer.Argument(help="Its new value; commas separate a list.")] = None,
    team: Annotated[bool, typer.Option("--team", help="Write it to the repository's config.yaml.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Drop your own value of KEY.")] = False,
    auto_narrative: Annotated[
        bool | None, typer.Option("--auto-narrative/--no-auto-narrative", help="Summarise each finished session.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Your own values hold for this project, and win over the team's."""
    ws = here()
    if key:
        key = checked_key(key)
    changes: dict[str, object] = {}
    if auto_narrative is not None:
        changes["auto_narrative"] = auto_narrative
    if reset:
        if not key or value is not None or team:
            raise BadInput("--reset takes one setting, with no value and no --team.", "Run `hardwon set --reset KEY`.")
        project_settings.reset(ws, key)
    elif key and value is not None:
        changes[key] = value
    project_settings.change(ws, changes, team=team and bool(changes))
    named = {*changes, key} - {None}
    settings = [setting for setting in project_settings.described(ws) if not named or setting.key in named]
    if json:
        print_json(settings)
    elif not named:
        print_table(["Setting", "Value", "From"], ((s.key, _shown(s.value), s.source) for s in settings), wrap="Value")
    else:
        for setting in settings:
            say(f"{setting.key} = {_shown(setting.value)} ({setting.source})")
            if setting.key in changes:
                _print_caveats(ws, setting, team)
