"""Finding the claims whose node git no longer has anywhere, such as after its worktree or branch was removed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.nodes.folder import names_kept_by_git, stem_of
from hardwon.checkout.repository import Checkout, find_checkout
from hardwon.errors import HardwonError
from hardwon.model import Entry
from hardwon.store import entries
from hardwon.store import nodes as node_rows
from hardwon.store.engine.database import ProjectStore
from hardwon.store.nodes import NodeFile


def lost_among(db: ProjectStore, checkout: Checkout, entry_ids: Iterable[int]) -> set[int]:
    """The ids of the claims that were compiled on this machine, and whose node is in no worktree, branch or stash.

    A node that a person deleted or threw away is not lost. Git may run, so hold no lock.
    """
    with db.read() as tx:
        claims = [entry for entry in entries.get_many(tx, entry_ids).values() if _was_published_here(entry)]
        files = node_rows.files_by_checkout(tx, (claim.id for claim in claims))
    names: dict[int, set[str]] = {}
    roots = {str(checkout.root)}
    for claim in claims:
        places = files.get(claim.id, {})
        if not any(_accounts_for_it(root, file) for root, file in places.items()):
            names[claim.id] = {str(claim.node_id), *(stem_of(file.path) for file in places.values())}
            roots.update(root for root in places if stamp_of(root))
    if not names:
        return set()
    # If git cannot say, nothing counts as lost.
    with suppress(HardwonError):
        clones = {clone.common_dir: clone for clone in (find_checkout(Path(root), checkout.env) for root in roots)}
        kept = {name for clone in clones.values() for name in names_kept_by_git(clone)}
        return {entry_id for entry_id in names if names[entry_id].isdisjoint(kept)}
    return set()


def _was_published_here(entry: Entry) -> bool:
    is_published = entry.claim_class == "claim" and entry.compiled_at is not None and entry.node_id is not None
    return is_published and entry.live and entry.origin not in ("node", "server")


def _accounts_for_it(root: str, file: NodeFile) -> bool:
    """Whether a checkout that is still there has the node, or was rid of it on purpose."""
    if file.state == "absent" or not stamp_of(root):
        return False
    return file.state == "discarded" or bool(stamp_of(f"{root}/{file.path}"))
