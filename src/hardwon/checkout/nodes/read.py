"""Reading in what has changed among a checkout's node files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from hardwon.checkout.git.refs import modified_at
from hardwon.checkout.nodes import folder
from hardwon.checkout.nodes.fields import claim_in
from hardwon.checkout.nodes.folder import digest_of, stem_of
from hardwon.checkout.nodes.format import Node, parse
from hardwon.checkout.nodes.ids import uid_for
from hardwon.checkout.nodes.local_conflicts import open_conflicts
from hardwon.checkout.nodes.merge import Arrival, newly_superseded, take_in
from hardwon.checkout.nodes.team_claims import drop_what_nodes_said
from hardwon.checkout.problems import Problem, line_of, problem_of
from hardwon.checkout.repository import Checkout
from hardwon.errors import BadInput
from hardwon.knowledge import clean_text, receive
from hardwon.knowledge.deliberate import FROM_NODE
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import Ref
from hardwon.store import entries
from hardwon.store import nodes as node_rows
from hardwon.store.engine.database import ProjectStore, Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.nodes import NodeFile

# Few enough that another writer never waits long, and that memory does not grow with the folder.
BATCH = 500


@dataclass(frozen=True)
class _Read:
    path: str
    stamp: str
    digest: str
    node: Node
    id_line: int


def position_of(checkout: Checkout) -> str:
    """The branch that is checked out, or else the commit. It stays the same until somebody switches branches."""
    return checkout.branch or checkout.head or ""


def read_in(db: ProjectStore, checkout: Checkout, stamps: Mapping[str, str]) -> list[Problem]:
    """Bring the store in line with the files that have these stamps, and name those that were skipped."""
    root, position = str(checkout.root), position_of(checkout)
    with db.read() as tx:
        known = node_rows.stamps(tx, root)
        skipped = node_rows.skipped_files(tx, root)
        switched = node_rows.any_written_elsewhere(tx, root, position)
    changed = {path for path, stamp in stamps.items() if known.get(path) != stamp}
    gone = known.keys() - stamps.keys()
    if gone:
        _note_gone(db, checkout, gone, position)
    if switched:
        with db.write() as tx:
            node_rows.carry_over(tx, root, position)
    if changed or gone:
        # A duplicate may be one no longer.
        _read_changed(
            db, checkout, {path: stamps[path] for path in stamps.keys() & (changed | {f.path for f in skipped})}
        )
        with db.read() as tx:
            skipped = node_rows.skipped_files(tx, root)
    return _problems_of(db, skipped) if skipped else []


def _problems_of(db: ProjectStore, skipped: Sequence[NodeFile]) -> list[Problem]:
    with db.read() as tx:
        waiting = node_rows.pending_among(tx, (file.entry_id for file in skipped if file.entry_id))
    problems = []
    for file in skipped:
        message = file.says["message"]
        if file.entry_id and file.entry_id in waiting:
            message += f" A change to {Ref('entry', file.entry_id)} is written once that is mended."
        problems.append(Problem(file.path, file.says["line"], message))
    return problems


def _note_gone(db: ProjectStore, checkout: Checkout, paths: Iterable[str], position: str) -> None:
    """Record each node file that has vanished as discarded by a person, or as absent for a reason that git tells."""
    root = str(checkout.root)
    with db.read() as tx:
        files = node_rows.files_at(tx, root, paths)
    # We seldom see a file go. But git takes no file along that it never had, so one such went while HEAD stayed put.
    ours = {path for path, file in files.items() if file.written_on is not None}
    discarded = ours - folder.committed_anywhere(checkout, ours)
    discarded -= folder.stashed(checkout, {path for path in discarded if files[path].written_on != position})
    with db.write() as tx:
        # Another process may have written or removed one of them since they were listed.
        still = [
            f for f in node_rows.files_at(tx, root, files).values() if f.stamp and not (checkout.root / f.path).exists()
        ]
        states = [replace(file, state="discarded" if file.path in discarded else "absent") for file in still]
        node_rows.save_files(tx, root, [replace(file, stamp="", says={}, written_on=None) for file in states])
        drop_what_nodes_said(tx, [file.entry_id for file in states if file.entry_id])


def _read_changed(db: ProjectStore, checkout: Checkout, stamps: Mapping[str, str]) -> None:
    with db.read() as tx:
        held = node_rows.held_ids(tx, str(checkout.root))
        tombstones, last_known = forgotten(tx), entries.last_id(tx)
    holders = {node_id: path for node_id, path in held.items() if path not in stamps}
    times = _Times(checkout, stamps)
    for paths in in_batches(sorted(stamps, key=lambda path: (len(stem_of(path)), path)), BATCH):
        found = [_read(checkout, path, stamps[path]) for path in paths]
        unreadable = [file for file in found if isinstance(file, NodeFile)]
        read = [
            one
            for one in found
            if isinstance(one, _Read) and not tombstones.has_uid(one.node.uid or uid_for(one.node.id))
        ]
        read, duplicates = _without_duplicates(read, holders)
        if read or unreadable or duplicates:
            _store(db, checkout, read, [*unreadable, *duplicates], times)
    with db.read() as tx:
        any_unlinked, last = bool(newly_superseded(tx, checkout)), entries.last_id(tx)
    if any_unlinked:
        with db.write() as tx:
            receive.receive(tx, newly_superseded(tx, checkout), FROM_NODE)
    open_conflicts(db, str(checkout.root), range(last_known + 1, last + 1))


def _skipped(path: str, stamp: str, problem: Problem) -> NodeFile:
    return NodeFile(path, "skipped", stamp, says={"line": problem.line, "message": problem.message})


def _read(checkout: Checkout, path: str, stamp: str) -> _Read | NodeFile:
    try:
        text = folder.read_node_text(checkout, path)
        return _Read(path, stamp, digest_of(text), parse(text, path), line_of(text, r"^id\s*:"))
    except BadInput as error:
        return _skipped(path, stamp, problem_of(error, path))


def duplicate_of(path: str, line: int, node_id: str, holder: str) -> Problem:
    return Problem(path, line, f"the id {node_id} is also that of {holder}. Give one of them another.")


def _without_duplicates(read: Sequence[_Read], holders: dict[str, str]) -> tuple[list[_Read], list[NodeFile]]:
    """Part the files that were read from those that repeat an id, which are to be skipped.

    Of two files with one id, the one that was here first is kept, else the one that is named after it.
    """
    kept, duplicates = [], []
    for one in sorted(read, key=lambda one: stem_of(one.path) != one.node.id):
        if (holder := holders.setdefault(one.node.id, one.path)) == one.path:
            kept.append(one)
        else:
            duplicates.append(_skipped(one.path, one.stamp, duplicate_of(one.path, one.id_line, one.node.id, holder)))
    return kept, duplicates


class _Times:
    """When files were last committed. Git is asked once, and only if some node needs it."""

    def __init__(self, checkout: Checkout, stamps: Mapping[str, str]) -> None:
        self._checkout, self._stamps = checkout, stamps
        self._times: dict[str, datetime] | None = None

    def committed(self, path: str) -> datetime | None:
        if self._times is None:
            self._times = folder.commit_times(self._checkout, self._stamps)
        return self._times.get(path)

    def clock(self, path: str) -> datetime:
        saved = max(0, int(modified_at(self._stamps[path])))
        return self.committed(path) or datetime.fromtimestamp(saved, UTC)


def _store(db: ProjectStore, checkout: Checkout, read: list[_Read], skipped: list[NodeFile], times: _Times) -> None:
    root, now = str(checkout.root), db.clock()
    with db.read() as tx:
        before = node_rows.files_at(tx, root, (one.path for one in read))
    touched = {one.path for one in read if _is_unchanged(before.get(one.path), one.digest)}
    fresh = [one for one in read if one.path not in touched]
    claims = [
        claim_in(one.node, one.path, db.project_id, one.node.last_relevant_at or times.clock(one.path), now)
        for one in fresh
    ]
    # Git and the secret scanner are slow to start, so both run before the write lock is taken.
    if edited := [one.path for one in fresh if one.path in before]:
        times.committed(edited[0])
    arrivals = [
        Arrival(one.path, one.stamp, one.digest, one.node, claim)
        for one, (claim, _) in zip(fresh, clean_text.redacted(db.redactor, claims) if claims else [], strict=True)
    ]
    with db.write() as tx:
        current = node_rows.files_at(tx, root, [one.path for one in read] + [file.path for file in skipped])
        restamped = [
            replace(current[one.path], stamp=one.stamp)
            for one in read
            if _is_unchanged(current.get(one.path), one.digest)
        ]
        node_rows.save_files(tx, root, [*restamped, *(_keeping_entry(tx, file, current) for file in skipped)])
        # Whoever got here first, or has written the file since it was read, knows better.
        waiting = [one for one in arrivals if current.get(one.path) == before.get(one.path)]
        take_in(tx, checkout, waiting, current, times.committed)


def _is_unchanged(file: NodeFile | None, digest: str) -> bool:
    return file is not None and file.state == "held" and file.digest == digest


def _keeping_entry(tx: Tx, file: NodeFile, current: Mapping[str, NodeFile]) -> NodeFile:
    earlier = current.get(file.path, file)
    says = {**file.says, "message": tx.redactor(file.says["message"])}
    return replace(file, entry_id=earlier.entry_id, written_on=earlier.written_on, says=says)
