"""Which node files each checkout holds, and which are pending. Text must be redacted before it gets here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, or_, select, update

from hardwon.model import Anchor
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches, upsert
from hardwon.store.tables.entries import anchors, entries
from hardwon.store.tables.nodes import node_bases, node_files, owed_nodes

# "skipped" cannot be read or is a duplicate. "absent" went for a reason that git's history tells,
# "discarded" was thrown away before it was committed, and "removed" we took away ourselves.
FileState = Literal["held", "skipped", "absent", "discarded", "removed"]


@dataclass(frozen=True)
class NodeFile:
    """A file under `nodes/` as it was last seen. `says` holds its fields, or for one that was skipped, why.

    `written_on` is the branch on which we made it, for as long as it may be uncommitted.
    """

    path: str
    state: FileState
    stamp: str = ""
    digest: str = ""
    entry_id: int | None = None
    node_id: str | None = None
    successor: str | None = None
    says: Mapping[str, Any] = field(default_factory=dict)
    written_on: str | None = None
    removed_text: str | None = None


@dataclass(frozen=True)
class Base:
    """What a claim said when it last agreed with a node.

    `versions` maps the digest of each file known to have been its node to whether a person changed its text.
    """

    entry_id: int
    says: Mapping[str, Any]
    versions: Mapping[str, bool]


@dataclass(frozen=True)
class PendingWrite:
    entry_id: int
    since: datetime
    front_matter: Mapping[str, Any]


_FILES = select(*(node_files.c[column.name] for column in fields(NodeFile)))
_FILES_OF = _FILES.where(
    node_files.c.project_id == bindparam("project_id"), node_files.c.entry_id.in_(bindparam("ids", expanding=True))
).add_columns(node_files.c.root)


def queue_writes(tx: Tx, entry_ids: Iterable[int], front_matter: Mapping[str, Any] | None = None) -> None:
    """Record that these entries' node files must be brought in line with them once `tx` has committed.

    `front_matter` sets the keys that an entry has no field for: `summary`, `derived_from` and `relates_to`.
    """
    given = {
        key: tx.redactor(value) if isinstance(value, str) else [tx.redactor(item) for item in value or ()]
        for key, value in (front_matter or {}).items()
    }
    for batch in in_batches(dict.fromkeys(entry_ids)):
        pending = {entry_id: PendingWrite(entry_id, tx.now, {}) for entry_id in batch}
        pending |= {write.entry_id: write for write in _pending_writes(tx, owed_nodes.c.entry_id.in_(batch))}
        new = {"project_id": tx.project_id, "root": None}
        rows = [vars(write) | new | {"front_matter": {**write.front_matter, **given}} for write in pending.values()]
        upsert(tx.conn, owed_nodes, rows)


def assign_pending_writes(tx: Tx, root: str) -> bool:
    """Tie new pending writes to this checkout, so that a crash cannot move them. Says whether there were any."""
    new = update(owed_nodes).filter_by(project_id=tx.project_id, root=None)
    return tx.conn.execute(new.values(root=root)).rowcount > 0


def _pending_writes(tx: Tx, condition: ColumnElement[bool]) -> list[PendingWrite]:
    query = select(owed_nodes.c.entry_id, owed_nodes.c.since, owed_nodes.c.front_matter).where(condition)
    query = query.filter_by(project_id=tx.project_id).order_by(owed_nodes.c.entry_id)
    return [PendingWrite(*row) for row in tx.conn.execute(query)]


def can_be_written_in(root: ColumnElement[str] | str) -> ColumnElement[bool]:
    """Whether a pending write is this checkout's to make now. One whose file cannot be read waits until it can."""
    its_file = exists().where(
        node_files.c.project_id == owed_nodes.c.project_id,
        node_files.c.entry_id == owed_nodes.c.entry_id,
        node_files.c.root == root,
    )
    its_file = its_file.correlate_except(node_files)
    waits = its_file.where(node_files.c.state == "skipped") & ~its_file.where(node_files.c.state == "held")
    return or_(owed_nodes.c.root == root, owed_nodes.c.root.is_(None)) & ~waits


