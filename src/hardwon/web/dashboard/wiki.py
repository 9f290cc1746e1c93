"""The context document, its history, and the wiki's pages."""

from dataclasses import dataclass
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from hardwon.errors import NotFound, Refused
from hardwon.project.team.accounts import Visit
from hardwon.project.wiki import compile as wiki_compile
from hardwon.project.wiki import pages
from hardwon.text.plain import counted
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.differences import changed_lines
from hardwon.web.dashboard.markup import rendered
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, back, base_of, onward, page, plain_page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Typed, Writing

router = APIRouter(prefix=PROJECT)


@dataclass(frozen=True)
class Editing:
    """What an editor holds. `slug` is None for the context, and `version` is that of the text it began from."""

    slug: str | None
    content: str
    version: str
    title: str = ""
    generated: bool = False


def _editor(request: Request, visit: Visit, editing: Editing, theirs: str | None = None) -> Response:
    """`theirs` is what somebody else saved meanwhile."""
    return page(
        request,
        visit,
        "wiki/editor",
        200 if theirs is None else 409,
        editing=editing,
        preview=rendered(visit, editing.content),
        clash=None if theirs is None else changed_lines(theirs, editing.content),
    )


def _saved(notices: tuple[str, ...]) -> Outcome:
    return Outcome(" ".join(("Saved.", *notices)))


def _report(compiled: wiki_compile.Compiled) -> Outcome:
    count = compiled.entries_compiled
    message = f"Compiled {counted(count, 'entry', 'entries')}." if count else "Nothing was waiting to be compiled."
    return Outcome(" ".join((message, *compiled.notices)))


@router.post("/compile")
def compile_now(request: Request, visit: Writing) -> Response:
    return back(request, visit, _report(wiki_compile.compile_(visit.ws)))


@router.post("/rebuild")
def rebuild(request: Request, visit: Writing) -> Response:
    return back(request, visit, _report(wiki_compile.rebuild(visit.ws)))


@router.post("/preview")
def preview(request: Request, visit: Writing, content: Typed = "") -> Response:
    return plain_page(request, "wiki/preview", preview=rendered(visit, content))


@router.get("/context")
def context_page(request: Request, visit: Reading) -> Response:
    context = pages.get_context(visit.ws)
    parts = {"own": rendered(visit, context.hand_written), "generated": rendered(visit, context.generated)}
    return page(request, visit, "wiki/context", context=context, budget=visit.ws.settings.kb_max_context_words, **parts)


@router.get("/context/edit")
def context_editor(request: Request, visit: Writing) -> Response:
    context = pages.get_context(visit.ws)
    return _editor(request, visit, Editing(None, context.hand_written, context.version))


@router.post("/context/edit")
def save_context(request: Request, visit: Writing, version: Typed, content: Typed = "") -> Response:
    try:
        saved = pages.save_context(visit.ws, content, version)
    except Refused:
        theirs = pages.get_context(visit.ws)
        return _editor(request, visit, Editing(None, content, theirs.version), theirs.hand_written)
    return onward(request, f"{base_of(visit)}/context", _saved(saved.notices))


@router.get("/context/history")
def history_page(request: Request, visit: Reading, offset: Offset = 0, number: Offset = 0) -> Response:
    past = wiki_compile.history(visit.ws, limit=PAGE_SIZE + 1, offset=offset)
    shown = wiki_compile.compilation(visit.ws, number) if number else next(iter(past), None)
    lines = changed_lines(shown.context_before, shown.context_after) if shown else []
    return page(request, visit, "wiki/history", past=past, shown=shown, lines=lines, offset=offset)


@router.get("/wiki")
def wiki_page(request: Request, visit: Reading) -> Response:
    return page(
        request, visit, "wiki/wiki", pages=pages.list_pages(visit.ws), problems=pages.unreadable_files(visit.ws)
    )


@router.get("/wiki/{slug:path}")
def article_page(request: Request, visit: Reading, slug: str) -> Response:
    article = pages.get_page(visit.ws, slug)
    first_line, _, rest = article.content.partition("\n")
    body = rest if first_line.strip() == f"# {article.title}" else article.content
    # Each reads like "entry:42 (references)".
    backlinks = [tuple(link.rstrip(")").replace(" (", ":").split(":")) for link in article.backlinks]
    return page(request, visit, "wiki/article", article=article, body=rendered(visit, body), backlinks=backlinks)


@router.get("/wiki-editor")
def page_editor(request: Request, visit: Writing, slug: str = "") -> Response:
    if not slug:
        return _editor(request, visit, Editing("", "", pages.ABSENT))
    article = pages.get_page(visit.ws, slug)
    return _editor(
        request, visit, Editing(article.slug, article.content, article.version, article.title, article.auto_generated)
    )


@router.post("/wiki-editor")
def save_page(
    request: Request, visit: Writing, slug: Typed, version: Typed, content: Typed = "", title: Typed = ""
) -> Response:
    try:
        saved = pages.save_page(visit.ws, slug, content, title or None, version)
    except Refused:
        try:
            theirs = pages.get_page(visit.ws, slug)
        except NotFound:
            return _editor(request, visit, Editing(slug, content, pages.ABSENT, title), "")
        return _editor(request, visit, Editing(theirs.slug, content, theirs.version, title), theirs.content)
    return onward(request, f"{base_of(visit)}/wiki/{quote(saved.page.slug)}", _saved(saved.notices))


@router.post("/wiki-regenerate")
def regenerate(request: Request, visit: Writing, slug: Typed) -> Response:
    article = pages.regenerate(visit.ws, slug)
    return onward(request, f"{base_of(visit)}/wiki/{quote(article.slug)}", Outcome(f"Regenerated {article.title}."))


@router.post("/wiki-delete")
def delete_page(request: Request, visit: Writing, slug: Typed, version: Typed) -> Response:
    pages.delete_page(visit.ws, slug, version)
    return onward(request, f"{base_of(visit)}/wiki", Outcome(f"Deleted {slug}."))
