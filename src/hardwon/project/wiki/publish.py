"""Writing the wiki out as Markdown files: to any folder, or as a copy in the repository for the code host to show."""

import os
from dataclasses import dataclass
from pathlib import Path

from hardwon.checkout.repository import refuse_links_out
from hardwon.errors import BadInput, NotFound, Refused
from hardwon.project.wiki.pages import all_pages
from hardwon.project.workspace import Workspace
from hardwon.wiki import document
from hardwon.wiki.share import markdown_files

DEFAULT_FOLDER = "docs/wiki"


@dataclass(frozen=True)
class Published:
    """`folder` is relative to the repository, and the files to the folder."""

    folder: str
    changed: tuple[str, ...]
    unchanged: tuple[str, ...]
    removed: tuple[str, ...]


def _refuse_knowledge_base(ws: Workspace, folder: Path) -> None:
    if ws.checkout and folder.resolve().is_relative_to(ws.checkout.knowledge_base):
        raise BadInput(f"{folder} is inside the knowledge base.", "Choose another folder.")


def export_wiki(ws: Workspace, folder: Path) -> list[Path]:
    """Write the context and every page as Markdown files that link to each other, and return the files."""
    _refuse_knowledge_base(ws, folder)
    pages = all_pages(ws)
    with ws.db.read() as tx:
        generated = document.generated_here(tx, ws.checkout, ws.settings.kb_max_context_words)
        hand_written = document.with_hand_written(tx, ws.checkout, "").hand_written
        written = markdown_files.export(tx, folder, hand_written, generated, pages)
    return [folder / name for name in (*written.changed, *written.unchanged)]


def publish(ws: Workspace, folder: Path | None = None) -> Published:
    """Bring the repository's copy up to date. It holds no date and no K number, so an idle run changes no file."""
    checkout = ws.checkout
    if checkout is None:
        raise Refused("There is no checkout to write the copy in.", "Run this in a clone of the project.")
    target = Path(os.path.normpath(folder.absolute())) if folder else checkout.root / DEFAULT_FOLDER
    if not target.is_relative_to(checkout.root):
        raise BadInput(f"{folder} is outside the repository.", "`hardwon export --wiki DIR` writes anywhere.")
    refuse_links_out(checkout.root, target)
    _refuse_knowledge_base(ws, target)
    pages = all_pages(ws)
    with ws.db.read() as tx:
        # With no compilation there are no Recent Changes, which differ from one machine to the next.
        generated = document.render(tx, checkout, ws.settings.kb_max_context_words, None)
        own = document.with_hand_written(tx, checkout, "")
        if own.problems:
            raise BadInput(own.problems[0], "Mend it first, or the copy would lose it.")
        if not (own.hand_written or pages or (target / "README.md").exists()):
            raise NotFound("The wiki is empty.", "`hardwon compile` publishes what is pending.")
        written = markdown_files.publish(tx, checkout, target, own.hand_written, generated, pages)
    return Published(target.relative_to(checkout.root).as_posix(), **vars(written))
