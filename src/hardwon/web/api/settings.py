"""A project's settings, but for those that decide what runs on the server or where text is sent."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import ConfigDict, Field, create_model

from hardwon.model import EntryType
from hardwon.project import settings
from hardwon.public import as_json
from hardwon.settings import SCOPES, SETTINGS
from hardwon.web.api.callers import PROJECT, Administering, Reading
from hardwon.web.api.shapes import Body, Reply, Text

router = APIRouter(prefix=PROJECT + "/settings", tags=["Settings"])

_TYPES: dict[str, Any] = {
    "context_injection": bool,
    "max_injected_entries": Annotated[int, Field(json_schema_extra={"minimum": 1, "maximum": 5})],
    "search_scope": Annotated[Text, Field(json_schema_extra={"enum": list(SCOPES)})],
    "knowledge_types": list[EntryType],
    "show_injections": bool,
    "reminders": bool,
    "redact.terms": list[Text],
    "auto_narrative": bool,
    "kb_max_context_words": Annotated[int, Field(json_schema_extra={"minimum": 100, "maximum": 100_000})],
}


class _Partial(Body):
    # Other keys go on to the library, which says why each is refused.
    model_config = ConfigDict(extra="allow", json_schema_extra={"additionalProperties": False})


def _fields(default: Any) -> dict[str, Any]:
    return {key: (kind, Field(default, description=SETTINGS[key].meaning)) for key, kind in _TYPES.items()}


Settings = create_model("Settings", __base__=Reply, **_fields(...))
SettingsChange = create_model("SettingsChange", __base__=_Partial, **_fields(None))


@router.get("", response_model=Settings)
def get_settings(ws: Reading) -> Any:
    """The settings in force."""
    return as_json(settings.current(ws))


@router.put("", response_model=Settings)
def change_settings(ws: Administering, body: SettingsChange) -> Any:  # type: ignore[valid-type]
    """Change the settings that are given, all or none. `llm.*` and `embedding.*` cannot be set here. For admins."""
    return as_json(settings.change(ws, _Partial.model_dump(body, exclude_unset=True), remote=True))
