"""Making the changes to node files that were lost with a worktree, a branch or an abandoned merge."""

from dataclasses import dataclass

from hardwon.checkout.nodes.folder import changed_on_other_branches
from hardwon.checkout.nodes.lost import lost_among
from hardwon.checkout.repository import Checkout
from hardwon.store import entry_history
from hardwon.store import nodes as node_rows
from hardwon.store.engine.database import ProjectStore


@dataclass(frozen=True)
class Behind:
    """The ids of the claims that have no node anywhere, and of the retired ones whose node here still holds."""

    lost: tuple[int, ...]
    retired: tuple[int, ...]


def nodes_behind(db: ProjectStore, checkout: Checkout) -> Behind:
    """Where this checkout's nodes fall short of what was done on this machine, and git will not bring them up."""
    with db.read() as tx:
        without_node = node_rows.published_without_file(tx, str(checkout.root))
    return Behind(tuple(sorted(lost_among(db, checkout, without_node))), tuple(_retired_only_here(db, checkout)))


def catch_up(db: ProjectStore, checkout: Checkout) -> Behind:
    """Write, rewrite or remove the nodes that are behind, and say which those were."""
    found = nodes_behind(db, checkout)
    if found.lost or found.retired:
        with db.write() as tx:
            node_rows.queue_writes(tx, [*found.lost, *found.retired])
    return found


def _retired_only_here(db: ProjectStore, checkout: Checkout) -> list[int]:
    """The entries that a person dismissed or superseded on this machine, and of which no worktree or branch says so."""
    with db.read() as tx:
        paths = node_rows.retired_with_live_file(tx, str(checkout.root))
        histories, files = entry_history.of_entries(tx, paths), node_rows.files_by_checkout(tx, paths)
    untold = {}
    for entry_id, path in paths.items():
        # What a team server or a node file brought is recorded under other actions.
        was_done_here = any(change.action in ("dismissed", "superseded") for change in histories.get(entry_id, ()))
        is_told_elsewhere = any(file.state == "removed" or file.successor for file in files[entry_id].values())
        if was_done_here and not is_told_elsewhere:
            untold[entry_id] = path
    on_their_way = changed_on_other_branches(checkout, untold.values())
    return sorted(entry_id for entry_id, path in untold.items() if path not in on_their_way)
