"""Recent sessions: what each was given, and what was learnt from it."""

from fastapi import APIRouter, Request, Response

from hardwon.project.sessions import activity
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, page
from hardwon.web.dashboard.visitors import PROJECT, Reading

router = APIRouter(prefix=PROJECT + "/sessions")


@router.get("")
def sessions_page(request: Request, visit: Reading, branch: str = "", offset: Offset = 0) -> Response:
    found = activity.recent_sessions(visit.ws, branch or None, limit=PAGE_SIZE + 1, offset=offset)
    return page(
        request,
        visit,
        "sessions/sessions",
        days=activity.by_day_and_branch(found[:PAGE_SIZE]),
        branches=activity.branches(visit.ws),
        branch=branch,
        offset=offset,
        more=len(found) > PAGE_SIZE,
    )


@router.get("/{session_id:path}")
def session_page(request: Request, visit: Reading, session_id: str) -> Response:
    return page(request, visit, "sessions/session", session=activity.session_detail(visit.ws, session_id))
