"""The API's reference page, read off its OpenAPI document."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from hardwon.web.dashboard.responses import plain_page

router = APIRouter()


def _type_of(schema: Mapping[str, Any]) -> Markup:
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" or ").join(_type_of(option) for option in schema["anyOf"])
    if "enum" in schema:
        return Markup(" | ").join(schema["enum"])
    if schema.get("type") == "array":
        return Markup("list of {}").format(_type_of(schema["items"]))
    return Markup.escape(schema.get("format") or schema.get("type", "any"))


@router.get("/docs")
def reference(request: Request) -> Response:
    document = request.app.openapi()
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            groups.setdefault(operation.get("tags", ["Other"])[0], []).append(
                operation | {"path": path, "method": method}
            )
    return plain_page(request, "reference", groups=groups, schemas=document["components"]["schemas"], type_of=_type_of)
