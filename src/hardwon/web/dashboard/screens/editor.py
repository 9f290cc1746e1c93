"""The editor of a page, and of the context's hand-written part."""

from dataclasses import dataclass
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from hardwon.project.team.accounts import Visit
from hardwon.project.wiki import pages
from hardwon.project.wiki.pages import EditConflict, SlugTaken
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.differences import conflicting_parts, with_own_words_marked
from hardwon.web.dashboard.forms import Edited, Typed
from hardwon.web.dashboard.markup import rendered
from hardwon.web.dashboard.responses import base_of, onward, page, plain_page
from hardwon.web.dashboard.visitors import PROJECT, Writing

router = APIRouter(prefix=PROJECT)


@dataclass(frozen=True)
class Draft:
    """What an editor holds. `slug` is None for the context, and `version` is that of the text it began from."""

    slug: str | None
    content: str
    version: str
    title: str = ""
    generated: bool = False
    is_new: bool = False


def _editor(
    request: Request, visit: Visit, draft: Draft, conflict: EditConflict | None = None, taken: bool = False
) -> Response:
    return page(
        request,
        visit,
        "wiki/editor",
        409 if conflict or taken else 200,
        draft=draft,
        preview=rendered(visit, draft.content),
        conflict=conflict,
        parts=conflicting_parts(draft.content) if conflict else [],
        marked=with_own_words_marked,
        taken=taken,
    )


def _after(conflict: EditConflict, slug: str | None, new_title: str | None = None) -> Draft:
    """Both texts, with markers round the lines in conflict. It cannot be saved until a person has taken those out."""
    if conflict.theirs.deleted:
        return Draft(slug, conflict.ours.content, conflict.version, conflict.ours.title)
    return Draft(slug, conflict.marked, conflict.version, conflict.theirs.title if new_title is None else new_title)


def _saved(notices: tuple[str, ...]) -> Outcome:
    return Outcome(" ".join(("Saved.", *notices)), tone="warn" if notices else "good")


@router.post("/preview")
def preview(request: Request, visit: Writing, content: Typed = "") -> Response:
    return plain_page(request, "wiki/preview", preview=rendered(visit, content))


@router.get("/context/edit")
def context_editor(request: Request, visit: Writing) -> Response:
    context = pages.get_context(visit.ws)
    return _editor(request, visit, Draft(None, context.hand_written, context.version))


@router.post("/context/edit")
def save_context(request: Request, visit: Writing, version: Typed, content: Typed = "") -> Response:
    try:
        saved = pages.save_context(visit.ws, content, version)
    except EditConflict as conflict:
        return _editor(request, visit, _after(conflict, None), conflict)
    return onward(request, f"{base_of(visit)}/context", _saved(saved.notices))


@router.get("/wiki-editor")
def page_editor(request: Request, visit: Writing, slug: str = "") -> Response:
    if slug not in pages.all_pages(visit.ws):
        return _editor(request, visit, Draft(slug, "", pages.ABSENT, is_new=True))
    article = pages.get_page(visit.ws, slug)
    return _editor(
        request, visit, Draft(article.slug, article.content, article.version, article.title, article.auto_generated)
    )


@router.post("/wiki-editor")
def save_page(
    request: Request, visit: Writing, edits: Edited, slug: Typed, version: Typed, content: Typed = ""
) -> Response:
    try:
        saved = pages.save_page(visit.ws, slug, content, edits.changed("title"), version)
    except SlugTaken:
        return _editor(request, visit, Draft(slug, content, version, edits.typed("title"), is_new=True), taken=True)
    except EditConflict as conflict:
        return _editor(request, visit, _after(conflict, slug, edits.changed("title")), conflict)
    return onward(request, f"{base_of(visit)}/wiki/{quote(saved.page.slug)}", _saved(saved.notices))
