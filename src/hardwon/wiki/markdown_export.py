"""The wiki as a folder of plain Markdown, readable without hardwon."""

import posixpath
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from hardwon.checkout import links
from hardwon.errors import Refused
from hardwon.files import write_atomically
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.wiki.articles import Article
from hardwon.wiki.context import MARKER

_SIGNATURE = "<!-- Exported by hardwon; the next export replaces this file. -->"


def _with_plain_links(tx: Tx, text: str, file: str, files: Mapping[str, str], pages: Mapping[str, Article]) -> str:
    found = [link for link in links.resolve(tx, text, pages) if text.startswith("[[", link.start)]
    cited = entries.get_many(tx, {link.entry_id for link in found if link.entry_id})
    parts, position = [], 0
    for link in found:
        if link.slug:
            target = quote(posixpath.relpath(files[link.slug], posixpath.dirname(file) or "."))
            plain = f"[{pages[link.slug].title if link.text == link.slug else link.text}]({target})"
        elif entry := cited.get(link.entry_id or 0):
            plain = entry.label if link.text in (entry.node_id, entry.uid) else f"{link.text} ({entry.label})"
        else:
            continue
        parts += [text[position : link.start], plain]
        position = link.end
    return "".join(parts) + text[position:]


def _is_ours(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.read_bytes().rstrip().endswith(_SIGNATURE.encode()))


def export(tx: Tx, folder: Path, context_document: str, pages: Mapping[str, Article]) -> list[Path]:
    """`index.md` is the context and a list of the pages. A file that an export did not write is never replaced."""
    files = {slug: f"{slug}-page.md" if slug == "index" else f"{slug}.md" for slug in pages}
    listed = "\n".join(f"- [[{slug}]]" for slug in pages)
    index = context_document.replace(f"{MARKER}\n\n", "") + (f"\n## Pages\n\n{listed}" if pages else "")
    contents = {"index.md": index} | {files[slug]: page.content for slug, page in pages.items()}
    if foreign := next((folder / file for file in contents if not _is_ours(folder / file)), None):
        raise Refused(f"{foreign} exists, and hardwon did not write it.", "Export to an empty folder.")
    for file, text in contents.items():
        plain = tx.redactor(_with_plain_links(tx, text, file, files, pages)).strip()
        write_atomically(folder / file, f"{plain}\n\n{_SIGNATURE}\n", durable=False)
    return [folder / file for file in contents]
