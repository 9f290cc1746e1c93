"""Compiling, the context document and the wiki's pages."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import Field

from hardwon.errors import TooLarge
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_, fingerprint, history, preview
from hardwon.project.wiki.health import health
from hardwon.project.wiki.undo_compile import undo_compile
from hardwon.public import as_json
from hardwon.web.api.callers import PROJECT, Reading, Writing
from hardwon.web.api.entries import Entry
from hardwon.web.api.shapes import Body, Paged, Reply, Text, Time, errors
from hardwon.web.errors import blaming

router = APIRouter(prefix=PROJECT, tags=["Wiki"])

Slug = Annotated[str, Path(description="It may hold `/`.")]
Notices = Annotated[list[str], Field(description="What did not go as asked, such as a secret that was redacted.")]
Shown = Annotated[
    list[str] | None,
    Query(description="The `fingerprint` of each entry to publish, from `GET /compile`. By default, all."),
]
_EXPECTED = (
    "The `version` that you read. Changes to other lines since then are merged in. "
    "If somebody has changed the same lines, the answer is 409 and nothing is lost."
)
_UNCHANGED = "The `version` that you read. If somebody has changed the page since, the answer is 409."


class Compiled(Reply):
    entries_compiled: int
    context_before: str
    context_after: str


class PendingEntry(Entry):
    fingerprint: str = Field(description="Stands for this entry with this text.")


class Preview(Reply):
    entries: list[PendingEntry]
    entries_retired: int
    context_before: str
    context_after: str


class Compilation(Compiled):
    id: int
    kind: str = Field(description="`compile` or `rebuild`.")
    compiled_at: Time
    author: str


class ScoreInputs(Reply):
    pending_entries: int
    inactive_claims: int
    has_context: bool
    pending_penalty: int
    inactive_penalty: int
    no_context_penalty: int


class ReviewItem(Reply):
    id: str = Field(examples=["K042"])
    title: str
    reason: str = Field(description="Such as `conflict`, `stale`, `wrong` or `broken_anchor`.")
    detail: str
    since: Time
    conflict_id: int | None


class Gap(Reply):
    kind: str = Field(description="`unreviewed`, `unverified` or `missing`.")
    count: int
    text: str = Field(description="What the gap is, and how to close it.")
    subject: str = Field(description="What is counted, such as `claims`, `evidence` or `sessions`.")
    entry_ids: list[int] = Field(description="The first of the claims that it concerns.")


class Health(Reply):
    score: int = Field(description="100, less the penalties in `inputs`.")
    healthy: bool
    total_entries: int
    compiled_entries: int
    dismissed_entries: int
    pending_entries: int
    stale_entry_count: int
    word_count: int
    section_count: int
    last_compiled: Time | None
    potentially_stale: bool
    inputs: ScoreInputs
    review_count: int
    review_queue: list[ReviewItem] = Field(description="The head of a queue of `review_count` items.")
    recommendations: list[str]
    gaps: list[Gap] = Field(description="What the score does not show. These cost no points.")


class Context(Reply):
    context_document: str = Field(description="The hand-written part, a marker, and the generated part.")
    hand_written: str
    version: str = Field(description="Of the hand-written part.")
    word_count: int
    section_count: int


class SavedContext(Context):
    notices: Notices


class ContextChange(Body):
    context_document: Text = Field(description="The hand-written part. Of a whole document, what is above the marker.")
    expected_version: Text | None = Field(None, description=_EXPECTED)


class PageSummary(Reply):
    slug: str
    title: str
    page_type: str = Field(description="`section`, `concept` or `manual`.")
    word_count: int
    entry_count: int
    auto_generated: bool


class Page(PageSummary):
    content: str
    backlinks: list[str] = Field(examples=[["entry:42 (references)", "context:overview (references)"]])
    version: str
    notices: Notices = Field(default_factory=list)


class SavedPage(Page):
    notices: Notices


class PageChange(Body):
    content: Text = Field(min_length=1, examples=["Tag the commit, then run the release workflow."])
    title: Text | None = Field(None, max_length=200)
    expected_version: Text | None = Field(None, description=f'{_EXPECTED} Use "" for a page that must be new.')


@router.get("/compile", response_model=Preview)
def preview_compile(ws: Reading) -> Any:
    """What a compile would publish now."""
    coming = preview(ws)
    listed = [as_json(entry) | {"fingerprint": fingerprint(entry)} for entry in coming.entries]
    return as_json(coming) | {"entries": listed}


@router.post("/compile", response_model=Compiled)
def compile_project(ws: Writing, shown: Shown = None) -> Any:
    """Publish what is pending to the context document and the wiki."""
    return as_json(compile_(ws, shown=shown))


@router.post("/rebuild", response_model=Compiled)
def rebuild_project(ws: Writing, shown: Shown = None) -> Any:
    """Compile all active claims afresh. Hand-written text is kept."""
    return as_json(compile_(ws, shown=shown, afresh=True))


@router.get("/compilations", response_model=list[Compilation])
def list_compilations(ws: Reading, window: Paged) -> Any:
    """Past compilations, newest first."""
    return as_json(history(ws, limit=window.limit, offset=window.offset))


@router.delete("/compilations/{number}", status_code=204, responses=errors(409))
def undo_compilation(ws: Writing, number: Annotated[int, Path(description="The `id` of the latest.")]) -> None:
    """Take the latest compilation back: what it published is pending again."""
    undo_compile(ws, number)


@router.get("/health", response_model=Health)
def get_health(ws: Reading) -> Any:
    """The health score, its inputs, and what would raise it."""
    return as_json(health(ws))


@router.get("/context", response_model=Context)
def get_context(ws: Reading) -> Any:
    """The context document."""
    return as_json(pages.get_context(ws))


@router.put("/context", response_model=SavedContext, responses=errors(409))
def put_context(ws: Writing, body: ContextChange) -> Any:
    """Replace the hand-written part."""
    with blaming("context_document", TooLarge):
        saved = pages.save_context(ws, body.context_document, body.expected_version)
    return as_json(saved.context) | {"notices": saved.notices}


@router.get("/pages", response_model=list[PageSummary])
def list_pages(ws: Reading, window: Paged) -> Any:
    """Sections, then concepts, then manual pages."""
    return as_json(window.of(pages.list_pages(ws)))


@router.post("/pages/{slug:path}/regenerate", response_model=Page)
def regenerate_page(ws: Writing, slug: Slug) -> Any:
    """Render a generated page again. A manual page is 400. If a model failed to write it, `notices` says so."""
    failures: list[str] = []
    return as_json(pages.regenerate(ws, slug, warn=failures.append)) | {"notices": failures}


@router.get("/pages/{slug:path}", response_model=Page)
def get_page(ws: Reading, slug: Slug) -> Any:
    """One page."""
    return as_json(pages.get_page(ws, slug))


@router.put("/pages/{slug:path}", response_model=SavedPage, responses=errors(409))
def put_page(ws: Writing, slug: Slug, body: PageChange) -> Any:
    """Create or replace a page. A generated page becomes a manual one."""
    saved = pages.save_page(ws, slug, body.content, body.title, body.expected_version)
    return as_json(saved.page) | {"notices": saved.notices}


@router.delete("/pages/{slug:path}", status_code=204, responses=errors(409))
def delete_page(
    ws: Writing, slug: Slug, expected_version: Annotated[str | None, Query(description=_UNCHANGED)] = None
) -> None:
    """Delete a page. A generated one comes back with the next compilation."""
    pages.delete_page(ws, slug, expected_version)
