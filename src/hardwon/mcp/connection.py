"""JSON-RPC over a pair of streams, one message a line."""

import json
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from hardwon.model import MAX_LINE_BYTES

Message = dict[str, Any]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class ProtocolError(Exception):
    """A request that is answered with a JSON-RPC error."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        super().__init__(message)
        self.fields: Message = {"code": code, "message": message}
        if data is not None:
            self.fields["data"] = data


# Gives the result for a method and its parameters, or raises `ProtocolError`.
Answer = Callable[[str, Message], Message]


class Connection:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._writing = threading.Lock()
        self._awaited: dict[str, SimpleQueue[Message]] = {}

    def serve(self, answer: Answer, is_quick: Callable[[str], bool]) -> None:
        """Answer requests until the input ends. Quick methods are answered in order, and each other in a thread."""
        threads: list[threading.Thread] = []
        while line := self._incoming.readline(MAX_LINE_BYTES):
            request = self._request_in(line)
            if request is None:
                continue
            if is_quick(request["method"]):
                self._respond(request, answer)
                continue
            threads = [thread for thread in threads if thread.is_alive()]
            threads.append(threading.Thread(target=self._respond, args=(request, answer), daemon=True))
            threads[-1].start()
        for waiting in list(self._awaited.values()):
            waiting.put({})
        for thread in threads:
            thread.join()

    def ask(self, method: str, seconds: float) -> object:
        """The other side's result for a request of ours. None if it refuses, or does not answer in time."""
        name = str(uuid.uuid4())
        self._awaited[name] = SimpleQueue()
        try:
            self._send({"id": name, "method": method})
            return self._awaited[name].get(timeout=seconds).get("result")
        except Empty:
            return None
        finally:
            del self._awaited[name]

    def _request_in(self, line: bytes) -> Message | None:
        """The request on a line. Anything else is dealt with here: a response, a notification or a broken line."""
        if line.isspace():
            return None
        try:
            message = self._parsed(line)
        except ProtocolError as error:
            self._send({"id": None, "error": error.fields})
            return None
        if isinstance(message.get("method"), str):
            return message if "id" in message else None
        if "result" not in message and "error" not in message:
            self._send({"id": message.get("id"), "error": ProtocolError(INVALID_REQUEST, "No method is named.").fields})
        elif waiting := self._awaited.get(str(message.get("id"))):
            waiting.put(message)
        return None

    def _parsed(self, line: bytes) -> Message:
        if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = self._incoming.readline(MAX_LINE_BYTES)
            raise ProtocolError(INVALID_REQUEST, f"A message is longer than {MAX_LINE_BYTES >> 20} MB.")
        try:
            message = json.loads(line.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            raise ProtocolError(PARSE_ERROR, "A line is not JSON.") from None
        if not isinstance(message, dict):
            raise ProtocolError(INVALID_REQUEST, "A message must be one JSON object.")
        return message

    def _respond(self, request: Message, answer: Answer) -> None:
        try:
            parameters = request.get("params") or {}
            if not isinstance(parameters, dict):
                raise ProtocolError(INVALID_PARAMS, "`params` must be an object.")
            response = {"result": answer(request["method"], parameters)}
        except ProtocolError as error:
            response = {"error": error.fields}
        except Exception as error:
            response = {"error": ProtocolError(INTERNAL_ERROR, f"hardwon failed: {type(error).__name__}.").fields}
        self._send({"id": request["id"], **response})

    def _send(self, message: Message) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode() + b"\n"
        # An agent that has gone has closed our input too, which ends `serve`.
        with self._writing, suppress(OSError):
            self._outgoing.write(line)
            self._outgoing.flush()