def pending_writes(tx: Tx, root: str, among: Sequence[int] | None = None) -> list[PendingWrite]:
    """The writes that this checkout can make now."""
    condition = can_be_written_in(root)
    if among is not None:
        condition &= owed_nodes.c.entry_id.in_(among)
    return _pending_writes(tx, condition)


def pending_since(tx: Tx, entry_id: int) -> datetime | None:
    """When a change to the entry was made that has not reached its node."""
    return next((write.since for write in _pending_writes(tx, owed_nodes.c.entry_id == entry_id)), None)


def pending_among(tx: Tx, entry_ids: Iterable[int]) -> set[int]:
    return {
        write.entry_id
        for batch in in_batches(entry_ids)
        for write in _pending_writes(tx, owed_nodes.c.entry_id.in_(batch))
    }


def settle(tx: Tx, entry_ids: Iterable[int]) -> None:
    """Record that these entries' pending writes are done."""
    for batch in in_batches(entry_ids):
        tx.conn.execute(delete(owed_nodes).filter_by(project_id=tx.project_id).where(owed_nodes.c.entry_id.in_(batch)))


def stamps(tx: Tx, root: str) -> dict[str, str]:
    """The stamp of every file that the checkout had when it was last looked at."""
    query = select(node_files.c.path, node_files.c.stamp).filter_by(root=root).where(node_files.c.stamp != "")
    return dict(tx.conn.execute(query).all())


def _files(tx: Tx, root: str, condition: ColumnElement[bool]) -> list[NodeFile]:
    return [NodeFile(*row) for row in tx.conn.execute(_FILES.filter_by(root=root).where(condition))]


def files_at(tx: Tx, root: str, paths: Iterable[str]) -> dict[str, NodeFile]:
    return {file.path: file for batch in in_batches(paths) for file in _files(tx, root, node_files.c.path.in_(batch))}


def skipped_files(tx: Tx, root: str) -> list[NodeFile]:
    return sorted(_files(tx, root, node_files.c.state == "skipped"), key=lambda file: file.path)


def superseded_files(tx: Tx, root: str) -> list[NodeFile]:
    return _files(tx, root, node_files.c.successor.is_not(None) & (node_files.c.state == "held"))


def _is_held_in(root: str) -> ColumnElement[bool]:
    is_its_file = (node_files.c.project_id == entries.c.project_id) & (node_files.c.entry_id == entries.c.id)
    return is_its_file & (node_files.c.root == root) & (node_files.c.state == "held")


def published_without_file(tx: Tx, root: str) -> list[int]:
    """The compiled claims made on this machine whose node the checkout does not hold."""
    query = select(entries.c.id).filter_by(project_id=tx.project_id, claim_class="claim", superseded_by=None)
    query = query.where(entries.c.compiled_at.is_not(None), entries.c.origin.not_in(("node", "server")))
    return list(tx.conn.scalars(query.where(~exists().where(_is_held_in(root)))))


def retired_with_live_file(tx: Tx, root: str) -> dict[int, str]:
    """The dismissed or superseded entries whose node in the checkout does not say so, each with its path."""
    untold_succession = entries.c.superseded_by.is_not(None) & node_files.c.successor.is_(None)
    query = select(entries.c.id, node_files.c.path).join_from(entries, node_files, _is_held_in(root))
    query = query.where(entries.c.project_id == tx.project_id, entries.c.dismissed | untold_succession)
    return dict(tx.conn.execute(query).all())


def held_ids(tx: Tx, root: str) -> dict[str, str]:
    """The path of each node id that the checkout holds."""
    query = select(node_files.c.node_id, node_files.c.path).filter_by(root=root, state="held")
    return dict(tx.conn.execute(query).all())


def files_by_checkout(tx: Tx, entry_ids: Iterable[int]) -> dict[int, dict[str, NodeFile]]:
    """Each entry's file in every checkout that has had one; after a rename, the one that is held."""
    found: dict[int, dict[str, NodeFile]] = {}
    for batch in in_batches(entry_ids):
        for *values, root in tx.conn.execute(_FILES_OF, {"project_id": tx.project_id, "ids": batch}):
            file = NodeFile(*values)
            known = found.setdefault(file.entry_id or 0, {})
            if root not in known or file.state == "held":
                known[root] = file
    return found


