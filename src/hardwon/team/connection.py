"""Talking to a team server, and naming the cause when that fails."""

import ssl
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import httpx2
from pydantic import BaseModel, ValidationError
from socksio import SOCKSError

from hardwon.errors import (
    BadInput,
    Forbidden,
    HardwonError,
    NotFound,
    Refused,
    Unauthenticated,
    Unavailable,
    first_line,
)
from hardwon.proxies import is_loopback, prepare_proxies
from hardwon.team.logins import Login
from hardwon.team.wire import PROTOCOL, Changes, Push, Receipt

Shape = TypeVar("Shape", bound=BaseModel)

_TIMEOUT = httpx2.Timeout(30, connect=3)
_LATER = "Local work goes on, and is exchanged later."
_FAILURES: dict[int, tuple[type[HardwonError], str]] = {
    400: (BadInput, ""),
    401: (Unauthenticated, "Ask the server's admin for a new token, then run `hardwon login` again."),
    403: (Forbidden, ""),
    404: (NotFound, "Check the address, and run `hardwon login` again."),
    409: (Refused, ""),
    413: (BadInput, ""),
    422: (BadInput, ""),
}


class _Project(BaseModel):
    id: str


def checked_url(url: str) -> str:
    try:
        split = urlsplit(url := url.strip().rstrip("/"))
        usable = split.scheme in ("http", "https") and split.hostname and split.port != 0 and httpx2.URL(url)
    except (ValueError, httpx2.InvalidURL):
        usable = False
    if not usable or "@" in split.netloc or split.query or split.fragment:
        raise BadInput("That is not a server's address.", "It looks like https://hardwon.example.com.", field="url")
    return url


def is_in_the_clear(url: str) -> bool:
    return url.startswith("http:") and not is_loopback(urlsplit(url).hostname or "")


def _direct_transport(url: str) -> httpx2.HTTPTransport:
    """Plain HTTP gets a TLS context that trusts nobody, since loading the certificates takes as long as an exchange."""
    if url.startswith("http:"):
        return httpx2.HTTPTransport(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return httpx2.HTTPTransport()


def _client_for(login: Login) -> httpx2.Client:
    headers = {"Authorization": f"Bearer {login.token}"}
    if is_loopback(urlsplit(login.url).hostname or ""):
        # Given a transport, the client takes no proxy from the environment.
        return httpx2.Client(headers=headers, timeout=_TIMEOUT, transport=_direct_transport(login.url))
    prepare_proxies()
    return httpx2.Client(headers=headers, timeout=_TIMEOUT)


class Connection:
    def __init__(self, login: Login) -> None:
        if not (login.token.isascii() and login.token.isprintable() and login.token):
            raise BadInput("That is not a token.", "The server's admin makes one with `hardwon token create`.")
        self.login = login
        self._http = _client_for(login)
        self._exchange = f"/api/v1/projects/{quote(login.project, safe='')}/exchange"

    def close(self) -> None:
        self._http.close()

    def _failure(self, response: httpx2.Response) -> HardwonError:
        server, status = self.login.url, response.status_code
        try:
            said = str(response.json()["error"]["message"])[:500]
        except (ValueError, KeyError, TypeError):
            if status >= 500 or status == 429:
                return Unavailable(f"The team server {server} is not answering (HTTP {status}).", _LATER)
            if status == 413:
                return BadInput(f"A proxy in front of {server} refused a request as too large.", "It must allow 2 MB.")
            moved = f" It points to {response.headers['location'][:200]}." if response.has_redirect_location else ""
            return BadInput(f"{server} is not a hardwon server (HTTP {status}).{moved}", "Check the address.")
        if status == 401:
            said = "This machine's token is unknown or has been revoked."
        kind, hint = _FAILURES.get(status, (Unavailable, _LATER))
        return kind(f"The team server {server} answered: {said}", hint)

    def _call(self, shape: type[Shape], method: str, path: str, **request: Any) -> Shape:
        try:
            response = self._http.request(method, self.login.url + path, **request)
        except (httpx2.HTTPError, SOCKSError) as error:
            cause = first_line(error)
            raise Unavailable(f"The team server {self.login.url} cannot be reached: {cause}.", _LATER) from None
        if not response.is_success:
            raise self._failure(response)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise BadInput(
                f"{self.login.url} does not answer as a hardwon server of this version.",
                "Check the address, and that both ends are up to date.",
            ) from None

    def project_for(self, name: str, git_remote: str) -> str:
        return self._call(_Project, "POST", "/api/v1/projects", json={"name": name, "git_remote": git_remote}).id

    def changes(self, since: int, after: str | None, seen: int) -> Changes:
        asked = {"protocol": PROTOCOL, "client": self.login.client, "since": since, "after": after, "seen": seen}
        return self._call(Changes, "GET", self._exchange, params={k: v for k, v in asked.items() if v is not None})

    def push(self, push: Push) -> Receipt:
        headers = {"Content-Type": "application/json"}
        return self._call(Receipt, "POST", self._exchange, content=push.model_dump_json().encode(), headers=headers)
