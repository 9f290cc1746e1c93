"""Reading and changing settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from hardwon.checkout.team_config import TeamConfig, read_config, write_config
from hardwon.errors import BadInput
from hardwon.project.workspace import Workspace, team_settings
from hardwon.settings import SETTINGS, checked, checked_key, is_private, merged
from hardwon.store import preferences

_TERMS = "redact.terms"


@dataclass(frozen=True)
class SettingInForce:
    key: str
    value: object
    source: Literal["default", "team", "personal"]
    meaning: str


def _of_the_team(ws: Workspace) -> dict[str, object]:
    return team_settings(ws.db.store, ws.db.project_id, read_config(ws.checkout) if ws.checkout else TeamConfig())


def described(ws: Workspace) -> list[SettingInForce]:
    team = _of_the_team(ws)
    personal = preferences.load(ws.db.store, ws.db.project_id)
    settings = merged(team, personal)
    found = []
    for key, setting in SETTINGS.items():
        source: Literal["default", "team", "personal"] = "default"
        if key in personal:
            source = "personal"
        elif key in team:
            source = "team"
        found.append(SettingInForce(key, settings.value(key), source, setting.meaning))
    return found


def current(ws: Workspace) -> dict[str, object]:
    """Every setting's value as it is now, which is later than `ws.settings`."""
    return {setting.key: setting.value for setting in described(ws)}


def change(
    ws: Workspace, values: Mapping[str, object], *, team: bool = False, remote: bool = False
) -> dict[str, object]:
    """Set all of these or none, and return what is then in force. A `remote` caller is one who came over HTTP."""
    values = {checked_key(key): checked(key, value) for key, value in values.items()}
    private = next(filter(is_private, values), None)
    if remote and private:
        raise BadInput(
            f"{private} cannot be set over the network.", f"Run `hardwon set {private} VALUE`.", field=private
        )
    if not team:
        preferences.save(ws.db.store, ws.db.project_id, values)
    elif ws.checkout:
        write_config(ws.checkout, values)
    else:
        raise BadInput("Team settings live in a checkout, and this project has none here.")
    return current(ws)


def fixed_terms(ws: Workspace) -> tuple[str, ...]:
    """The redacted terms that come from the team, which no personal value can take away."""
    return merged(_of_the_team(ws), {}).redact_terms


def editable(ws: Workspace) -> dict[str, object]:
    """What a form may show and change: the settings in force that may be set remotely, without the fixed terms."""
    values = {key: value for key, value in current(ws).items() if not is_private(key)}
    own = preferences.load(ws.db.store, ws.db.project_id).get(_TERMS, ())
    return values | {_TERMS: checked(_TERMS, own)}


def apply_edits(ws: Workspace, shown: Mapping[str, object], wanted: Mapping[str, object]) -> list[str]:
    """Save what a person changed in a form that had `shown` these `editable` values, and return those keys.

    What somebody else has changed meanwhile stays. In a list, only the items that were added or taken out count.
    """
    changes = {}
    for key, now in editable(ws).items():
        if key not in shown or key not in wanted:
            continue
        before, after = checked(key, shown[key]), checked(key, wanted[key])
        if isinstance(now, tuple) and set(before) != set(after):
            kept = [item for item in now if item in after or item not in before]
            changes[key] = [*kept, *(item for item in after if item not in before)]
        elif not isinstance(now, tuple) and before != after:
            changes[key] = after
    change(ws, changes, remote=True)
    return list(changes)


def reset(ws: Workspace, key: str) -> None:
    """Drop a personal value, so that the team's or the default holds again."""
    preferences.remove(ws.db.store, ws.db.project_id, checked_key(key))
