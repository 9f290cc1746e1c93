"""Listening on a port."""

import socket

import uvicorn
from fastapi import FastAPI

from hardwon.errors import Unavailable

DEFAULT_PORT = 7420


def listen(host: str, port: int) -> socket.socket:
    """Bound before the server runs, so that a failure is one line and a browser opened at once is not refused."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise Unavailable(f"Cannot listen on {host}, port {port}: {cause}.", "Try another --host or --port.") from None
    # Without this, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    # There is no access log, because addresses hold searches and one-time links.
    config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False, ws="none")
    config.timeout_graceful_shutdown = 10
    return uvicorn.Server(config)
