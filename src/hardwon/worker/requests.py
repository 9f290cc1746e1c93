"""The requests that the worker answers. Each carries its caller's directory and environment."""

import json
import os
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hardwon.errors import BadInput, HardwonError, Unavailable
from hardwon.project.current import open_current, take_warnings
from hardwon.project.install import recovery
from hardwon.project.sessions import embed, hook
from hardwon.project.workspace import Workspace, open_workspace
from hardwon.public import as_json
from hardwon.worker import client, tool_calls, views
from hardwon.worker.chores import Chores
from hardwon.worker.lane import RightOfWay

# The reply, and what is left to do once it is known whether the caller got it.
Answer = tuple[bytes, Callable[[bool], None] | None]


class Requests:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.right_of_way = RightOfWay()
        self.chores = Chores(home, self.right_of_way)
        self._told: deque[str] = deque(maxlen=200)

    def answer(self, request: Mapping[str, Any]) -> Answer:
        env = {**request.get("env", {}), "HARDWON_HOME": str(self.home)}
        if request.get("op") == "hook":
            return self._hook(request["agent"], request["payload"], env)
        try:
            op, options = request["op"], request.get("options", {})
            if op in tool_calls.OPS:
                result: object = tool_calls.answer(op, options, env, self.chores)
            elif op == "view":
                result = self._view(Path(request["directory"]), env, **options)
            else:
                result = self._call(op, open_workspace(Path(request["directory"]), env=env))
            answer = {"result": as_json(result)}
        except Exception as error:
            if isinstance(error, Unavailable) or not isinstance(error, HardwonError):
                summary = recovery.handle_failure(self.home, str(request.get("op")), error)
            known = error if isinstance(error, HardwonError) else Unavailable(summary, "Run `hardwon doctor`.")
            answer = {"error": as_json(vars(known) | {"kind": type(known).__name__})}
        return json.dumps(answer).encode(), None

    def _view(
        self,
        directory: Path,
        env: Mapping[str, str],
        name: str,
        personal: bool,
        options: Mapping[str, Any],
        zone: list[object],
    ) -> object:
        """None for a caller in another time zone, who then makes the view itself."""
        if zone != client.time_zone():
            return None
        ws = open_current(directory, env, options.get("item_id"), personal)
        view = views.make(name, ws, options)
        if name == "search":
            self.chores.embed(ws)
        return {"view": view, "warnings": take_warnings(ws)}

    def _call(self, op: str, ws: Workspace) -> object:
        if op == "warm":
            embed.warm(ws)
        if op in ("warm", "visit"):
            self.chores.visit(ws, now=True)
        elif op != "ping":
            raise BadInput(f"The worker does not know the request {op!r}.", "Run `hardwon stop`.")
        return os.getpid()

    def _hook(self, agent: str, payload: bytes, env: Mapping[str, str]) -> Answer:
        call, ws = None, None
        try:
            call = hook.read(agent, payload, env)
            if (ws := hook.workspace_of(call, env)) is None:
                return b"", None
            firing = hook.fire(ws, call)
        except Exception as error:
            summary = recovery.handle_failure(self.home, "hook", error, ws)
            if call is None or call.session_id in self._told:
                return b"", None
            self._told.append(call.session_id)
            return hook.failure_notice(call, summary), None

        def afterwards(delivered: bool) -> None:
            try:
                firing.finish(delivered)
            except Exception as error:
                recovery.handle_failure(self.home, "hook", error, ws)
            if not firing.off:
                self.chores.after_hook(ws, call)

        return firing.output, afterwards
