"""What every request passes before any route sees it, and the headers that every response carries."""

from urllib.parse import parse_qsl

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.errors import BadInput, Forbidden, HardwonError, TooLarge
from hardwon.model import MAX_REQUEST_BYTES
from hardwon.web.address import Address
from hardwon.web.errors import failure_of

HEALTH_PATH = "/healthz"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # With "no-referrer", browsers would send `Origin: null` with our own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _check_sender(headers: Headers, address: Address) -> None:
    host = headers.get("host", "")
    if not address.answers_to(host):
        raise Forbidden(
            f"This server does not answer to the name {host[:100]!r}.",
            "If that is its name, start it with --public-url.",
            field="Host",
        )
    if "origin" in headers and not address.is_own(headers["origin"], host):
        raise Forbidden(
            "Pages of other sites may not call this server.",
            "If it stands behind a proxy, start it with --public-url.",
            field="Origin",
        )


def _check_address(scope: Scope) -> None:
    """PostgreSQL cannot hold or compare a NUL."""
    parameters = parse_qsl(scope["query_string"].decode("latin-1"))
    for name, value in [("path", scope["path"]), *parameters]:
        if "\0" in value:
            raise BadInput(f"{name} must not hold a NUL character.", field=name)


async def _whole_body(headers: Headers, receive: Receive) -> Message:
    """The body as one message, read no further than the limit whatever length it declares."""
    too_large = TooLarge(f"A request may be at most {MAX_REQUEST_BYTES // 2**20} MB.", field="body")
    declared = headers.get("content-length", "")
    if declared.isdecimal() and (len(declared) > 18 or int(declared) > MAX_REQUEST_BYTES):
        raise too_large
    body, more = bytearray(), True
    while more:
        message = await receive()
        if message["type"] != "http.request":
            return message
        body += message.get("body", b"")
        if len(body) > MAX_REQUEST_BYTES:
            raise too_large
        more = message.get("more_body", False)
    return {"type": "http.request", "body": bytes(body)}


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._address = address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    sent.setdefault(name, value)
                if scope["path"].startswith("/static/"):
                    sent["Cache-Control"] = "no-cache"
            await send(message)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        headers = Headers(scope=scope)
        try:
            # A load balancer asks after a copy's health by whatever name it knows it.
            if scope["path"] != HEALTH_PATH:
                _check_sender(headers, self._address)
            _check_address(scope)
            unread = [await _whole_body(headers, receive)]
        except HardwonError as error:
            return await failure_of(error).as_response()(scope, receive, send_with_headers)
        return await self._app(scope, receive_again, send_with_headers)
