"""Reading and writing the wiki's pages and the context document."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from hardwon.checkout import links
from hardwon.checkout.links import Link
from hardwon.checkout.page_files import checked_slug
from hardwon.errors import BadInput, NotFound, Refused
from hardwon.project.workspace import Workspace
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import claims
from hardwon.store.wiki.texts import ABSENT, CONTEXT, Text
from hardwon.wiki import (
    context,
    document,
    generated_pages,
    handwritten_texts,
    model_prose,
    own_words,
    text_changes,
    text_saves,
)
from hardwon.wiki.articles import Article, PageType
from hardwon.wiki.claim_lines import word_count
from hardwon.wiki.document import Context
from hardwon.wiki.prose_rules import Writer
from hardwon.wiki.text_saves import EditConflict, Outcome

__all__ = ["ABSENT", "Context", "EditConflict", "Link"]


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
    """A backlink reads `entry:42 (references)`, `page:releasing (references)` or `entry:42 (contributes)`.

    One from the context's hand-written part reads `context:overview (references)`.
    """

    content: str
    backlinks: tuple[str, ...]
    version: str


@dataclass(frozen=True)
class Saved:
    """`notices` tell the writer what was not kept as given. `merged` says that somebody else's edit is in it too."""

    page: Page
    created: bool
    notices: tuple[str, ...]
    merged: bool = False


@dataclass(frozen=True)
class SavedContext:
    context: Context
    notices: tuple[str, ...]
    merged: bool = False


class SlugTaken(Refused):
    """A page that was meant to be new has the slug of another."""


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
        overview = handwritten_texts.shelf(tx, ws.checkout).texts.get(CONTEXT)
    if overview and page.slug in links.targets(overview.content):
        yield "context:overview (references)"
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
    content = page.content if text.deleted else handwritten_texts.shown(tx.redactor, page.content)
    version = _version(page) if text.deleted else text.version
    return Page(**vars(_summary(page)), content=content, backlinks=tuple(_backlinks(ws, page, pages)), version=version)


def _check_version(what: str, current: str, expected: str | None) -> None:
    if expected is not None and (expected or ABSENT) != current:
        hint = "Nothing was changed. Read it again first."
        raise Refused(f"{what} has changed since you read it.", hint, version=current)


def _notices(ws: Workspace, rules: tuple[str, ...], old: Text, merged: bool, outcome: Outcome) -> tuple[str, ...]:
    notices = []
    if outcome.dropped_unshown:
        rules = tuple(dict.fromkeys((*rules, *ws.db.redactor.redact(old.content).rules)))
    if rules:
        notices.append(f"Redacted before saving: {', '.join(rules)}.")
    if merged:
        notices.append("Somebody else changed other lines meanwhile, and both edits were kept.")
    if outcome.kept_as:
        notices.append(f"A teammate changed the same lines. Theirs stay, and yours are in the page {outcome.kept_as}.")
    return tuple(notices)


def _with_title_of(old: Text, text: Text) -> Text:
    """A title that only followed from the old heading follows the new one."""
    if old.deleted or not text_changes.own_title(old):
        return text
    return replace(text, title=old.title)


