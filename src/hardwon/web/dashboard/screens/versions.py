"""The versions of a page, or of the context's hand-written part, which has the empty slug."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from hardwon.project.team.accounts import Visit
from hardwon.project.wiki import pages, versions
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.differences import lines_of
from hardwon.web.dashboard.forms import Typed
from hardwon.web.dashboard.markup import rendered
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, base_of, onward, page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Writing

router = APIRouter(prefix=PROJECT + "/versions")


@router.get("")
def versions_page(request: Request, visit: Reading, slug: str = "", version: str = "", offset: Offset = 0) -> Response:
    """Show the version that is named, or else the newest on this page of the list."""
    listed = versions.list_versions(visit.ws, slug)[offset : offset + PAGE_SIZE + 1]
    with_text = [each.version for each in listed if each.version != pages.ABSENT]
    shown = None
    if version or with_text:
        shown = versions.get_version(visit.ws, slug, version or with_text[0])
    return page(
        request,
        visit,
        "wiki/versions",
        slug=slug,
        listed=listed,
        offset=offset,
        shown=shown,
        body=rendered(visit, shown.content) if shown else "",
        lines=lines_of(shown.diff.splitlines()) if shown else [],
        served=versions.served_version(visit.ws, slug),
        ABSENT=pages.ABSENT,
    )


def _address_of(visit: Visit, slug: str) -> str:
    return f"{base_of(visit)}/wiki/{quote(slug)}" if slug else f"{base_of(visit)}/context"


@router.post("/restore")
def restore(request: Request, visit: Writing, version: Typed, served: Typed, slug: Typed = "") -> Response:
    """`served` is the version that stood when the person looked. If another stands by now, nothing is changed."""
    restored = versions.restore_version(visit.ws, slug, version, served)
    if not restored.changed:
        message = "That is the text already."
    elif served == pages.ABSENT:
        message = "Restored it."
    else:
        message = "Restored it. The text that it replaced is in the history."
    outcome = Outcome(" ".join((message, *restored.notices)), tone="warn" if restored.notices else "good")
    return onward(request, _address_of(visit, slug), outcome)
