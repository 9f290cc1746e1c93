"""Which hand-written text a checkout is served.

Without a team it is the file. On a team it is the team's text, from the store, unless the file has words that the
team has never had, such as an edit by hand or that of an unmerged branch. So no git command can take a page away.
"""

from dataclasses import dataclass
from functools import lru_cache

from hardwon.checkout import links, page_files
from hardwon.checkout.local_paths import path_remover
from hardwon.checkout.problems import Problem, problem_of
from hardwon.checkout.repository import Checkout
from hardwon.checkout.yaml_text import merge_in
from hardwon.errors import BadInput, TooLarge
from hardwon.model import MAX_PAGE_BYTES
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements
from hardwon.store.wiki import text_history, texts
from hardwon.store.wiki.texts import CONTEXT, Text
from hardwon.text.plain import storable
from hardwon.text.redaction.redactor import Redactor
from hardwon.wiki.text_changes import is_shared

MAX_TITLE = 200


@dataclass(frozen=True)
class Shelf:
    """All the hand-written texts that can be read, by slug, and what is wrong with the files that cannot."""

    texts: dict[str, Text]
    problems: tuple[Problem, ...] = ()


def in_file(checkout: Checkout, slug: str) -> Text:
    return page_files.read(checkout, slug, page_files.path_of(checkout, slug))


def team_versions(tx: Tx, slug: str) -> set[str]:
    return {texts.get(tx, slug).version, *texts.earlier_versions(tx, slug), *text_history.team_versions(tx, slug)}


def has_own_words(tx: Tx, checkout: Checkout, file: Text) -> bool:
    """Whether a file says something that the team has never had."""
    if file.deleted:
        return False
    known = team_versions(tx, file.slug)
    return file.version not in known and known.isdisjoint(form.version for form in kept_forms(tx, checkout, file))


def _served(tx: Tx, checkout: Checkout, file: Text, team: Text) -> Text:
    if file.deleted or file.version == team.version:
        return team
    if agreements.has_left(tx) or has_own_words(tx, checkout, file):
        return file
    is_up_to_date = any(form.version == team.version for form in kept_forms(tx, checkout, file))
    return file if is_up_to_date else team


def read(tx: Tx, checkout: Checkout | None, slug: str) -> Text:
    """Raises `BadInput`, naming the cause, if a file cannot be read and the team has no text to serve instead."""
    if checkout is None:
        return texts.get(tx, slug)
    if not is_shared(tx):
        return in_file(checkout, slug)
    team = texts.get(tx, slug)
    try:
        return _served(tx, checkout, in_file(checkout, slug), team)
    except BadInput:
        if team.deleted:
            raise
        return team


@lru_cache(maxsize=32)
def shown(redactor: Redactor, text: str) -> str:
    """A file that was edited by hand has not been redacted, and what is shown reaches agents and their models."""
    return redactor(text)


def manual_slugs(tx: Tx, checkout: Checkout | None) -> frozenset[str]:
    if checkout is None:
        return frozenset(texts.slugs(tx)) - {CONTEXT}
    slugs = set(page_files.text_files(checkout))
    if is_shared(tx):
        for slug in slugs.intersection(texts.slugs(tx, deleted=True)):
            if _is_deleted(tx, checkout, slug):
                slugs.remove(slug)
        slugs.update(texts.slugs(tx))
    return frozenset(slugs) - {CONTEXT}


def _is_deleted(tx: Tx, checkout: Checkout, slug: str) -> bool:
    try:
        return read(tx, checkout, slug).deleted
    except BadInput:
        return False


def shelf(tx: Tx, checkout: Checkout | None) -> Shelf:
    if checkout is None:
        return Shelf({text.slug: text for text in texts.every(tx)})
    files = files_in(checkout)
    if not is_shared(tx):
        return files
    served = {text.slug: text for text in texts.every(tx)}
    for slug, file in files.texts.items():
        served[slug] = _served(tx, checkout, file, served.get(slug, Text(slug, deleted=True)))
    return Shelf({slug: text for slug, text in served.items() if not text.deleted}, files.problems)


def files_in(checkout: Checkout) -> Shelf:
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


def _titled(slug: str, title: str, content: str) -> Text:
    if slug == CONTEXT:
        return Text(slug, "", content)
    return Text(slug, " ".join(title.split()) or page_files.implied_title(slug, content), content)


def prepared(
    tx: Tx, slug: str, content: str, title: str | None = None, *, written_here: bool = True
) -> tuple[Text, tuple[str, ...]]:
    """A text as it may be kept, and the redaction rules that changed it. K numbers from elsewhere are not ours."""
    check_size(content)
    if title and len(title) > MAX_TITLE:
        raise TooLarge(f"A title can have at most {MAX_TITLE} characters.", "Shorten it.", field="title")
    safe, safe_title = tx.redactor.redact(storable(content)), tx.redactor.redact(storable(title or ""))
    content = page_files.tidied(safe.text)
    if written_here:
        content = links.portable(tx, content)
    check_size(content)
    if marker := merge_in(content):
        line = content.count("\n", 0, marker.start()) + 1
        raise BadInput(f"Line {line} begins an unresolved merge.", "Keep what should stay, and delete the markers.")
    return _titled(slug, safe_title.text, content), tuple(dict.fromkeys((*safe.rules, *safe_title.rules)))


def redacted(tx: Tx, file: Text) -> Text:
    """A file's text as it may be kept in the store."""
    if file.deleted:
        return file
    content = page_files.tidied(shown(tx.redactor, storable(file.content)))
    return _titled(file.slug, shown(tx.redactor, storable(file.title)), content)


def without_local_paths(checkout: Checkout | None, text: Text) -> Text:
    """A stored text as it may leave this machine."""
    if checkout is None or text.deleted:
        return text
    remove = path_remover(checkout)
    return Text(text.slug, remove(text.title), remove(text.content))


def kept_forms(tx: Tx, checkout: Checkout, file: Text) -> tuple[Text, Text]:
    """A file's text as this store would keep it, and as the team would."""
    here = redacted(tx, file)
    return here, without_local_paths(checkout, here)
