"""Making vectors. Keywords are indexed as things are written; vectors follow, a little at a time."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from hardwon.errors import Unavailable
from hardwon.model import Progress, no_progress
from hardwon.project.workspace import Workspace
from hardwon.recall.eligibility import vet
from hardwon.recall.items import Item, load
from hardwon.recall.match import calibration
from hardwon.recall.match.query import query
from hardwon.recall.match.relevance import by_terms, with_meaning
from hardwon.recall.passage_vectors import vectors_for
from hardwon.store import index
from hardwon.store.index import backlog
from hardwon.store.reindex import reindex
from hardwon.store.sessions import timeline
from hardwon.text.embeddings import Embedder, is_present, load_embedder, require_embedder
from hardwon.text.redaction import redactor

if TYPE_CHECKING:
    from hardwon.store.index.vectors import Vector

STEP = "Making vectors"
_STEP_SECONDS = 0.25
_STEP_ITEMS = 32
_BATCH = 128
_MOST_CORES = 8
_LOOK_AGAIN_SECONDS = 0.1
# A thread gives up the interpreter for each passage and query, and by default would wait 5 ms to get it back.
SWITCH_SECONDS = 0.0002


def embedder_of(ws: Workspace) -> Embedder | None:
    """The model, if it is on this machine. This never downloads."""
    return load_embedder(ws.settings.embedding_model, env=ws.env)


def embedder_name(ws: Workspace) -> str | None:
    """The model in use, or None while search runs on keywords alone. It does not load the model."""
    return ws.settings.embedding_model if is_present(ws.settings.embedding_model, ws.env) else None


def unindexed(ws: Workspace) -> int:
    """How many items have no vectors from the configured model."""
    with ws.db.read() as tx:
        return backlog.count(tx, ws.settings.embedding_model)


def _waiting(ws: Workspace, model: str, limit: int) -> dict[int, Item | None]:
    """By document id. A document whose item has gone is given no rows, and so leaves the backlog too."""
    with ws.db.read() as tx:
        refs = backlog.next_items(tx, model, limit)
        items = load(tx, refs.values())
    return {document: items.get(ref) for document, ref in refs.items()}


def _rows(embedder: Embedder, item: Item | None) -> "Vector":
    return vectors_for(item, embedder) if item else embedder.embed([])


def _store(ws: Workspace, embedder: Embedder, made: Mapping[int, "Vector"]) -> None:
    from hardwon.store.index import vectors

    with ws.db.write() as tx:
        vectors.put(tx, embedder.name, made)


def _embed_batch(ws: Workspace, embedder: Embedder, pool: Executor) -> int:
    """Embed the next items on the pool's threads, and say how many they were. The caller holds the backlog's lock."""
    waiting = _waiting(ws, embedder.name, _BATCH)
    if waiting:
        _store(ws, embedder, dict(zip(waiting, pool.map(partial(_rows, embedder), waiting.values()), strict=True)))
    return len(waiting)


def _cores() -> int:
    return min(os.cpu_count() or 1, _MOST_CORES)


def _renew_if_outdated(ws: Workspace) -> None:
    with ws.db.read() as tx:
        outdated = index.is_outdated(tx)
    if outdated:
        with ws.db.write() as tx:
            reindex(tx)


def calibrate(ws: Workspace, embedder: Embedder) -> None:
    """Measure how close chance matches come, if the project has grown since that was done."""
    with ws.db.read() as tx:
        if backlog.count(tx, embedder.name) or not calibration.is_due(tx, embedder.name):
            return
        measured = calibration.measure(tx, embedder)
    with ws.db.write() as tx:
        calibration.keep(tx, measured)


def embed_some(ws: Workspace) -> int:
    """Embed for a moment, on one core, and say how many items were done.

    That is 0 when nothing is left, when the model is not here, or when another process is at it.
    """
    _renew_if_outdated(ws)
    embedder = embedder_of(ws) if unindexed(ws) else None
    if embedder is None:
        return 0
    with backlog.turn(ws.db, wait=False) as mine:
        if not mine:
            return 0
        done, deadline = {}, time.monotonic() + _STEP_SECONDS
        for document, item in _waiting(ws, embedder.name, _STEP_ITEMS).items():
            done[document] = _rows(embedder, item)
            if time.monotonic() > deadline:
                break
        _store(ws, embedder, done)
        calibrate(ws, embedder)
    return len(done)


def embed_all(ws: Workspace, progress: Progress = no_progress) -> str | None:
    """Download the model if need be, and embed everything. Without a model, returns why, for the user to read."""
    _renew_if_outdated(ws)
    try:
        if not embedder_name(ws):
            progress("Downloading the embedding model", 0, None)
        embedder = require_embedder(ws.settings.embedding_model, download=True, env=ws.env)
    except Unavailable as error:
        return str(error)
    with backlog.turn(ws.db, wait=True), ThreadPoolExecutor(_cores()) as pool:
        done, total = 0, unindexed(ws)
        while made := _embed_batch(ws, embedder, pool):
            done += made
            progress(STEP, done, max(total, done))
        calibrate(ws, embedder)
    return None


@contextmanager
def alongside(ws: Workspace) -> Iterator[None]:
    """Embed on the other cores what the block stores, for someone who waits. `embed_all` then does the rest."""
    _renew_if_outdated(ws)
    ended, usual_interval = threading.Event(), sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    with ThreadPoolExecutor(1) as thread:
        embedding = thread.submit(_keep_up, ws, ended)
        try:
            yield
        finally:
            ended.set()
            sys.setswitchinterval(usual_interval)
    # A model that is missing, or a store that is busy, is for `embed_all` to try again and report.
    with suppress(Unavailable):
        embedding.result()


def _keep_up(ws: Workspace, ended: threading.Event) -> None:
    with ThreadPoolExecutor(max(1, _cores() - 1)) as pool:
        while not ended.wait(_LOOK_AGAIN_SECONDS):
            while not ended.is_set() and unindexed(ws):
                embedder = require_embedder(ws.settings.embedding_model, env=ws.env)
                with backlog.turn(ws.db, wait=True):
                    _embed_batch(ws, embedder, pool)


def warm(ws: Workspace) -> None:
    """Load all that the first prompt would otherwise wait for."""
    embedder = embedder_of(ws)
    with ws.db.read() as tx:
        timeline.of(tx)
        asked, found = by_terms(tx, query(tx, "Why does this fail?", embedder), index.Filter())
        if embedder:
            found = with_meaning(tx, asked, index.Filter(), found)
        vet(tx, ws.checkout, (each.item for each in found))
    redactor.warm()
