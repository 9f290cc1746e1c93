"""The second half of `init`: reading the project's past, and what to show a person who has just arrived."""

import re
from dataclasses import dataclass

from hardwon.errors import Unavailable
from hardwon.model import Entry, Progress, no_progress
from hardwon.project.sessions import embed, sync
from hardwon.project.sessions.sync import SyncReport
from hardwon.project.wiki.compile import best_candidates
from hardwon.project.workspace import Workspace
from hardwon.store import entry_lists, excerpts
from hardwon.text.embeddings import require_embedder
from hardwon.text.tokens import STOP_WORDS

_CANDIDATES = 3
_QUERY_WORDS = 3
# Only what is safe between double quotes in any shell.
_WORD = re.compile(r"[^\W\d_][\w./-]{2,28}\w")
_DULL = {*STOP_WORDS, "always", "never"}
_REDACTED = re.compile(r"\[REDACTED:[^\]]*\]")


@dataclass(frozen=True)
class Welcome:
    """`claims` counts those that the project already has, such as from its node files. `offline` is why no model."""

    report: SyncReport
    claims: int
    candidates: tuple[Entry, ...]
    query: str | None
    unindexed: int
    offline: str | None


def learn(ws: Workspace, progress: Progress = no_progress) -> Welcome:
    """Read everything and fetch the embedding model. The vectors are left to the worker."""
    report = sync.sync(ws, progress=progress, parallel=True)
    offline = _fetch_model(ws, progress)
    candidates = tuple(best_candidates(ws, _CANDIDATES))
    with ws.db.read() as tx:
        claims = entry_lists.count(tx, entry_lists.ACTIVE)
        recent = entry_lists.matching(tx, entry_lists.Filter(live=True), newest_first=True, limit=5)
        texts = [entry.title for entry in (*candidates, *recent)] + [one.said for one in excerpts.where(tx, limit=20)]
    query = next(filter(None, map(_query_from, texts)), None)
    return Welcome(report, claims, candidates, query, 0 if offline else embed.unindexed(ws), offline)


def _fetch_model(ws: Workspace, progress: Progress) -> str | None:
    if embed.embedder_name(ws):
        return None
    progress("Downloading the embedding model", 0, None)
    try:
        require_embedder(ws.settings.embedding_model, download=True, env=ws.env)
    except Unavailable as error:
        return str(error)
    return None


def _query_from(text: str) -> str | None:
    """A few of the text's most telling words, in their order."""
    found = _WORD.findall(_REDACTED.sub(" ", text[:200]))
    words = list(dict.fromkeys(word for word in found if word.lower() not in _DULL))
    longest = sorted(words, key=len, reverse=True)[:_QUERY_WORDS]
    return " ".join(word for word in words if word in longest) if len(words) > 1 else None