def files_of(tx: Tx, root: str, entry_ids: Iterable[int]) -> dict[int, NodeFile]:
    return {entry_id: files[root] for entry_id, files in files_by_checkout(tx, entry_ids).items() if root in files}


def save_files(tx: Tx, root: str, files: Sequence[NodeFile]) -> None:
    upsert(tx.conn, node_files, [vars(file) | {"root": root, "project_id": tx.project_id} for file in files])


def drop_former_files(tx: Tx, root: str, entry_ids: Iterable[int]) -> None:
    """Forget under which names these entries were once held here."""
    former = delete(node_files).filter_by(project_id=tx.project_id, root=root, stamp="")
    for batch in in_batches(entry_ids):
        tx.conn.execute(former.where(node_files.c.entry_id.in_(batch)))


def _written_elsewhere(root: str, branch: str) -> ColumnElement[bool]:
    return (node_files.c.root == root) & (node_files.c.state == "held") & (node_files.c.written_on != branch)


def any_written_elsewhere(tx: Tx, root: str, branch: str) -> bool:
    return tx.conn.scalar(select(node_files.c.path).where(_written_elsewhere(root, branch)).limit(1)) is not None


def carry_over(tx: Tx, root: str, branch: str) -> None:
    """The files that we made and that are still here have come along to this branch."""
    tx.conn.execute(update(node_files).where(_written_elsewhere(root, branch)).values(written_on=branch))


def bases(tx: Tx, entry_ids: Iterable[int]) -> dict[int, Base]:
    query = select(*(node_bases.c[column.name] for column in fields(Base))).filter_by(project_id=tx.project_id)
    rows = (tx.conn.execute(query.where(node_bases.c.entry_id.in_(batch))).all() for batch in in_batches(entry_ids))
    return {row.entry_id: Base(*row) for batch in rows for row in batch}


def save_bases(tx: Tx, changed: Sequence[Base]) -> None:
    upsert(tx.conn, node_bases, [vars(base) | {"project_id": tx.project_id} for base in changed])


def node_ids(tx: Tx) -> set[str]:
    """Every node id that an entry has."""
    query = select(entries.c.node_id).filter_by(project_id=tx.project_id).where(entries.c.node_id.is_not(None))
    return set(tx.conn.scalars(query))


def anchored_entries(tx: Tx, paths: Sequence[str] | None = None, places: Sequence[Anchor] = ()) -> list[int]:
    """The entries with an anchor in one of these files, or at one of these places; with no `paths`, with any."""
    query = select(anchors.c.entry_id, anchors.c.path, anchors.c.symbol).filter_by(project_id=tx.project_id)
    if paths is None:
        return sorted(set(tx.conn.scalars(query)))
    symbols = {(place.path, place.symbol) for place in places}
    rows = tx.conn.execute(query.where(anchors.c.path.in_({*paths, *(place.path for place in places)})))
    return sorted({entry_id for entry_id, path, symbol in rows if path in paths or (path, symbol) in symbols})


def last_anchored(tx: Tx) -> int:
    """The highest id of an entry with an anchor."""
    return tx.conn.scalar(select(func.max(anchors.c.entry_id)).filter_by(project_id=tx.project_id)) or 0


def anchored_places(tx: Tx, compiled: bool = False) -> list[Anchor]:
    """What the anchors point at, each place once."""
    columns = (anchors.c.path, anchors.c.symbol, anchors.c.digest)
    query = select(*columns).filter_by(project_id=tx.project_id).distinct().order_by(*columns)
    if compiled:
        owner = (entries.c.project_id == anchors.c.project_id) & (entries.c.id == anchors.c.entry_id)
        query = query.join(entries, owner).where(entries.c.compiled_at.is_not(None))
    return [Anchor(*row) for row in tx.conn.execute(query)]
