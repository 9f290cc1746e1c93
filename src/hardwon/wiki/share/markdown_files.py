"""The wiki as plain Markdown files that link to each other, readable without hardwon."""

import os
import posixpath
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote

from hardwon.checkout import links
from hardwon.checkout.links import Link
from hardwon.checkout.local_paths import path_remover
from hardwon.checkout.nodes.folder import NODES
from hardwon.checkout.repository import Checkout
from hardwon.model import ENTRY_TYPES, Entry
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.text.plain import counted
from hardwon.wiki.articles import Article, PageType
from hardwon.wiki.context import Generated
from hardwon.wiki.share.folder import Written, write_folder
from hardwon.wiki.share.inert import inert

_GROUPS: dict[PageType, str] = {"manual": "Guides", "concept": "By subject", "section": "By kind"}
_ABOUT_THE_COPY = (
    "_`hardwon publish` makes these files from `.ai/knowledge-base`. To correct a claim, edit the file that its "
    '"source" leads to._'
)

# Words a link to an entry, given the text that the link had and the file that it stands in.
_Cite = Callable[[Entry, Link, str], str]


def _link(text: str, target: str) -> str:
    return "[{}]({})".format(text.replace("[", "\\[").replace("]", "\\]"), quote(target))


def _names_entry(entry: Entry, link: Link) -> bool:
    return link.text in (entry.node_id, entry.uid)


def _with_plain_links(
    tx: Tx, text: str, file: str, files: Mapping[str, str], pages: Mapping[str, Article], cite: _Cite
) -> str:
    found = links.resolve(tx, text, pages)
    cited = entries.get_many(tx, {link.entry_id for link in found if link.entry_id})
    parts, position = [], 0
    for link in found:
        if link.slug:
            title = pages[link.slug].title if link.text == link.slug else link.text
            plain = _link(title, posixpath.relpath(files[link.slug], posixpath.dirname(file) or "."))
        elif entry := cited.get(link.entry_id or 0):
            plain = cite(entry, link, file)
        else:
            continue
        parts += [text[position : link.start], plain]
        position = link.end
    return "".join(parts) + text[position:]


def _page_list(pages: Mapping[str, Article]) -> str:
    parts = []
    for page_type, heading in _GROUPS.items():
        rows = []
        for page in (page for page in pages.values() if page.page_type == page_type):
            size = "" if page_type == "manual" else f", {counted(len(page.members), 'claim')}"
            rows.append(f"  - [[{page.slug}]]{size}")
        if rows:
            parts += [f"- {heading}", *rows]
    return "\n".join(["## Pages\n", *parts]) if parts else ""


def _files(
    tx: Tx, index: str, hand_written: str, generated: Generated, pages: Mapping[str, Article], cite: _Cite
) -> dict[str, str]:
    """Each file's text by its name. The index has the overview, then the list of pages, then the context's claims."""
    files = {slug: f"{slug}-page.md" if f"{slug}.md" == index.lower() else f"{slug}.md" for slug in pages}

    def plain(text: str, file: str, by_hand: bool) -> str:
        return inert(tx.redactor(_with_plain_links(tx, text, file, files, pages, cite)), keep_layout=by_hand).strip()

    claims = generated.text.removeprefix(generated.overview).strip()
    rest = "\n\n".join(filter(None, (generated.overview, _page_list(pages), claims)))
    contents = {index: "\n\n".join(filter(None, (plain(hand_written, index, True), plain(rest, index, False))))}
    for slug, page in pages.items():
        contents[files[slug]] = plain(page.content, files[slug], page.page_type == "manual")
    # The parts of the index were made inert apart, and a fence left open in one would turn the next inside out.
    contents[index] = inert(contents[index], keep_layout=True)
    return contents


def export(tx: Tx, folder: Path, hand_written: str, generated: Generated, pages: Mapping[str, Article]) -> Written:
    """A copy for the person who asks, with `index.md` as its index. Entries are cited by their K numbers."""

    def cite(entry: Entry, link: Link, file: str) -> str:
        if _names_entry(entry, link):
            return entry.label
        return link.text if link.text.upper().startswith(entry.label) else f"{link.text} ({entry.label})"

    return write_folder(folder, "index.md", _files(tx, "index.md", hand_written, generated, pages, cite))


def publish(
    tx: Tx, checkout: Checkout, folder: Path, hand_written: str, generated: Generated, pages: Mapping[str, Article]
) -> Written:
    """A copy to commit, with `README.md` as its index. K numbers belong to one store, so it links to node files."""

    def cite(entry: Entry, link: Link, file: str) -> str:
        text = link.text
        if _names_entry(entry, link):
            text = entry.title
        elif text.upper().startswith(entry.label):
            text = "source"
        node = checkout.root / NODES / ENTRY_TYPES[entry.entry_type].kind / f"{entry.node_id}.md"
        if not node.is_file():
            return "no node file yet" if text == "source" else text
        return _link(text, Path(os.path.relpath(node, (folder / file).parent)).as_posix())

    opening = hand_written if hand_written.startswith("# ") else f"# Project wiki\n\n{hand_written}"
    contents = _files(tx, "README.md", opening, generated, pages, cite)
    contents["README.md"] += f"\n\n{_ABOUT_THE_COPY}"
    without_local_paths = path_remover(checkout)
    return write_folder(folder, "README.md", {name: without_local_paths(text) for name, text in contents.items()})
