"""What waits for a person's judgement."""

from fastapi import APIRouter, Request, Response

from hardwon.project.entries import review
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.differences import with_own_words_marked
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, back, page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Typed, Writing

router = APIRouter(prefix=PROJECT + "/review")


@router.get("")
def review_page(request: Request, visit: Reading, offset: Offset = 0) -> Response:
    items = review.review_queue(visit.ws, limit=PAGE_SIZE + 1, offset=offset)
    return page(
        request,
        visit,
        "entries/review",
        # Conflicts head the queue, so the same window finds the same ones.
        conflicts=review.list_conflicts(visit.ws, limit=PAGE_SIZE, offset=offset),
        items=[item for item in items[:PAGE_SIZE] if item.conflict_id is None],
        more=len(items) > PAGE_SIZE,
        offset=offset,
        marked=with_own_words_marked,
    )


@router.post("/{conflict_id}")
def resolve(request: Request, visit: Writing, conflict_id: str, resolution: Typed) -> Response:
    settled = review.resolve(visit.ws, conflict_id, resolution)
    newer, older = settled.newer.label, settled.older.label
    messages = {"replace": f"{newer} replaces {older}.", "reject": f"Kept {older} and dismissed {newer}."}
    return back(request, visit, Outcome(messages.get(str(settled.resolution), f"Kept both {older} and {newer}.")))
