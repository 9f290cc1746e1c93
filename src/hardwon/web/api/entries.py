"""Entries and their lifecycle."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import Field

from hardwon.errors import NotFound
from hardwon.model import ClaimClass, EntryType, Freshness
from hardwon.project.entries import add, lifecycle
from hardwon.project.entries import dismiss_stale as bulk
from hardwon.project.sessions import search as sessions_search
from hardwon.public import as_json
from hardwon.web.api.callers import PROJECT, Reading, Writing
from hardwon.web.api.shapes import Body, Paged, Reply, Text, Time, errors
from hardwon.web.errors import blaming

router = APIRouter(prefix=PROJECT + "/entries", tags=["Entries"])

EntryId = Annotated[str, Path(description="`42`, `K042`, a node id or a uid.")]
OfType = Annotated[EntryType | None, Query(alias="type")]


class Fact(Reply):
    number: int
    text: str


class Source(Reply):
    time: Time = Field(description="When it was said.")
    speaker: str
    agent: str | None
    session: str | None
    commit: str | None
    file: str | None
    branch: str | None
    quote: str | None


class Anchor(Reply):
    path: str
    symbol: str | None
    fact: int | None


class Entry(Reply):
    id: int = Field(description="Unique in this project on this server.")
    uid: str = Field(description="The same on every machine.")
    project_id: str
    entry_type: EntryType
    title: str
    content: str
    facts: list[Fact]
    tags: list[str]
    confidence: float
    claim_class: ClaimClass
    freshness_class: Freshness
    pinned: bool
    session_id: str | None
    sources: list[Source]
    anchors: list[Anchor]
    paths: list[str] = Field(description="Globs that confine it to part of the repository.")
    node_id: str | None
    created_at: Time
    updated_at: Time
    last_relevant_at: Time
    compiled_at: Time | None
    dismissed: bool
    superseded_by: int | None
    supersession_reason: str | None


class AddedEntry(Entry):
    outcome: str = Field(description="`added`, or `repeat` if this is an entry that already said the same.")
    reason: str = Field(description="Why it has its class.")
    next_step: str
    redactions: list[str] = Field(description="The rules by which text was taken out.")


class NewEntry(Body):
    content: Text = Field(min_length=1, examples=["Prices are stored in cents, because floats lose pennies."])
    entry_type: EntryType
    confidence: float | None = Field(None, ge=0, le=1, description="By default 0.9.")
    session_id: Text | None = Field(None, max_length=200)
    claim_class: ClaimClass | None = Field(
        None,
        description="With none: a claim if it passes every gate, else a note. "
        "`note` and `evidence` are taken as given; `claim` faces the gates, and falls to evidence.",
    )


class EntryChange(Body):
    dismissed: bool


class Correction(Body):
    content: Text | None = Field(None, description="For a finding, name one of its facts in the path: `K042.3`.")
    title: Text | None = Field(None, description="An empty one is made from the text.")
    entry_type: EntryType | None = None
    tags: list[Text] | None = None
    confidence: float | None = Field(None, ge=0, le=1)


class CorrectedEntry(Entry):
    changed: bool
    notices: list[str] = Field(description="What else came of it, such as a conflict that began or ended.")


class Supersession(Body):
    superseded_by_id: int | Text = Field(description="The entry that replaces this one.")
    reason: Text = Field(min_length=1)


class Dismissals(Reply):
    dismissed_count: int


@router.get("", response_model=list[Entry])
def list_entries(
    ws: Reading,
    window: Paged,
    entry_type: OfType = None,
    pending: Annotated[bool | None, Query(description="Whether the next compile would take it in.")] = None,
    search: Annotated[str, Query(description="Words that must all be its id, or occur in its text or tags.")] = "",
) -> Any:
    """Entries of every class, newest first."""
    wanted = lifecycle.entry_filter(entry_type=entry_type, pending=pending, search=search)
    return as_json(lifecycle.list_entries(ws, wanted, limit=window.limit, offset=window.offset))


@router.get("/search", response_model=list[Entry])
def search_entries(
    ws: Reading,
    window: Paged,
    q: Annotated[str, Query(description="Plain language, keywords, a path or an id.")],
    entry_type: OfType = None,
    include_stale: Annotated[bool, Query(description="Add stale claims, evidence, notes and superseded.")] = False,
    since: Annotated[
        str | None, Query(description="Last relevant from then on: 2026-03-09, an ISO time, or 3d.")
    ] = None,
    until: Annotated[str | None, Query(description="Last relevant up to then. A day counts in full.")] = None,
) -> Any:
    """Active claims by keywords and meaning, best first."""
    found = sessions_search.search_entries(
        ws,
        q,
        entry_type=entry_type,
        include_stale=include_stale,
        limit=window.limit,
        offset=window.offset,
        since=since,
        until=until,
    )
    return as_json(found)


@router.post("/add", response_model=AddedEntry, status_code=201, responses=errors(409))
def add_entry(ws: Writing, body: NewEntry) -> Any:
    """Add an entry. An exact repeat is 409, with the existing entry's id in `details.entry_id`."""
    added = add.add(ws, **body.model_dump(), strict=True)
    return as_json(added.entry) | as_json(added)


@router.get("/dismiss-stale", response_model=list[Entry])
def list_doubtful(ws: Reading, window: Paged) -> Any:
    """The entries that posting here would dismiss."""
    return as_json(window.of(bulk.would_dismiss(ws)))


@router.post("/dismiss-stale")
def dismiss_stale(
    ws: Writing, only: Annotated[list[int] | None, Query(description="Leave all but those with these ids.")] = None
) -> Dismissals:
    """Dismiss entries under 0.5 confidence that have not been relevant for over 90 days."""
    return Dismissals(dismissed_count=len(bulk.dismiss_stale(ws, only=only)))


@router.get("/{entry_id}", response_model=Entry)
def get_entry(ws: Reading, entry_id: EntryId) -> Any:
    """One entry."""
    with blaming("entry_id", NotFound):
        return as_json(lifecycle.get_entry(ws, entry_id))


@router.put("/{entry_id}", response_model=Entry)
def change_entry(ws: Writing, entry_id: EntryId, body: EntryChange) -> Any:
    """Dismiss an entry or one fact (`K042.3`), or undo that."""
    with blaming("entry_id", NotFound):
        return as_json(lifecycle.dismiss(ws, entry_id, undo=not body.dismissed))


@router.patch("/{entry_id}", response_model=CorrectedEntry)
def correct_entry(ws: Writing, entry_id: EntryId, body: Correction) -> Any:
    """Change the fields that are given. The old text stays in the history, and the new is checked for conflicts."""
    with blaming("entry_id", NotFound):
        edited = lifecycle.edit_entry(ws, entry_id, **body.model_dump())
    return as_json(edited.entry) | {"changed": edited.changed, "notices": edited.notices}


@router.put("/{entry_id}/refresh", response_model=Entry)
def refresh_entry(ws: Writing, entry_id: EntryId) -> Any:
    """Confirm that an entry still holds, which restarts its clock; or that one fact (`K042.3`) does."""
    with blaming("entry_id", NotFound):
        return as_json(lifecycle.refresh(ws, entry_id))


@router.put("/{entry_id}/supersede", response_model=Entry, responses=errors(409))
def supersede_entry(ws: Writing, entry_id: EntryId, body: Supersession) -> Any:
    """Replace an entry with another, and give the old one. A cycle is 409."""
    get_entry(ws, entry_id)
    with blaming("superseded_by_id", NotFound):
        return as_json(lifecycle.supersede(ws, entry_id, body.superseded_by_id, body.reason))
