"""Taking the latest compilation back."""

from hardwon.errors import Refused
from hardwon.knowledge import lifecycle
from hardwon.model import Entry
from hardwon.project.workspace import Workspace
from hardwon.store import entries, entry_history
from hardwon.store.team import agreements
from hardwon.store.wiki import compilations


def undo_compile(ws: Workspace, number: int | None = None) -> list[Entry]:
    """Make what it published pending again, remove those nodes, and drop it from the history. Returns those entries.

    `number` is the compilation that the caller believes to be the latest.
    """
    with ws.db.write() as tx:
        last = compilations.latest(tx)
        if last is None:
            raise Refused("Nothing has been compiled, so there is nothing to undo.")
        if number not in (None, last.id):
            raise Refused(f"Only the latest compilation can be undone, and that is {last.id}, not {number}.")
        published = entries.get_many(tx, entry_history.entries_changed_at(tx, last.compiled_at, "compiled")).values()
        shared = agreements.of(tx, "claim", (entry.uid for entry in published))
        if shared:
            labels = ", ".join(entry.label for entry in published if entry.uid in shared)
            raise Refused(
                f"Compilation {last.id} has reached the team server, so it cannot be undone.",
                f"Dismiss what should not have gone out, which reaches the team too. It shared {labels}.",
            )
        promoted = entry_history.entries_changed_at(tx, last.compiled_at, "promoted")
        why = f"compilation {last.id} was undone"
        undone = []
        for entry in published:
            if entry.live:
                step = lifecycle.demote if entry.id in promoted else lifecycle.unpublish
                undone.append(step(tx, entry, why))
        compilations.remove(tx, last.id)
    return undone
