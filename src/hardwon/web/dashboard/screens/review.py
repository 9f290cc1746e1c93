"""What waits for a person's judgement, the gaps in the knowledge base, and dismissing many entries at once."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import AwareDatetime

from hardwon.model import Ref
from hardwon.project.entries import dismiss_stale as bulk
from hardwon.project.entries import review
from hardwon.project.entries.detail import detail
from hardwon.project.entries.dismiss_stale import Which
from hardwon.project.entries.grounds import grounds, grounds_of
from hardwon.project.wiki.health import health
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.differences import with_own_words_marked
from hardwon.web.dashboard.forms import Typed
from hardwon.web.dashboard.labels import named
from hardwon.web.dashboard.responses import MOST_AT_ONCE, PAGE_SIZE, Offset, back, base_of, onward, page, to_last_page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Writing

router = APIRouter(prefix=PROJECT + "/review")


@router.get("")
def review_page(request: Request, visit: Reading, offset: Offset = 0) -> Response:
    items = review.review_queue(visit.ws, limit=PAGE_SIZE + 1, offset=offset)
    if offset and not items:
        return to_last_page(request, offset, review.review_count(visit.ws))
    others = [item for item in items[:PAGE_SIZE] if item.conflict_id is None]
    # Conflicts head the queue, so the same window finds the same ones.
    conflicts = review.list_conflicts(visit.ws, limit=PAGE_SIZE, offset=offset)
    return page(
        request,
        visit,
        "entries/review",
        conflicts=[(pair, *grounds_of(visit.ws, [pair.older, pair.newer])) for pair in conflicts],
        items=others,
        grounds=grounds(visit.ws, [item.id for item in others]),
        excerpts={item.id: detail(visit.ws, str(item.id)).excerpt for item in others if item.id.kind == "excerpt"},
        more=len(items) > PAGE_SIZE,
        offset=offset,
        marked=with_own_words_marked,
    )


@router.get("/gaps")
def gaps_page(request: Request, visit: Reading) -> Response:
    gaps = health(visit.ws).gaps
    listed = grounds(visit.ws, [Ref("entry", number) for gap in gaps for number in gap.entry_ids])
    claims = {ref.id: about for ref, about in listed.items()}
    return page(request, visit, "entries/gaps", gaps=gaps, claims=claims)


@router.get("/dismiss")
def dismissal_page(request: Request, visit: Writing, which: Which = "stale") -> Response:
    found = bulk.would_dismiss(visit.ws, which)
    return page(request, visit, "entries/dismiss", which=which, entries=found[:MOST_AT_ONCE], total=len(found))


@router.post("/dismiss")
def dismiss_shown(
    request: Request, visit: Writing, which: Annotated[Which, Form()], ids: Annotated[tuple[int, ...], Form()] = ()
) -> Response:
    dismissed, to = bulk.dismiss_stale(visit.ws, which, set(ids)), f"{base_of(visit)}/review"
    if not dismissed:
        return onward(request, to, Outcome("Nothing was dismissed.", tone="warn"))
    undo_fields = {"time": dismissed[0].updated_at.isoformat()}
    return onward(request, to, Outcome(f"Dismissed {named(dismissed)}.", f"{to}/restore", undo_fields))


@router.post("/restore")
def restore_dismissed(request: Request, visit: Writing, time: Annotated[AwareDatetime, Form()]) -> Response:
    return back(request, visit, Outcome(f"Restored {named(bulk.undo(visit.ws, time))}."))


@router.post("/{conflict_id}")
def resolve(request: Request, visit: Writing, conflict_id: str, resolution: Typed) -> Response:
    settled = review.resolve(visit.ws, conflict_id, resolution)
    return back(request, visit, Outcome(settled.summary, f"{base_of(visit)}/review/{settled.id}/reopen"))


@router.post("/{conflict_id}/reopen")
def reopen(request: Request, visit: Writing, conflict_id: str) -> Response:
    return back(request, visit, Outcome(review.reopen(visit.ws, conflict_id).summary))
