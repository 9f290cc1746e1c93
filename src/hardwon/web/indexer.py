"""Giving new entries their vectors in the background, since a server has no worker beside it."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from hardwon.errors import Unavailable
from hardwon.logbook import log_failure
from hardwon.project.sessions.embed import embed_some, embedder_name
from hardwon.project.workspace import Workspace
from hardwon.text.embeddings import require_embedder

# Reading a project also catches up, on what a copy that was killed had left undone.
_CATCH_UP_EVERY = timedelta(minutes=5)
_DOWNLOAD_EVERY = timedelta(hours=1)


class Indexer:
    """One thread, on which projects take turns a batch at a time."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="indexer")
        self._lock = threading.Lock()
        self._waiting: set[str] = set()
        self._last_asked: dict[str, datetime] = {}
        self._last_download: datetime | None = None
        self._stopped = False

    def written(self, ws: Workspace) -> None:
        with self._lock:
            self._last_asked[ws.db.project_id] = ws.db.clock()
            if not self._stopped and ws.db.project_id not in self._waiting:
                self._waiting.add(ws.db.project_id)
                self._thread.submit(self._embed, ws)

    def read(self, ws: Workspace) -> None:
        last = self._last_asked.get(ws.db.project_id)
        if last is None or ws.db.clock() - last > _CATCH_UP_EVERY:
            self.written(ws)

    def _embed(self, ws: Workspace) -> None:
        with self._lock:
            self._waiting.discard(ws.db.project_id)
        try:
            if embedder_name(ws):
                if embed_some(ws):
                    self.written(ws)
            elif self._last_download is None or ws.db.clock() - self._last_download > _DOWNLOAD_EVERY:
                self._last_download = ws.db.clock()
                # On a thread of its own, which stopping the server does not wait for.
                threading.Thread(target=self._download, args=(ws,), daemon=True).start()
        except Exception as error:
            log_failure(ws.home, "Embedding failed in the server", error, ws.db.redactor)

    def _download(self, ws: Workspace) -> None:
        try:
            require_embedder(ws.settings.embedding_model, download=True, env=ws.env)
        except Unavailable as error:
            logging.getLogger("uvicorn.error").warning("%s", error)
        else:
            self.written(ws)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self._thread.shutdown(cancel_futures=True)
