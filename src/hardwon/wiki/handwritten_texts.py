"""Hand-written text. In a checkout the files are the truth and the store keeps a copy; without one the store is."""

import re
from dataclasses import dataclass
from functools import lru_cache

from hardwon.checkout import links, page_files
from hardwon.checkout.problems import Problem, problem_of
from hardwon.checkout.repository import Checkout
from hardwon.checkout.yaml_text import refuse_merge_markers
from hardwon.errors import BadInput, TooLarge
from hardwon.model import MAX_PAGE_BYTES
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import texts
from hardwon.store.wiki.texts import CONTEXT, Text
from hardwon.text.plain import storable
from hardwon.text.redaction.redactor import Redactor

MAX_TITLE = 200


@dataclass(frozen=True)
class Shelf:
    """All the hand-written texts that can be read, by slug, and what is wrong with the others."""

    texts: dict[str, Text]
    problems: tuple[Problem, ...] = ()


def read(tx: Tx, checkout: Checkout | None, slug: str) -> Text:
    return page_files.read(checkout, slug, page_files.path_of(checkout, slug)) if checkout else texts.get(tx, slug)


@lru_cache(maxsize=32)
def shown(redactor: Redactor, text: str) -> str:
    """A file that was edited by hand has not been redacted, and what is shown reaches agents and their models."""
    return redactor(text)


def manual_slugs(tx: Tx, checkout: Checkout | None) -> frozenset[str]:
    return frozenset(page_files.text_files(checkout) if checkout else texts.slugs(tx)) - {CONTEXT}


def shelf(tx: Tx, checkout: Checkout | None) -> Shelf:
    if checkout is None:
        return Shelf({text.slug: text for text in texts.every(tx)})
    found: dict[str, Text] = {}
    problems = []
    chosen = page_files.text_files(checkout)
    for slug, path in page_files.markdown_files(checkout):
        name = page_files.name_of(checkout, path)
        if slug not in chosen:
            problems.append(Problem(name, 1, "the name gives no slug. Rename it with letters, digits and hyphens."))
        elif chosen[slug] != path:
            problems.append(Problem(name, 1, f"has the same slug as {chosen[slug].name}. Rename one of them."))
        else:
            try:
                found[slug] = page_files.read(checkout, slug, path)
            except BadInput as error:
                problems.append(problem_of(error, name))
    return Shelf(found, tuple(problems))


def check_size(content: str) -> None:
    if len(content) > MAX_PAGE_BYTES or len(content.encode(errors="replace")) > MAX_PAGE_BYTES:
        raise TooLarge("A page can be at most 1 MB.", "Split it into pages that link to each other.", field="content")


def _shareable(tx: Tx, slug: str, content: str, title: str, written_here: bool) -> tuple[Text, tuple[str, ...]]:
    safe, safe_title = tx.redactor.redact(storable(content)), tx.redactor.redact(storable(title))
    content = links.portable(tx, page_files.tidied(safe.text)) if written_here else page_files.tidied(safe.text)
    title = (" ".join(safe_title.text.split()) or page_files.implied_title(slug, content)) if slug else ""
    return Text(slug, title, content), tuple(dict.fromkeys((*safe.rules, *safe_title.rules)))


def prepared(
    tx: Tx, slug: str, content: str, title: str | None = None, *, written_here: bool = True
) -> tuple[Text, tuple[str, ...]]:
    """A text as it may be kept, and the redaction rules that changed it. K numbers from elsewhere are not ours."""
    check_size(content)
    if title and len(title) > MAX_TITLE:
        raise TooLarge(f"A title can have at most {MAX_TITLE} characters.", "Shorten it.", field="title")
    text, rules = _shareable(tx, slug, content, title or "", written_here)
    check_size(text.content)
    refuse_merge_markers(text.content, "The text")
    return text, rules


def write(tx: Tx, checkout: Checkout | None, text: Text) -> None:
    """Keep a prepared text. The file goes last: if the transaction then fails, the copy catches up with it."""
    texts.save(tx, text)
    if checkout:
        seen = project_state.get(tx, _seen_key(checkout), {"head": checkout.head, "files": {}})
        name = page_files.name_of(checkout, page_files.path_of(checkout, text.slug))
        seen["files"][text.slug] = [text.version, text.version, name]
        project_state.put(tx, _seen_key(checkout), seen)
        page_files.write(checkout, text)


def _seen_key(checkout: Checkout) -> str:
    """The mark that holds HEAD and, for each file as last seen, its version, its copy's version and its name."""
    return f"wiki.files:{checkout.root}"


def is_copied(tx: Tx, checkout: Checkout) -> bool:
    seen = project_state.get(tx, _seen_key(checkout), {"head": checkout.head, "files": {}})
    versions = {slug: text.version for slug, text in shelf(tx, checkout).texts.items()}
    then = {slug: file[0] for slug, file in seen["files"].items() if file[0] != texts.ABSENT}
    return versions == then and (seen["head"] == checkout.head or not versions)


def copy_files(tx: Tx, checkout: Checkout) -> None:
    """Bring the store's copies up to date with the edits and deletions made in files. Changing branch is neither."""
    seen = project_state.get(tx, _seen_key(checkout), {"head": None, "files": {}})
    moved, files = seen["head"] != checkout.head, seen["files"]
    paths = page_files.text_files(checkout)
    for slug, found in shelf(tx, checkout).texts.items():
        if slug not in files or files[slug][0] != found.version:
            copy, _ = _shareable(tx, slug, found.content, found.title, written_here=True)
            if not (moved and copy.version in texts.earlier_versions(tx, slug)):
                texts.save(tx, copy)
            files[slug] = [found.version, copy.version, page_files.name_of(checkout, paths[slug])]
    for slug in files.keys() - paths.keys():
        _, copied, name = files.pop(slug)
        if texts.get(tx, slug).version == copied and (not moved or page_files.was_ever_committed(checkout, name)):
            texts.save(tx, Text(slug, deleted=True))
    project_state.put(tx, _seen_key(checkout), {"head": checkout.head, "files": files})


def conflict_slug(text: Text) -> str:
    """Where a text is kept that was edited in two places at once, and gave way."""
    stem = (text.slug or "context").encode()[:100].decode(errors="ignore").rstrip("/")
    return f"{stem}-conflict-{text.version[:6]}"


def is_conflict_slug(slug: str) -> bool:
    return re.search(r"-conflict-[0-9a-f]{6}$", slug) is not None
