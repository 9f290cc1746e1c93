"""The proxy variables of the environment, which the HTTP clients read for themselves."""

import ipaddress
import os

from hardwon.errors import Unavailable

_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_SCHEMES = ("http", "https", "socks5", "socks5h")


def prepare_proxies() -> None:
    """Call this before making an HTTP client, which would crash on a proxy whose scheme it does not know."""
    for name in _VARIABLES:
        # The lower-case spelling wins, in every client.
        variable = name.lower() if name.lower() in os.environ else name
        scheme, has_scheme, address = os.environ.get(variable, "").partition("://")
        if not has_scheme or scheme.lower() in _SCHEMES:
            continue
        if scheme.lower() != "socks":
            raise Unavailable(
                f"{variable} names a {scheme[:20]}:// proxy, which hardwon cannot use.",
                "Give an http://, https:// or socks5:// proxy there, or unset it.",
            )
        # This is how GNOME writes a SOCKS 5 proxy.
        os.environ[variable] = f"socks5://{address}"


def is_loopback(host: str) -> bool:
    """Whether a host is this machine, which a proxy elsewhere could not reach."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
