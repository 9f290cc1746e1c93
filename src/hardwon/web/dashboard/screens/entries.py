"""Finding and reading entries and excerpts."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from hardwon.choices import one_of
from hardwon.errors import NotFound
from hardwon.model import Ref
from hardwon.project.entries import detail, lifecycle
from hardwon.project.entries.grounds import Grounds, grounds, grounds_for
from hardwon.project.entries.review import doubts
from hardwon.project.sessions import search
from hardwon.project.sessions.activity import known_sessions
from hardwon.project.sessions.search import Result
from hardwon.project.team.place import place_in_team
from hardwon.project.workspace import Workspace
from hardwon.web.dashboard.markup import rendered
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, base_of, onward, own_path, page, to_last_page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Writing

router = APIRouter(prefix=PROJECT + "/entries")

# The overview's counts link to these, so each must list just what is counted there.
_STATES: dict[str, dict[str, Any]] = {
    "active": {"claim_class": "claim", "freshness": "current", "live": True},
    "pending": {"pending": True},
    "claims": {"claim_class": "claim", "live": True},
    "evidence": {"claim_class": "evidence", "live": True},
    "current": {"freshness": "current", "live": True},
    "stale": {"freshness": "stale", "live": True},
    "archived": {"freshness": "archived", "live": True},
    "superseded": {"superseded": True, "dismissed": False},
    "notes": {"claim_class": "note", "dismissed": False},
    "dismissed": {"dismissed": True},
}
_NEAREST = 5
_EXCERPTS = 5
_EXCHANGES_AROUND = 2


def _excerpts(ws: Workspace, query: str, nearest: bool) -> list[Result]:
    """The excerpts to show below the entries.

    Search always has a best answer, so beside entries that hold the query's words, an excerpt must hold one too.
    """
    if ws.checkout is None:
        return []
    words, excerpts = query.lower().split(), []
    for result in search.search(ws, query, scope="all", limit=PAGE_SIZE).results:
        holds_a_word = any(word in result.text.lower() for word in words)
        if result.kind == "excerpt" and (nearest or holds_a_word):
            excerpts.append(result)
    return excerpts[:_EXCERPTS]


@router.get("")
def entries_page(
    request: Request,
    visit: Reading,
    q: str = "",
    entry_type: Annotated[str, Query(alias="type")] = "",
    show: str = "",
    offset: Offset = 0,
) -> Response:
    """Half-typed words are matched as they are. Only when nothing holds them does meaning take over."""
    state = _STATES[one_of(show, _STATES, "a state", "show")] if show else {}
    wanted = lifecycle.entry_filter(entry_type=entry_type, search=q, **state)
    found = lifecycle.list_entries(visit.ws, wanted, limit=PAGE_SIZE + 1, offset=offset)
    if offset and not found:
        return to_last_page(request, offset, lifecycle.count_entries(visit.ws, wanted))
    # Counting all entries, or those that hold a word, would read every row at each keystroke.
    total = lifecycle.count_entries(visit.ws, wanted) if (show or entry_type) and not q else None
    open_ended = bool(q.strip()) and not show and not offset
    nearest = open_ended and not found
    if nearest:
        found = search.search_entries(visit.ws, q, entry_type or None, include_stale=True, limit=_NEAREST)
    return page(
        request,
        visit,
        "entries/entries",
        entries=found,
        doubts=doubts(visit.ws),
        total=total,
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
    return page(request, visit, "entries/entry_form", about=None, shown={}, then=f"{base_of(visit)}/entries")


def _fields(about: Grounds) -> dict[str, str]:
    """What the form for an entry, a finding or one fact is drawn with."""
    entry = about.entry
    if about.id.fact:
        return {"content": about.facts[0].text}
    text = {f"fact-{fact.number}": fact.text for fact in entry.facts} or {"content": entry.content}
    return text | {
        "title": entry.title,
        "entry_type": entry.entry_type,
        "confidence": f"{entry.confidence:g}",
        "tags": ", ".join(entry.tags),
    }


@router.get("/{item_id}/edit")
def edit_entry_page(request: Request, visit: Writing, item_id: str, then: str = "") -> Response:
    """`then` is the page to return to."""
    about = grounds_for(visit.ws, item_id)
    then = own_path(then, f"{base_of(visit)}/entries/{about.entry.id}")
    return page(request, visit, "entries/entry_form", about=about, shown=_fields(about), then=then)


@router.get("/{item_id}")
def item_page(request: Request, visit: Reading, item_id: str) -> Response:
    found = detail.detail(visit.ws, item_id, section="conversation")
    if found.entry and found.fact:
        return onward(request, f"{base_of(visit)}/entries/{found.entry.id}#fact-{found.fact}")
    if entry := found.entry:
        return page(
            request,
            visit,
            "entries/entry",
            found=found,
            entry=entry,
            body=rendered(visit, entry.content),
            place=place_in_team(visit.ws),
            facts=list(grounds(visit.ws, [Ref("entry", entry.id, fact.number) for fact in entry.facts]).values()),
            sessions=known_sessions(visit.ws, (source.session for source in entry.sources)),
        )
    excerpt = found.excerpt
    if excerpt is None:
        raise NotFound(f"There is no entry {item_id[:80]} in this project.")
    position = next((at for at, other in enumerate(found.conversation) if other.id == excerpt.id), 0)
    around = found.conversation[max(0, position - _EXCHANGES_AROUND) : position + _EXCHANGES_AROUND + 1]
    return page(
        request,
        visit,
        "entries/excerpt",
        found=found,
        excerpt=excerpt,
        reply=rendered(visit, excerpt.reply),
        around=around,
        sessions=known_sessions(visit.ws, [excerpt.session_id]),
    )
