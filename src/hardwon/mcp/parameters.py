"""A tool's parameters, read from its signature: their JSON Schema, and the check of a call's arguments."""

import inspect
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from hardwon.errors import BadInput

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def _parameters(tool: Callable[..., str]) -> list[inspect.Parameter]:
    """All but the first, which is the call itself."""
    return list(inspect.signature(tool).parameters.values())[1:]


def schema_of(tool: Callable[..., str]) -> dict[str, Any]:
    properties, required = {}, []
    for parameter in _parameters(tool):
        properties[parameter.name] = _schema(parameter.annotation)
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        else:
            properties[parameter.name]["default"] = parameter.default
    schema: dict[str, Any] = {"type": "object", "properties": properties}
    if required:
        schema["required"] = required
    return schema


def _schema(annotation: Any) -> dict[str, Any]:
    """Written out here because msgspec's own schemas leave the type off an enum, and some models' APIs need it."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        meta = inner[1]
        said = {"minimum": meta.ge, "maximum": meta.le, "description": meta.description}
        return _schema(inner[0]) | {key: value for key, value in said.items() if value is not None}
    if origin in (Union, UnionType):
        return {"anyOf": [_schema(each) for each in inner]}
    if origin is Literal:
        return {"type": "string", "enum": list(inner)}
    if origin is list:
        return {"type": "array", "items": _schema(inner[0])}
    return {"type": _JSON_TYPES[annotation]}


def checked(tool: Callable[..., str], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that the tool takes, in its types. Models often quote a number, so "5" is 5."""
    values = {}
    for parameter in _parameters(tool):
        name = parameter.name
        if name not in arguments:
            if parameter.default is parameter.empty:
                raise BadInput(f"`{name}` is missing.", field=name)
            continue
        try:
            values[name] = msgspec.convert(arguments[name], parameter.annotation, strict=False)
        except ValueError as error:
            raise BadInput(f"`{name}`: {error}.", _choices(parameter.annotation), field=name) from None
    return values


def _choices(annotation: Any) -> str:
    schema = _schema(annotation)
    words = [word for each in schema.get("anyOf", [schema]) for word in each.get("enum", ())]
    return f"Use one of: {', '.join(words)}." if words else ""
