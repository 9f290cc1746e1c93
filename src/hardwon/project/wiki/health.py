"""The health of a project's knowledge base."""

from hardwon.project.entries.check import queue_gone_anchors
from hardwon.project.workspace import Workspace
from hardwon.wiki.health_score import Health, assess, tally

__all__ = ["Health"]


def health(ws: Workspace) -> Health:
    """Counted once for each revision of the project, so that asking again costs the same at any size."""
    queue_gone_anchors(ws)
    with ws.db.read() as tx:
        return assess(tx, ws.checkout, ws.settings.kb_max_context_words, [str(problem) for problem in ws.problems])


def pending_count(ws: Workspace) -> int:
    with ws.db.read() as tx:
        return tally(tx).counts.pending
