"""The history of pages and of the context. The slug is a query parameter, because it may hold `/`."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import Field

from hardwon.project.wiki import versions
from hardwon.public import as_json
from hardwon.web.api.callers import PROJECT, Reading, Writing
from hardwon.web.api.shapes import Paged, Reply, Time, errors

router = APIRouter(prefix=PROJECT, tags=["Wiki"])

Slug = Annotated[str | None, Query(description="The page. Without it, the context's hand-written part.")]
Name = Annotated[str, Path(description="A `version` from the list, or its first four or more characters.")]
Expected = Annotated[
    str | None, Query(description="The `version` that you read. If the text has changed since, the answer is 409.")
]


class VersionSummary(Reply):
    version: str = Field(description="The same on every machine. It is `none` for a deletion.")
    action: str = Field(description="Such as `saved`, `deleted`, `restored`, `committed` or `merged`.")
    author: str
    time: Time
    title: str
    word_count: int
    current: bool
    set_aside: bool = Field(description="Somebody else had changed the page meanwhile.")


class Version(VersionSummary):
    content: str
    diff: str = Field(description="What it changed, as a unified diff.")


class Restored(Reply):
    version: str
    changed: bool
    notices: list[str]


@router.get("/versions", response_model=list[VersionSummary])
def list_versions(ws: Reading, window: Paged, slug: Slug = None) -> Any:
    """The versions of a page or of the context, newest first."""
    return as_json(window.of(versions.list_versions(ws, slug)))


@router.get("/versions/{version}", response_model=Version)
def get_version(ws: Reading, version: Name, slug: Slug = None) -> Any:
    """One version with its text."""
    return as_json(versions.get_version(ws, slug, version))


@router.post("/versions/{version}/restore", response_model=Restored, responses=errors(409))
def restore_version(ws: Writing, version: Name, slug: Slug = None, expected_version: Expected = None) -> Any:
    """Save an earlier text again. The text that it replaces stays in the history."""
    return as_json(versions.restore_version(ws, slug, version, expected_version))


@router.get("/deleted-pages")
def list_deleted_pages(ws: Reading, window: Paged) -> list[str]:
    """The slugs of the pages that are gone and can be restored."""
    return list(window.of(versions.deleted_pages(ws)))