def save_page(
    ws: Workspace, slug: str, content: str, title: str | None = None, expected_version: str | None = None
) -> Saved:
    """Create or replace a manual page. `title` None keeps the title, and an empty one lets the heading give it.

    `expected_version` is the one that was read, or `ABSENT` for a new page. Changes that others have made since are
    merged in. Raises `EditConflict` if they cannot be, and `SlugTaken` if a new page's slug is in use.
    """
    slug = checked_slug(slug)
    handwritten_texts.check_size(content)
    generated = _generated(ws).get(slug)
    with ws.db.read() as tx:
        text, rules = handwritten_texts.prepared(tx, slug, content, title)
    if not text.content:
        raise BadInput("A page needs some text.", "To remove a page, delete it.", field="content")
    with ws.db.write() as tx:
        old = current = handwritten_texts.read(tx, ws.checkout, slug)
        if old.deleted and generated:
            current = Text(slug, generated.title, generated.content)
            text_changes.remember(tx, current)
        if expected_version is None or (expected_version or ABSENT) == current.version:
            is_merged = False
            if title is None:
                text = _with_title_of(handwritten_texts.redacted(tx, old), text)
        elif (expected_version or ABSENT) == ABSENT:
            raise SlugTaken(f"There is a page {slug} already.", "Choose another name.", version=current.version)
        else:
            base = text_saves.text_as_read(tx, ws.checkout, slug, expected_version)
            if title is None and base:
                text = _with_title_of(base, text)
            typed, text = text, text_saves.with_changes_since(tx, base, text, current, current.version)
            is_merged = text != typed
        outcome = text_saves.save(tx, ws.checkout, text, "saved")
    notices = _notices(ws, rules, old, is_merged, outcome)
    if generated and old.deleted:
        notices += (
            f"{slug} is now a manual page, which compile leaves alone. Delete it to get the generated one back.",
        )
    return Saved(get_page(ws, slug), current.deleted, notices, is_merged)


def delete_page(ws: Workspace, slug: str, expected_version: str | None = None) -> None:
    """A manual page stays in its history. A generated one comes back with the next compilation, or when regenerated."""
    page = get_page(ws, slug)
    with ws.db.write() as tx:
        old = handwritten_texts.read(tx, ws.checkout, page.slug)
        _check_version(f"The page {page.slug}", page.version if old.deleted else old.version, expected_version)
        if page.auto_generated:
            project_state.put(
                tx, generated_pages.HIDDEN, [*project_state.get(tx, generated_pages.HIDDEN, []), page.slug]
            )
        else:
            text_saves.save(tx, ws.checkout, Text(page.slug, deleted=True), "deleted")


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


def _without_pasted(context_file: Text) -> Text:
    """The part of the context's text that an editor is given."""
    return replace(context_file, content=own_words.in_file(context_file.content)[0])


def save_context(ws: Workspace, text: str, expected_version: str | None = None) -> SavedContext:
    """Replace the hand-written part. Of a whole document, what a person wrote below the marker moves above it.

    Changes that others have made since `expected_version` are merged in. Raises `EditConflict` if they cannot be.
    """
    handwritten_texts.check_size(text)
    with ws.db.read() as tx:
        own = document.own_part(tx, ws.checkout, ws.settings.kb_max_context_words, text)
        typed, rules = handwritten_texts.prepared(tx, CONTEXT, own)
    with ws.db.write() as tx:
        old, new = handwritten_texts.read(tx, ws.checkout, CONTEXT), typed
        if expected_version is not None and (expected_version or ABSENT) != old.version:
            base = text_saves.text_as_read(tx, ws.checkout, CONTEXT, expected_version or ABSENT)
            theirs = _without_pasted(old)
            new = text_saves.with_changes_since(tx, base and _without_pasted(base), typed, theirs, old.version)
        is_merged = new != typed
        # These rows were never shown to the writer, and one of them may have been edited.
        if pasted := own_words.in_file(old.content)[1]:
            new = replace(new, content=context.whole(new.content, tx.redactor(pasted)).rstrip())
        outcome = Outcome()
        if new.content:
            outcome = text_saves.save(tx, ws.checkout, new, "saved")
        elif old.content:
            outcome = text_saves.save(tx, ws.checkout, Text(CONTEXT, deleted=True), "deleted")
    notices = _notices(ws, rules, old, is_merged, outcome)
    if own.strip() != text.partition(context.MARKER)[0].strip():
        notices += ("What is below the marker is generated from claims, so your words there were moved above it.",)
    return SavedContext(get_context(ws), notices, is_merged)


def resolve_links(ws: Workspace, markdown: str) -> list[Link]:
    """Where the K numbers and double brackets of a text lead."""
    slugs = set(_generated(ws)) if "[[" in markdown else set()
    with ws.db.read() as tx:
        return links.resolve(tx, markdown, slugs | handwritten_texts.manual_slugs(tx, ws.checkout))
