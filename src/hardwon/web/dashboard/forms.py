"""Reading a posted form, and telling which of its fields the person changed."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Form, Request
from pydantic import AfterValidator
from starlette.datastructures import FormData

from hardwon.errors import BadInput
from hardwon.web.api.shapes import storable


def _as_typed(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return storable(text).replace("\r\n", "\n")


Typed = Annotated[str, Form(), AfterValidator(_as_typed)]


@dataclass(frozen=True)
class Edits:
    """A form whose hidden field `shown` has, as JSON, the values that it was drawn with."""

    form: FormData
    shown: dict[str, Any]

    def typed(self, name: str) -> str:
        try:
            return _as_typed(str(self.form.get(name, "")))
        except ValueError as error:
            raise BadInput(f"{name} {error}.", field=name) from None

    def changed(self, name: str) -> str | None:
        """The field's text; or None if it was left as it was, so that a change by somebody else is not undone."""
        if name not in self.form or self.typed(name) == self.shown.get(name):
            return None
        return self.typed(name)


async def _edits(request: Request) -> Edits:
    form = await request.form()
    try:
        shown = json.loads(str(form.get("shown", "{}")))
    except (ValueError, RecursionError):
        shown = None
    if not isinstance(shown, dict):
        raise BadInput("This form is damaged.", "Reload the page and try again.", field="shown")
    return Edits(form, shown)


Edited = Annotated[Edits, Depends(_edits)]
