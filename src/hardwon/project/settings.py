"""Reading and changing settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from hardwon.checkout.team_config import read_config, write_config
from hardwon.errors import BadInput
from hardwon.project.workspace import Workspace
from hardwon.settings import SETTINGS, checked, checked_key, is_private, merged
from hardwon.store import preferences


@dataclass(frozen=True)
class SettingInForce:
    key: str
    value: object
    source: Literal["default", "team", "personal"]
    meaning: str


def described(ws: Workspace) -> list[SettingInForce]:
    team = read_config(ws.checkout).values if ws.checkout else {}
    personal = preferences.load(ws.db.store, ws.db.project_id)
    settings = merged(team, personal)
    return [
        SettingInForce(
            key,
            settings.value(key),
            "personal" if key in personal else "team" if key in team else "default",
            setting.meaning,
        )
        for key, setting in SETTINGS.items()
    ]


def current(ws: Workspace) -> dict[str, object]:
    """Every setting's value as it is now, which is later than `ws.settings`."""
    return {setting.key: setting.value for setting in described(ws)}


def change(
    ws: Workspace, values: Mapping[str, object], *, team: bool = False, remote: bool = False
) -> dict[str, object]:
    """Set all of these or none, and return what is then in force. A `remote` caller is one who came over HTTP."""
    values = {checked_key(key): checked(key, value) for key, value in values.items()}
    if remote and (private := next((key for key in values if is_private(key)), None)):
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


def reset(ws: Workspace, key: str) -> None:
    """Drop a personal value, so that the team's or the default holds again."""
    preferences.remove(ws.db.store, ws.db.project_id, checked_key(key))
