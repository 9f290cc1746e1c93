"""Proxies on 127.0.0.1 that record where they were asked to connect. Neither ever connects beyond this machine."""

import selectors
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def _serving(handle):
    """Gives the port, and the list to which `handle` adds."""
    asked = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                handle(self.request, asked)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server.server_address[1], asked
        finally:
            server.shutdown()


def _refuse(caller, asked):
    asked.append(caller.recv(4096).split(b"\r\n")[0].decode(errors="replace"))
    caller.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


def refusing_proxy():
    """An HTTP proxy that notes the first line of each request, and refuses it."""
    return _serving(_refuse)


def _relay(caller, asked):
    def read(size):
        return caller.recv(size, socket.MSG_WAITALL)

    read(read(2)[1])
    caller.sendall(b"\x05\x00")
    assert read(4)[3] == 3, "the host must be given by name"
    asked.append(read(read(1)[0]).decode())
    with socket.create_connection(("127.0.0.1", int.from_bytes(read(2), "big"))) as server:
        caller.sendall(b"\x05\x00\x00\x01" + bytes(6))
        other = {caller: server, server: caller}
        waiting = selectors.PollSelector()
        for end in other:
            waiting.register(end, selectors.EVENT_READ)
        while True:
            ready = waiting.select()[0][0].fileobj
            if not (data := ready.recv(1 << 16)):
                return
            other[ready].sendall(data)


def socks_proxy():
    """A SOCKS 5 proxy that notes each host's name, and takes every name for 127.0.0.1."""
    return _serving(_relay)
