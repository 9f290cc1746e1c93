"""The store's copies of page files, for the exchange."""

from hardwon.checkout import page_files
from hardwon.checkout.git.commands import try_git
from hardwon.checkout.repository import Checkout
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import texts
from hardwon.store.wiki.texts import Text
from hardwon.wiki.handwritten_texts import prepared, shelf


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
            copy, _ = prepared(tx, slug, found.content, found.title)
            if not (moved and copy.version in texts.earlier_versions(tx, slug)):
                texts.save(tx, copy)
            files[slug] = [found.version, copy.version, page_files.name_of(checkout, paths[slug])]
    for slug in files.keys() - paths.keys():
        _, copied, name = files.pop(slug)
        if texts.get(tx, slug).version == copied and (
            not moved or bool(try_git(checkout, "log", "-1", "--format=%H", "--", name))
        ):
            texts.save(tx, Text(slug, deleted=True))
    project_state.put(tx, _seen_key(checkout), {"head": checkout.head, "files": files})
