"""What a browser holds: its sign-in, the proof that a form is ours, and the outcome of its last action."""

import base64
import hmac
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Literal

from fastapi import Request, Response

Kind = Literal["session", "outcome"]


@dataclass(frozen=True)
class Outcome:
    """Shown once, on the page that follows an action. Posting `undo_fields` to `undo` takes the action back."""

    message: str
    undo: str | None = None
    undo_fields: Mapping[str, str] = field(default_factory=dict)
    tone: Literal["good", "warn"] = "good"


def _is_secure(request: Request) -> bool:
    return bool(request.app.state.site.address.secure)


def _name(request: Request, kind: Kind) -> str:
    # Browsers let no other host, not even a sibling domain, set a cookie with this prefix.
    return f"{'__Host-' if _is_secure(request) else ''}hardwon-{kind}"


def read(request: Request, kind: Kind) -> str:
    return request.cookies.get(_name(request, kind), "")


def write(request: Request, response: Response, kind: Kind, value: str, life: timedelta) -> None:
    seconds = int(life.total_seconds())
    response.set_cookie(_name(request, kind), value, seconds, secure=_is_secure(request), httponly=True, samesite="lax")


def clear(request: Request, response: Response, kind: Kind) -> None:
    write(request, response, kind, "", timedelta())


def _signature(request: Request, text: str) -> str:
    """Keyed by the sign-in itself, so that copies of the server need share no secret."""
    return hmac.new(read(request, "session").encode(), text.encode(), "sha256").hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def form_proof(request: Request) -> str:
    return _signature(request, "form")


def is_form_proof(request: Request, given: str) -> bool:
    return _same(given, form_proof(request))


def leave_outcome(request: Request, response: Response, outcome: Outcome) -> None:
    # A browser drops a cookie of more than 4 KB.
    values = asdict(outcome) | {"message": outcome.message[:500]}
    text = base64.urlsafe_b64encode(json.dumps(values, ensure_ascii=False).encode()).decode().rstrip("=")
    write(request, response, "outcome", f"{text}.{_signature(request, text)}", timedelta(minutes=1))


def last_outcome(request: Request) -> Outcome | None:
    text, _, signature = read(request, "outcome").partition(".")
    if not read(request, "session") or not _same(signature, _signature(request, text)):
        return None
    try:
        return Outcome(**json.loads(base64.urlsafe_b64decode(text + "==")))
    except ValueError:
        return None
