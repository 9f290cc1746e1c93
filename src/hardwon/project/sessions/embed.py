"""Making vectors. Keywords are indexed as things are written; vectors follow, a little at a time."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

from hardwon.errors import Unavailable
from hardwon.model import Progress, no_progress
from hardwon.project.workspace import Workspace
from hardwon.recall.eligibility import vet
from hardwon.recall.items import load
from hardwon.recall.match import calibration
from hardwon.recall.match.query import embedded
from hardwon.recall.match.relevance import by_terms, with_meaning
from hardwon.recall.passages import passages_of
from hardwon.store import index
from hardwon.store.index import backlog
from hardwon.store.reindex import reindex
from hardwon.store.sessions import timeline
from hardwon.text.embeddings import Embedder, is_present, load_embedder, require_embedder
from hardwon.text.redaction import redactor

STEP = "Making vectors"
_STEP_SECONDS = 0.25
_BATCH = 256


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


def _waiting(ws: Workspace, model: str, limit: int) -> dict[int, list[str]]:
    with ws.db.read() as tx:
        refs = backlog.next_items(tx, model, limit)
        items = load(tx, refs.values())
    texts = {ref: [passage.text for passage in passages_of(item)] for ref, item in items.items()}
    return {document: texts.get(ref, []) for document, ref in refs.items()}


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
    if not unindexed(ws) or not (embedder := embedder_of(ws)):
        return 0
    from hardwon.store.index import vectors

    with backlog.turn(ws.db, wait=False) as mine:
        if not mine:
            return 0
        done, deadline = {}, time.monotonic() + _STEP_SECONDS
        for document, texts in _waiting(ws, embedder.name, 16).items():
            done[document] = embedder.embed(texts)
            if time.monotonic() > deadline:
                break
        with ws.db.write() as tx:
            vectors.put(tx, embedder.name, done)
        calibrate(ws, embedder)
    return len(done)


def embed_all(ws: Workspace, progress: Progress = no_progress) -> str | None:
    """Download the model if need be, and embed everything. Without a model, returns why, for the user to read."""
    from hardwon.store.index import vectors

    _renew_if_outdated(ws)
    try:
        if not embedder_name(ws):
            progress("Downloading the embedding model", 0, None)
        embedder = require_embedder(ws.settings.embedding_model, download=True, env=ws.env)
    except Unavailable as error:
        return str(error)
    with backlog.turn(ws.db, wait=True), ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        done, total = 0, unindexed(ws)
        while waiting := _waiting(ws, embedder.name, _BATCH):
            made = {}
            for document, rows in zip(waiting, pool.map(embedder.embed, waiting.values()), strict=True):
                made[document] = rows
                done += 1
                progress(STEP, done, max(total, done))
            with ws.db.write() as tx:
                vectors.put(tx, embedder.name, made)
        calibrate(ws, embedder)
    return None


def warm(ws: Workspace) -> None:
    """Load all that the first prompt would otherwise wait for."""
    redactor.warm()
    embedder = embedder_of(ws)
    with ws.db.read() as tx:
        timeline.of(tx)
        asked, found = by_terms(tx, "Why does this fail?", None, index.Filter())
        if embedder:
            found = with_meaning(tx, embedded(asked, embedder), index.Filter(), found)
        vet(tx, ws.checkout, (each.item for each in found))
