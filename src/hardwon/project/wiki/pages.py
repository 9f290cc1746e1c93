"""Reading and writing the wiki's pages and the context document."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon.checkout import links
from hardwon.checkout.links import Link
from hardwon.checkout.page_files import checked_slug, implied_title
from hardwon.errors import BadInput, NotFound, Refused
from hardwon.project.workspace import Workspace
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import claims
from hardwon.store.wiki.texts import ABSENT, CONTEXT, Text
from hardwon.wiki import context, document, generated_pages, handwritten_texts, model_prose, own_words
from hardwon.wiki.articles import Article, PageType
from hardwon.wiki.claim_lines import word_count
from hardwon.wiki.document import Context
from hardwon.wiki.prose_rules import Writer

__all__ = ["ABSENT", "Context", "Link"]


@dataclass(frozen=True)
class PageSummary:
    slug: str
    title: str
    page_type: PageType
    word_count: int
    entry_count: int
    auto_generated: bool


@dataclass(frozen=True)
class Page(PageSummary):
    """A backlink reads `entry:42 (references)`, `page:releasing (references)` or `entry:42 (contributes)`."""

    content: str
    backlinks: tuple[str, ...]
    version: str


@dataclass(frozen=True)
class Saved:
    """`notices` tell the writer what was not kept as given."""

    page: Page
    created: bool
    notices: tuple[str, ...]


@dataclass(frozen=True)
class SavedContext:
    context: Context
    notices: tuple[str, ...]


def _generated(ws: Workspace) -> dict[str, Article]:
    return generated_pages.generated_pages(
        ws.db, ws.checkout, generated_pages.Model(ws.settings.embedding_model, ws.env)
    )


def _as_article(tx: Tx, text: Text) -> Article:
    cited = dict.fromkeys(link.entry_id for link in links.resolve(tx, text.content, ()) if link.entry_id)
    return Article(text.slug, tx.redactor(text.title), "manual", text.content, word_count(text.content), tuple(cited))


def all_pages(ws: Workspace) -> dict[str, Article]:
    """By slug: sections, then concepts, then manual pages. A manual page hides the generated one of its slug."""
    generated = _generated(ws)
    with ws.db.read() as tx:
        taken = handwritten_texts.manual_slugs(tx, ws.checkout)
        manual = {
            slug: _as_article(tx, text) for slug, text in handwritten_texts.shelf(tx, ws.checkout).texts.items() if slug
        }
    return {slug: page for slug, page in generated.items() if slug not in taken} | dict(sorted(manual.items()))


def _summary(page: Article) -> PageSummary:
    generated = page.page_type != "manual"
    return PageSummary(page.slug, page.title, page.page_type, page.word_count, len(page.members), generated)


def _version(page: Article | None) -> str:
    return Text(page.slug, page.title, page.content).version if page else ABSENT


def list_pages(ws: Workspace) -> list[PageSummary]:
    return [_summary(page) for page in all_pages(ws).values()]


def unreadable_files(ws: Workspace) -> list[str]:
    """The page and context files that are passed over, each with its line and the cause."""
    with ws.db.read() as tx:
        return [str(problem) for problem in handwritten_texts.shelf(tx, ws.checkout).problems]


def _backlinks(ws: Workspace, page: Article, pages: Mapping[str, Article]) -> Iterator[str]:
    with ws.db.read() as tx:
        referring = [entry.id for entry in claims.linking(tx) if page.slug in links.targets(entry.content)]
    yield from (f"entry:{number} (references)" for number in referring)
    for other in pages.values():
        if other.slug != page.slug and page.slug in links.targets(other.content):
            yield f"page:{other.slug} (references)"
    if page.page_type == "concept":
        yield from (f"entry:{number} (contributes)" for number in page.members if number not in referring)


def get_page(ws: Workspace, slug: str) -> Page:
    slug, pages = checked_slug(slug), all_pages(ws)
    with ws.db.read() as tx:
        text = handwritten_texts.read(
            tx, ws.checkout, slug
        )  # A file that is there but unreadable raises its own cause.
        page = pages.get(slug) if text.deleted else _as_article(tx, text)
    if page is None:
        hint = f"Did you mean concept/{slug}?" if f"concept/{slug}" in pages else "`hardwon pages` lists them."
        raise NotFound(f"There is no page {slug}.", hint, slug=slug)
    content = page.content if text.deleted else handwritten_texts.shown(ws.db.redactor, page.content)
    version = _version(page) if text.deleted else text.version
    return Page(**vars(_summary(page)), content=content, backlinks=tuple(_backlinks(ws, page, pages)), version=version)


def _check_version(what: str, current: str, expected: str | None) -> None:
    if expected is not None and (expected or ABSENT) != current:
        hint = "Nothing was saved. Read it again, and apply your change to that."
        raise Refused(f"{what} has changed since you read it.", hint, version=current)


def _redaction_notices(ws: Workspace, rules: tuple[str, ...], old: Text) -> tuple[str, ...]:
    """The old text was shown redacted, so what only its file held goes with this save."""
    rules = tuple(dict.fromkeys((*rules, *ws.db.redactor.redact(old.content).rules)))
    return (f"Redacted before saving: {', '.join(rules)}.",) if rules else ()


def save_page(
    ws: Workspace, slug: str, content: str, title: str | None = None, expected_version: str | None = None
) -> Saved:
    """Create or replace a manual page. `expected_version` is the one that was read, or `ABSENT` for a new page."""
    slug = checked_slug(slug)
    handwritten_texts.check_size(content)
    generated = _generated(ws).get(slug)
    with ws.db.read() as tx:
        text, rules = handwritten_texts.prepared(tx, slug, content, title)
    if not text.content:
        raise BadInput("A page needs some text.", "To remove a page, delete it.", field="content")
    with ws.db.write() as tx:
        old = handwritten_texts.read(tx, ws.checkout, slug)
        _check_version(f"The page {slug}", _version(generated) if old.deleted else old.version, expected_version)
        if not title and not old.deleted and old.title != implied_title(slug, old.content):
            text = Text(slug, tx.redactor(old.title), text.content)
        if text != old:
            handwritten_texts.write(tx, ws.checkout, text)
    notices = _redaction_notices(ws, rules, old)
    if generated and old.deleted:
        notices += (
            f"{slug} is now a manual page, which compile leaves alone. Delete it to get the generated one back.",
        )
    return Saved(get_page(ws, slug), old.deleted and not generated, notices)


def delete_page(ws: Workspace, slug: str, expected_version: str | None = None) -> None:
    """A generated page comes back with the next compilation, or when it is regenerated."""
    page = get_page(ws, slug)
    with ws.db.write() as tx:
        old = handwritten_texts.read(tx, ws.checkout, page.slug)
        _check_version(f"The page {page.slug}", page.version if old.deleted else old.version, expected_version)
        if page.auto_generated:
            project_state.put(
                tx, generated_pages.HIDDEN, [*project_state.get(tx, generated_pages.HIDDEN, []), page.slug]
            )
        else:
            handwritten_texts.write(tx, ws.checkout, Text(page.slug, deleted=True))


def regenerate(
    ws: Workspace, slug: str, writer: Writer | None = None, warn: Callable[[str], None] = lambda _: None
) -> Page:
    """Render a generated page afresh. With a model, a concept article is written again, or `warn` is told why not."""
    from hardwon.project.models import pipelines

    slug = checked_slug(slug)
    with ws.db.write() as tx:
        if slug in handwritten_texts.manual_slugs(tx, ws.checkout):
            hint = "Only generated pages can be regenerated. Edit this one, or delete it."
            raise BadInput(f"{slug} is a manual page.", hint, slug=slug)
        project_state.put(
            tx,
            generated_pages.HIDDEN,
            [other for other in project_state.get(tx, generated_pages.HIDDEN, []) if other != slug],
        )
    page = get_page(ws, slug)
    if page.page_type == "concept" and (writer := writer or pipelines.writer(ws)):
        for notice in model_prose.rewrite_article(ws.db, ws.checkout, writer, _generated(ws)[slug]):
            warn(notice)
        return get_page(ws, slug)
    return page


def get_context(ws: Workspace) -> Context:
    with ws.db.read() as tx:
        return document.current(tx, ws.checkout, ws.settings.kb_max_context_words)


def save_context(ws: Workspace, text: str, expected_version: str | None = None) -> SavedContext:
    """Replace the hand-written part. Of a whole document, what a person wrote below the marker moves above it."""
    handwritten_texts.check_size(text)
    with ws.db.read() as tx:
        own = document.own_part(tx, ws.checkout, ws.settings.kb_max_context_words, text)
        new, rules = handwritten_texts.prepared(tx, CONTEXT, own)
    with ws.db.write() as tx:
        old = handwritten_texts.read(tx, ws.checkout, CONTEXT)
        _check_version("The context's hand-written part", old.version, expected_version)
        # These rows were never shown to the writer, and one of them may have been edited.
        if pasted := own_words.in_file(old.content)[1]:
            new = replace(new, content=context.whole(new.content, tx.redactor(pasted)).rstrip())
        if new.content != old.content:
            handwritten_texts.write(tx, ws.checkout, new if new.content else Text(CONTEXT, deleted=True))
    notices = _redaction_notices(ws, rules, old)
    if own.strip() != text.partition(context.MARKER)[0].strip():
        notices += ("What is below the marker is generated from claims, so your words there were moved above it.",)
    return SavedContext(get_context(ws), notices)


def resolve_links(ws: Workspace, markdown: str) -> list[Link]:
    """Where the K numbers and double brackets of a text lead."""
    slugs = set(_generated(ws)) if "[[" in markdown else set()
    with ws.db.read() as tx:
        return links.resolve(tx, markdown, slugs | handwritten_texts.manual_slugs(tx, ws.checkout))


def export_wiki(ws: Workspace, folder: Path) -> list[Path]:
    """Write the context and every page as Markdown files that link to each other, and return the files."""
    from hardwon.wiki import markdown_export

    if ws.checkout and folder.resolve().is_relative_to(ws.checkout.knowledge_base):
        raise BadInput(f"{folder} is inside the knowledge base.", "Export to another folder.")
    pages, whole = all_pages(ws), get_context(ws)
    with ws.db.read() as tx:
        return markdown_export.export(tx, folder, whole.context_document, pages)
