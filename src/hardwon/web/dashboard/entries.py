"""Finding and reading entries and excerpts."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from hardwon.errors import NotFound
from hardwon.project.entries import detail, lifecycle
from hardwon.project.sessions import search
from hardwon.project.sessions.search import Result
from hardwon.project.workspace import Workspace
from hardwon.web.dashboard.markup import rendered
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Writing

router = APIRouter(prefix=PROJECT + "/entries")

State = Literal["", "claims", "pending", "evidence", "stale", "archived", "notes", "dismissed"]

_STATES: dict[State, dict[str, Any]] = {
    "claims": {"claim_class": "claim"},
    "pending": {"pending": True},
    "evidence": {"claim_class": "evidence"},
    "stale": {"freshness": "stale", "dismissed": False},
    "archived": {"freshness": "archived", "dismissed": False},
    "notes": {"claim_class": "note", "dismissed": False},
    "dismissed": {"dismissed": True},
}
_NEAREST = 5
_EXCERPTS = 5
_EXCHANGES_AROUND = 2


def _excerpts(ws: Workspace, query: str, nearest: bool) -> list[Result]:
    """Search always has a best answer. Beside entries that hold the words, an excerpt must hold one too."""
    if ws.checkout is None:
        return []
    found = search.search(ws, query, scope="all", limit=PAGE_SIZE).results
    words = query.lower().split()
    return [
        result
        for result in found
        if result.kind == "excerpt" and (nearest or any(word in result.text.lower() for word in words))
    ][:_EXCERPTS]


@router.get("")
def entries_page(
    request: Request,
    visit: Reading,
    q: str = "",
    entry_type: Annotated[str, Query(alias="type")] = "",
    show: State = "",
    offset: Offset = 0,
) -> Response:
    """Half-typed words are matched as they are. Only when nothing holds them does meaning take over."""
    wanted = lifecycle.entry_filter(entry_type=entry_type, search=q, **_STATES.get(show, {}))
    found = lifecycle.list_entries(visit.ws, wanted, limit=PAGE_SIZE + 1, offset=offset)
    open_ended = bool(q.strip()) and not show and not offset
    if nearest := open_ended and not found:
        found = search.search_entries(visit.ws, q, entry_type or None, include_stale=True, limit=_NEAREST)
    return page(
        request,
        visit,
        "entries/entries",
        entries=found,
        nearest=nearest,
        excerpts=_excerpts(visit.ws, q, nearest) if open_ended and not entry_type else [],
        q=q,
        entry_type=entry_type,
        show=show,
        states=_STATES,
        offset=offset,
    )


@router.get("/new")
def new_entry_page(request: Request, visit: Writing) -> Response:
    return page(request, visit, "entries/entry_form", entry=None)


@router.get("/{entry_id}/edit")
def edit_entry_page(request: Request, visit: Writing, entry_id: str) -> Response:
    return page(request, visit, "entries/entry_form", entry=lifecycle.get_entry(visit.ws, entry_id))


@router.get("/{item_id}")
def item_page(request: Request, visit: Reading, item_id: str) -> Response:
    found = detail.detail(visit.ws, item_id, section="conversation")
    if entry := found.entry:
        return page(request, visit, "entries/entry", found=found, entry=entry, body=rendered(visit, entry.content))
    if not (excerpt := found.excerpt):
        raise NotFound(f"There is no entry {item_id[:80]} in this project.")
    place = next((at for at, other in enumerate(found.conversation) if other.id == excerpt.id), 0)
    around = found.conversation[max(0, place - _EXCHANGES_AROUND) : place + _EXCHANGES_AROUND + 1]
    return page(
        request,
        visit,
        "entries/excerpt",
        found=found,
        excerpt=excerpt,
        reply=rendered(visit, excerpt.reply),
        around=around,
    )
