"""The context document, its history, and the wiki's pages."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from hardwon.project.wiki import compile as wiki_compile
from hardwon.project.wiki import pages, versions
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.differences import changed_lines
from hardwon.web.dashboard.forms import Typed
from hardwon.web.dashboard.markup import rendered
from hardwon.web.dashboard.responses import PAGE_SIZE, Offset, base_of, onward, page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Writing

router = APIRouter(prefix=PROJECT)


@router.get("/context")
def context_page(request: Request, visit: Reading) -> Response:
    context = pages.get_context(visit.ws)
    parts = {"own": rendered(visit, context.hand_written), "generated": rendered(visit, context.generated)}
    return page(request, visit, "wiki/context", context=context, budget=visit.ws.settings.kb_max_context_words, **parts)


@router.get("/context/history")
def history_page(request: Request, visit: Reading, offset: Offset = 0, number: Offset = 0) -> Response:
    past = wiki_compile.history(visit.ws, limit=PAGE_SIZE + 1, offset=offset)
    shown = wiki_compile.compilation(visit.ws, number) if number else next(iter(past), None)
    lines = changed_lines(shown.context_before, shown.context_after) if shown else []
    return page(request, visit, "wiki/history", past=past, shown=shown, lines=lines, offset=offset)


@router.get("/wiki")
def wiki_page(request: Request, visit: Reading) -> Response:
    return page(
        request,
        visit,
        "wiki/wiki",
        pages=pages.list_pages(visit.ws),
        deleted=versions.deleted_pages(visit.ws),
        problems=pages.unreadable_files(visit.ws),
    )


@router.get("/wiki/{slug:path}")
def article_page(request: Request, visit: Reading, slug: str) -> Response:
    article = pages.get_page(visit.ws, slug)
    first_line, _, rest = article.content.partition("\n")
    body = rest if first_line.strip() == f"# {article.title}" else article.content
    # Each reads like "entry:42 (references)".
    backlinks = [tuple(link.rstrip(")").replace(" (", ":").split(":")) for link in article.backlinks]
    return page(request, visit, "wiki/article", article=article, body=rendered(visit, body), backlinks=backlinks)


@router.post("/wiki-regenerate")
def regenerate(request: Request, visit: Writing, slug: Typed) -> Response:
    failures: list[str] = []
    article = pages.regenerate(visit.ws, slug, warn=failures.append)
    outcome = Outcome(" ".join(failures), tone="warn") if failures else Outcome(f"Regenerated {article.title}.")
    return onward(request, f"{base_of(visit)}/wiki/{quote(article.slug)}", outcome)


@router.post("/wiki-delete")
def delete_page(request: Request, visit: Writing, slug: Typed, version: Typed) -> Response:
    pages.delete_page(visit.ws, slug, version)
    undo_fields = {"slug": slug, "version": version, "served": pages.ABSENT}
    outcome = Outcome(f"Deleted {slug}.", f"{base_of(visit)}/versions/restore", undo_fields)
    return onward(request, f"{base_of(visit)}/wiki", outcome)
