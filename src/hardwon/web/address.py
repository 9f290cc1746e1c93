"""The names by which this server may be reached, and the pages that may call it."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from hardwon.errors import BadInput
from hardwon.proxies import is_loopback

LOOPBACK = "127.0.0.1"
_DEFAULT_PORTS = {"http": 80, "https": 443}


def _origin(url: str) -> tuple[str, str, int] | None:
    """Scheme, host and port, if that is all that the URL holds."""
    try:
        parts = urlsplit(url)
        if parts.username is None and parts.hostname and parts.path in ("", "/") and not parts.query:
            return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]
    except (ValueError, KeyError):
        pass
    return None


def _as_number(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(LOOPBACK if host == "localhost" else host)
    except ValueError:
        return None


@dataclass(frozen=True)
class Address:
    """`host` is where the server listens, and `public_url` what people type when a proxy stands before it."""

    host: str = LOOPBACK
    public_url: str | None = None

    def __post_init__(self) -> None:
        if self.public_url is not None and _origin(self.public_url) is None:
            raise BadInput(
                f"{self.public_url!r} is not a server's address.",
                "Give --public-url a scheme and a host with no path, such as https://kb.example.com.",
            )

    @property
    def _public(self) -> tuple[str, str, int] | None:
        return _origin(self.public_url or "")

    @property
    def secure(self) -> bool:
        return self._public is not None and self._public[0] == "https"

    def answers_to(self, host_header: str) -> bool:
        """Whether a request is for this server. Another site can point a name at this machine, but not a number."""
        asked = _origin(f"http://{host_header}")
        if asked is None:
            return False
        name = asked[1]
        if is_loopback(name) or name == self.host.lower() or (self._public and name == self._public[1]):
            return True
        return not is_loopback(self.host) and _as_number(name) is not None

    def is_own(self, origin_header: str, host_header: str) -> bool:
        """Whether a page is ours. The port counts, because other programs serve pages on this machine too."""
        origin = _origin(origin_header)
        own = self._public if self._is_public(host_header) else _origin(f"http://{host_header}")
        return origin is not None and origin in (own, self._public)

    def _is_public(self, host_header: str) -> bool:
        asked = _origin(f"http://{host_header}")
        return asked is not None and self._public is not None and asked[1] == self._public[1]
