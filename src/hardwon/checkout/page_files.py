"""The hand-written files: context.md and pages/<slug>.md."""

import os
import re
import unicodedata
from pathlib import Path

from hardwon.checkout import frontmatter
from hardwon.checkout.git import file_changes
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout, refuse_links
from hardwon.checkout.yaml_text import refuse_merge_markers
from hardwon.errors import BadInput, Unavailable
from hardwon.files import decode, read_text, write_atomically
from hardwon.model import MAX_PAGE_BYTES
from hardwon.store.wiki.texts import CONTEXT, Text

_SEGMENT = re.compile(r"\w(?:[\w.+-]*[\w+])?")
_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_FIRST_HEADING = re.compile(r"\s*+(?:#[ \t]+([^\n]+)|([^\n]++)\n=+[ \t]*(?:\n|\Z))")
# Without a key under it, a first line of `---` is a rule in the text.
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?:[ \t]*+(?:#.*)?\n)*+[ \t]*+[\"']?[\w -]{1,100}[\"']?[ \t]*:")
# A page at the limit still fits after an editor has saved it as UTF-16, or with Windows line ends.
_MAX_FILE_BYTES = 4 * MAX_PAGE_BYTES
_COMMITS_READ = 20


def normalised(name: str) -> str:
    """The slug for a name: `Release Process.md` gives `release-process`, one file on every file system."""
    return re.sub(r"\s+", "-", unicodedata.normalize("NFC", name.strip().lower())).removesuffix(".md")


def is_slug(slug: str) -> bool:
    segments = slug.split("/")
    legal = all(_SEGMENT.fullmatch(part) and not _DEVICES.fullmatch(part) for part in segments)
    return (
        legal and len(segments) <= 5 and len(slug.encode()) <= 120 and not slug.endswith(".md") and ".md/" not in slug
    )


def checked_slug(name: str) -> str:
    if len(name) > 500 or not is_slug(normalised(name)):
        raise BadInput(
            f"{name[:80]!r} cannot be a page's slug.",
            "Use up to 120 letters, digits and hyphens, with / between folders, as in `guides/releasing`.",
            field="slug",
        )
    return normalised(name)


def implied_title(slug: str, content: str) -> str:
    if heading := _FIRST_HEADING.match(content):
        return (heading[1] or heading[2]).strip().removesuffix(" #")[:200].strip()
    return re.sub(r"[-_]+", " ", slug.rpartition("/")[2]).strip().capitalize() or slug


def tidied(content: str) -> str:
    """The form in which text is kept and compared: no carriage returns, and no blank lines around it."""
    lines = content.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip()
    return lines[lines.rfind("\n", 0, len(lines) - len(lines.lstrip())) + 1 :]


def markdown_files(checkout: Checkout) -> list[tuple[str, Path]]:
    """Every file that is meant as a page or as the context, with the slug that its name gives, legal or not."""
    base = checkout.knowledge_base
    try:
        top = sorted(base.iterdir(), reverse=True)
    except OSError:
        return []
    found = [(CONTEXT, path) for path in top if path.name.lower() == "context.md"]
    if not _inside(checkout, base / "pages"):
        return found
    for folder, subfolders, names in os.walk(base / "pages"):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        pages = (Path(folder, name) for name in sorted(names, reverse=True) if name.lower().endswith(".md"))
        found += [
            (normalised(path.relative_to(base / "pages").as_posix()), path)
            for path in pages
            if not path.name.startswith((".", "~"))
        ]
    return found


def _inside(checkout: Checkout, path: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(checkout.root)


def text_files(checkout: Checkout) -> dict[str, Path]:
    """The file of each slug. Of two that differ only in case or spacing, the first found."""
    return {slug: path for slug, path in reversed(markdown_files(checkout)) if slug == CONTEXT or is_slug(slug)}


def path_of(checkout: Checkout, slug: str) -> Path:
    usual = checkout.knowledge_base / (f"pages/{slug}.md" if slug else "context.md")
    return text_files(checkout).get(slug, usual)


def name_of(checkout: Checkout, path: Path) -> str:
    return path.relative_to(checkout.root).as_posix()


def _checked(raw: str, name: str) -> str:
    if "\0" in raw:
        raise BadInput(f"{name}: is not text.", "Save the file as UTF-8.", file=name)
    refuse_merge_markers(raw, name)
    return raw


def _raw(checkout: Checkout, path: Path) -> str:
    refuse_links(checkout, path)
    name = name_of(checkout, path)
    if not path.is_file():
        raise BadInput(f"{name}: is not a file.", "Remove or replace it.", file=name)
    return _checked(read_text(path, _MAX_FILE_BYTES, name), name)


def split(raw: str, name: str) -> tuple[str | None, str]:
    """The title in a text's front matter, if any, and what follows that."""
    if not _FRONT_MATTER.match(raw):
        return None, tidied(raw)
    document = frontmatter.parse(raw, name, as_text=True)
    title = next((value for key, value in document.values.items() if frontmatter.plain_key(key) == "title"), None)
    if not isinstance(title, str):
        return None, tidied(document.body)
    return " ".join(title.split())[:200].strip() or None, tidied(document.body)


def read(checkout: Checkout, slug: str, path: Path) -> Text:
    """The text in a page's file.

    Raises `BadInput`, naming the file and the cause, if it is there but cannot be read.
    """
    if not os.path.lexists(path):
        return Text(slug, deleted=True)
    return _parsed(slug, _raw(checkout, path), name_of(checkout, path))


def _parsed(slug: str, raw: str, name: str) -> Text:
    title, content = split(raw, name)
    if len(content.encode()) > MAX_PAGE_BYTES:
        raise BadInput(f"{name}: larger than {MAX_PAGE_BYTES // 1024} KB.", "Split it or shorten it.", file=name)
    return Text(slug, (title or implied_title(slug, content)) if slug else "", content)


def has_own_front_matter(checkout: Checkout, slug: str) -> bool:
    """Whether a page's file has keys besides its title, which no history keeps."""
    path = path_of(checkout, slug)
    raw = _raw(checkout, path)
    if not _FRONT_MATTER.match(raw):
        return False
    return any(frontmatter.plain_key(key) != "title" for key in frontmatter.parse(raw, path.name, as_text=True).values)


def slug_at(name: str) -> str | None:
    """The slug of the page or context that a path in the repository is the file of, if any."""
    inner = name.removeprefix(f"{KNOWLEDGE_BASE}/")
    if inner.lower() == "context.md":
        return CONTEXT
    if not (inner.startswith("pages/") and inner.lower().endswith(".md")):
        return None
    slug = normalised(inner.removeprefix("pages/"))
    return slug if is_slug(slug) else None


def from_blob(slug: str, data: bytes, name: str) -> Text | None:
    """The text of a page as it was committed, or None if that cannot be read."""
    try:
        return _parsed(slug, _checked(decode(data, name), name), name)
    except BadInput:
        return None


def committed_texts(checkout: Checkout, slug: str, limit: int = _COMMITS_READ) -> list[Text]:
    """What the file has said in the last commits of this branch that changed it, newest first."""
    if checkout.head is None:
        return []
    name = name_of(checkout, path_of(checkout, slug))
    try:
        steps = file_changes.steps(checkout, name, [checkout.head], limit=limit)
        ids = [change.after for step in steps for change in step.changes if change.after]
        blobs = file_changes.blobs(checkout, ids)
    except Unavailable:
        return []
    found = (from_blob(slug, blobs[blob], name) for blob in ids if blob in blobs)
    return [text for text in found if text]


def write(checkout: Checkout, text: Text) -> None:
    """Save or delete the file. Front matter that is there stays, and is added only where the text needs it."""
    path = path_of(checkout, text.slug)
    refuse_links(checkout, path)
    if text.deleted:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise Unavailable(f"{name_of(checkout, path)}: cannot be removed ({error.strerror}).") from None
        return
    old = _raw(checkout, path) if path.exists() else ""
    own_title = bool(text.slug) and text.title != implied_title(text.slug, text.content)
    if _FRONT_MATTER.match(old):
        titled = own_title or split(old, path.name)[0] is not None
        raw = frontmatter.updated(old, path.name, {"title": text.title} if text.slug and titled else {}, text.content)
    elif own_title or _FRONT_MATTER.match(text.content):
        raw = frontmatter.render({"title": text.title}, text.content)
    else:
        raw = f"{text.content}\n"
    write_atomically(path, raw)
