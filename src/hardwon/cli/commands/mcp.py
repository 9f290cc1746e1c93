import os
import sys
import threading
from pathlib import Path
from typing import BinaryIO

from hardwon.mcp.caller import Caller
from hardwon.mcp.connection import Connection
from hardwon.mcp.server import Server
from hardwon.worker import tool_calls


def command() -> None:
    """Agents run this themselves, once `hardwon init` has registered it."""
    directory = str(Path.cwd())
    connection = Connection(*_private_streams())
    threading.Thread(target=tool_calls.announce, args=(Caller(directory),), daemon=True).start()
    Server(connection, directory, os.environ, tool_calls.run_in_worker).run()


def _private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Take stdin and stdout for the protocol alone, so that no library or child process reads or prints there."""
    incoming = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    outgoing = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return incoming, outgoing
