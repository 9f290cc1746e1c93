"""The settings: their defaults, what each accepts, and who may set it."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hardwon.errors import BadInput
from hardwon.model import ENTRY_TYPES, EntryType, entry_type_of

SCOPES = ("24h", "3d", "7d", "30d", "all")
# Each model back end's name, and the module of `hardwon.llm` that holds its `BACKEND`.
BACKENDS = {"claude": "claude_cli", "anthropic": "anthropic_api", "openai": "openai_api"}


@dataclass(frozen=True)
class Settings:
    """The values in force. The key `llm.base_url` is the field `llm_base_url`."""

    context_injection: bool = True
    max_injected_entries: int = 5
    search_scope: str = "7d"
    knowledge_types: tuple[EntryType, ...] = tuple(ENTRY_TYPES)
    show_injections: bool = True
    reminders: bool = True
    redact_terms: tuple[str, ...] = ()
    auto_narrative: bool = False
    kb_max_context_words: int = 2000
    llm_backend: str | None = None
    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_daily_calls: int = 50
    llm_timeout: int = 300
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"

    def value(self, key: str) -> object:
        return getattr(self, _field(key))


def _field(key: str) -> str:
    return key.replace(".", "_")


def _switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "on", "1")


def _count(least: int, most: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        digits = re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", str(value).strip())
        if not digits or not least <= int(digits[1]) <= most:
            raise ValueError(f"a whole number from {least} to {most}")
        return int(digits[1])

    return read


def _choice(options: tuple[str, ...]) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (word := str(value).strip().lower()) not in options:
            raise ValueError(f"one of {', '.join(options)}")
        return word

    return read


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise ValueError("one line of text")
    return value.strip()


def _url(value: object) -> str:
    url = _text(value)
    if not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", url):
        raise ValueError("an http:// or https:// address with no password in it")
    return url


def _optional(read: Callable[[object], str]) -> Callable[[object], str | None]:
    return lambda value: None if str(value).strip().lower() in ("", "none", "off") else read(value)


def _words(value: object) -> tuple[str, ...]:
    try:
        if isinstance(value, str):
            value = json.loads(value) if value.lstrip().startswith("[") else value.split(",")
        if isinstance(value, list | tuple) and all(type(word) in (str, int) for word in value):
            return tuple(dict.fromkeys(_text(str(word)) for word in value if str(word).strip()))
    except (ValueError, RecursionError):
        pass
    raise ValueError("a list of words, or words with commas between them")


def _types(value: object) -> tuple[EntryType, ...]:
    names = _words(value)
    if [name.lower() for name in names] == ["all"]:
        return tuple(ENTRY_TYPES)
    try:
        return tuple(entry_type_of(name) for name in names)
    except BadInput:
        raise ValueError(f"all, or some of {', '.join(ENTRY_TYPES)}") from None


@dataclass(frozen=True)
class Setting:
    read: Callable[[object], Any]
    meaning: str


SETTINGS: dict[str, Setting] = {
    "context_injection": Setting(_switch, "Hand knowledge to the agent without being asked."),
    "max_injected_entries": Setting(_count(1, 5), "The most items injected for one prompt."),
    "search_scope": Setting(_choice(SCOPES), "The period that search looks at first."),
    "knowledge_types": Setting(_types, "The entry types to inject."),
    "show_injections": Setting(_switch, "Show one line that names what was injected."),
    "reminders": Setting(_switch, "Ask the agent to record a lesson when a session has just learnt one."),
    "redact.terms": Setting(_words, "Words to redact from every write. Yours add to the team's."),
    "auto_narrative": Setting(_switch, "Keep a short summary of each finished session."),
    "kb_max_context_words": Setting(_count(100, 100_000), "The word budget of the generated context."),
    "llm.backend": Setting(
        _optional(_choice(tuple(BACKENDS))), "The language model back end; none keeps pipelines off."
    ),
    "llm.model": Setting(_optional(_text), "The model's name at that back end."),
    "llm.base_url": Setting(_optional(_url), "The API's address, for the anthropic and openai back ends."),
    "llm.daily_calls": Setting(_count(0, 100_000), "The most model calls in a day."),
    "llm.timeout": Setting(_count(1, 3600), "The deadline of one model call, in seconds."),
    "embedding.model": Setting(_text, "A Hugging Face model or a local folder; one for the whole machine."),
}


def is_private(key: str) -> bool:
    """Whether a key decides what runs or where text is sent, so that neither a repository nor REST may set it."""
    return key.startswith(("llm.", "embedding."))


def is_machine_wide(key: str) -> bool:
    return key.startswith("embedding.")


def checked_key(key: str) -> str:
    if (plain := key.strip().lower().replace("-", "_")) not in SETTINGS:
        raise BadInput(f"{key[:60]!r} is not a setting.", f"The settings are: {', '.join(SETTINGS)}.", field=key[:60])
    return plain


def checked(key: str, value: object) -> Any:
    """A value as typed on a command line, in YAML or in JSON, in the form that `Settings` holds."""
    try:
        return SETTINGS[checked_key(key)].read(value)
    except ValueError as error:
        raise BadInput(f"{key} must be {error}, not {str(value)[:60]!r}.", field=key) from None


def merged(team: Mapping[str, object], personal: Mapping[str, object]) -> Settings:
    """Personal values win, except that nobody's redaction terms cancel anybody else's."""
    shared = {key: value for key, value in team.items() if not is_private(key)}
    values: dict[str, Any] = {}
    for key, value in (*shared.items(), *personal.items()):
        if key == "redact.terms":
            values["redact_terms"] = tuple(dict.fromkeys(values.get("redact_terms", ()) + checked(key, value)))
        elif key in SETTINGS:
            values[_field(key)] = checked(key, value)
    return Settings(**values)
