"""What the worker does between requests: capture, vectors, the drain, the team exchange and backups."""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from pathlib import Path

from hardwon.project.entries import check
from hardwon.project.install import recovery
from hardwon.project.install.init_state import is_set_up
from hardwon.project.models import pipelines
from hardwon.project.sessions import hook, sync
from hardwon.project.sessions.embed import embed_some, embedder_name, unindexed, warm
from hardwon.project.sessions.hook import HookCall
from hardwon.project.team import login
from hardwon.project.workspace import Workspace, reopened
from hardwon.worker.lane import Lane, RightOfWay

# When a turn ends its last answer is often not on disk yet, so the transcript is read again a little later.
_READ_AFTER_SECONDS = (0.1, 2.0)
_CATCH_UP_EVERY_SECONDS = 300
_NODES_EVERY_SECONDS = 5
_EXCHANGE_EVERY_SECONDS = 60
_ACTIVE_FOR_SECONDS = 15 * 60

Step = Callable[[Workspace], object]


def _place(ws: Workspace) -> tuple[str, Path | None]:
    """Two clones can be one project, and each has sessions and commits of its own."""
    return ws.db.project_id, ws.checkout.main_root if ws.checkout else None


def _if_set_up(step: Step) -> Step:
    """Asked when the job falls due, which may be after an `uninstall`."""
    return lambda ws: step(ws) if ws.checkout and is_set_up(ws.checkout) else None


class Chores:
    """Slow work that waits on a network has a lane of its own, so that it never holds up capture."""

    def __init__(self, home: Path, right_of_way: RightOfWay) -> None:
        self._home, self._give_way = home, right_of_way.give_way
        self._local, self._model, self._team = Lane("capture"), Lane("model"), Lane("team")
        self._active: dict[str, tuple[Workspace, float]] = {}
        self._last_run: dict[Hashable, float] = {}

    @property
    def busy(self) -> bool:
        return self._local.busy or self._model.busy or self._team.busy

    def _add(self, lane: Lane, doing: str, ws: Workspace, step: Step, delay: float = 0, key: object = None) -> None:
        def job() -> None:
            self._give_way()
            try:
                if ws.checkout is None or ws.checkout.root.is_dir():
                    step(reopened(ws))
            except Exception as error:
                recovery.handle_failure(self._home, doing, error, ws)

        lane.add((doing, _place(ws), key), job, delay)

    def _due(self, doing: str, ws: Workspace, every: float) -> bool:
        key, now = (doing, _place(ws)), time.monotonic()
        if key in self._last_run and now - self._last_run[key] < every:
            return False
        self._last_run[key] = now
        return True

    def _embed_a_step(self, ws: Workspace) -> None:
        if embed_some(ws):
            self.embed(ws)

    def embed(self, ws: Workspace) -> None:
        """One small step at a time, so that prompts and new turns get in between."""
        self._add(self._local, "indexing", ws, self._embed_a_step)

    def _catch_up(self, ws: Workspace) -> None:
        # The first prompt usually follows within seconds, and should not be the one to load the model.
        warm(ws)
        sync.sync(ws, progress=self._give_way)
        self.embed(ws)
        self._add(self._local, "anchors", ws, check.warm_anchors)
        self._add(self._local, "review of anchors", ws, check.queue_gone_anchors)
        self._add(self._local, "backup", ws, recovery.back_up_if_due)

    def _exchange(self, ws: Workspace) -> None:
        if login.exchange_quietly(ws):
            self.embed(ws)

    def _keep_in_step(self, ws: Workspace) -> None:
        if self._due("exchange", ws, _EXCHANGE_EVERY_SECONDS):
            self._add(self._team, "team exchange", ws, self._exchange)
            self._add(self._model, "drain", ws, _if_set_up(pipelines.drain_waiting))

    def visit(self, ws: Workspace, *, now: bool = False) -> None:
        """Someone is at work in this project. Agents without hooks, and new commits, are read from here."""
        self._active[ws.db.project_id] = (ws, time.monotonic())
        if self._due("catch up", ws, _CATCH_UP_EVERY_SECONDS) or now:
            self._add(self._local, "capture", ws, _if_set_up(self._catch_up))
        elif self._due("nodes", ws, _NODES_EVERY_SECONDS):
            # A hook looks at only some files of a large folder. Opening the workspace for any job looks at all.
            self.embed(ws)
        self._keep_in_step(ws)

    def after_hook(self, ws: Workspace, call: HookCall) -> None:
        def capture(fresh: Workspace) -> None:
            hook.capture(fresh, call)
            self.embed(fresh)

        if call.kind in ("turn_end", "session_end"):
            for delay in _READ_AFTER_SECONDS:
                self._add(
                    self._local, "capture", ws, _if_set_up(capture), delay, (call.transcript_path, call.kind, delay)
                )
        if call.kind == "session_end":
            self._add(
                self._model, "drain", ws, _if_set_up(pipelines.drain_waiting), _READ_AFTER_SECONDS[-1] + 1, "ended"
            )
        self.visit(ws, now=call.kind == "session_start")

    def tick(self) -> None:
        """Called while no request comes. Projects that were in use lately still hear from their team."""
        for project_id, (ws, seen) in list(self._active.items()):
            if time.monotonic() - seen > _ACTIVE_FOR_SECONDS:
                del self._active[project_id]
                continue
            self._keep_in_step(ws)
            self._local.add(("look", project_id), partial(self._embed_if_behind, ws))

    def _embed_if_behind(self, ws: Workspace) -> None:
        """Commands write to the store without telling us. A store that fails is reported by the next real job."""
        with suppress(Exception):
            if embedder_name(ws) and unindexed(ws):
                self.embed(ws)
