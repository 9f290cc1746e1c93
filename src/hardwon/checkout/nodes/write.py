"""Writing, rewriting and removing the node files that are pending."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.nodes.fields import changes_text, differences, says_of
from hardwon.checkout.nodes.folder import NODES, digest_of, read_node_text
from hardwon.checkout.nodes.format import parse, render, rewritten
from hardwon.checkout.nodes.from_entry import Publisher
from hardwon.checkout.nodes.ids import is_node_id, with_node_ids
from hardwon.checkout.nodes.lost import lost_among
from hardwon.checkout.nodes.merge import with_version
from hardwon.checkout.nodes.read import BATCH, position_of
from hardwon.checkout.nodes.team_claims import fields_to_spare
from hardwon.checkout.problems import bad_file
from hardwon.checkout.repository import Checkout, refuse_links
from hardwon.errors import BadInput, Unavailable
from hardwon.files import encoding_of, write_atomically
from hardwon.model import ENTRY_TYPES, Entry
from hardwon.store import entries
from hardwon.store import nodes as node_rows
from hardwon.store.engine.database import ProjectStore, Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.nodes import Base, NodeFile, PendingWrite

# Beyond this many files a flush of each would take longer than the rest; `rebuild` can make them again.
_FLUSHED_UP_TO = 50


@dataclass(frozen=True)
class _Job:
    write: PendingWrite
    entry: Entry
    successor: str | None
    file: NodeFile | None
    base: Base | None


def write_pending(db: ProjectStore, checkout: Checkout) -> bool:
    """Write this checkout's pending node files. If one cannot be written this raises, and the rest stay pending.

    Returns False if a file has changed since it was read in. Its write stays pending until it has been read again.
    """
    root = str(checkout.root)
    with db.read() as tx:
        pending = [write.entry_id for write in node_rows.pending_writes(tx, root)]
        written_before = list(node_rows.bases(tx, pending))
    if not pending:
        return True
    lost = lost_among(db, checkout, written_before)
    with db.write() as tx:
        _name(tx, checkout, pending)
    all_done = True
    for batch in in_batches(pending, BATCH):
        # The write lock keeps other processes from the files too.
        with db.write() as tx:
            writer = _Writer(tx, checkout, lost, durable=len(pending) <= _FLUSHED_UP_TO)
            failure = writer.write_all(node_rows.pending_writes(tx, root, batch))
        if failure:
            raise Unavailable(failure, "The change is saved, and its node is written once that is mended.")
        all_done = all_done and not writer.met_changed_file
    return all_done


def _name(tx: Tx, checkout: Checkout, pending: Sequence[int]) -> None:
    """Give node ids to the pending claims and to their successors.

    This comes first, so that nodes can refer to each other, and to a successor that is yet to be compiled.
    """
    claims = [entry for entry in entries.get_many(tx, pending).values() if entry.claim_class == "claim"]
    successors = entries.get_many(
        tx, (entry.superseded_by for entry in claims if entry.superseded_by and entry.node_id)
    )
    wanted = {entry.id: entry for entry in claims if entry.live} | successors
    entries.save(tx, *with_node_ids(tx, checkout, (entry for entry in wanted.values() if not entry.node_id)))


class _Writer:
    def __init__(self, tx: Tx, checkout: Checkout, lost: set[int], durable: bool) -> None:
        self.met_changed_file = False
        self._lost = lost
        self._tx, self._checkout, self._durable = tx, checkout, durable
        self._publisher = Publisher(tx, checkout)
        self._position = position_of(checkout)
        self._safe_folders: set[Path] = set()
        self._files: list[NodeFile] = []
        self._bases: list[Base] = []

    def write_all(self, writes: Sequence[PendingWrite]) -> str | None:
        """Make these writes and record those that were done. Returns why it had to stop, if it had to."""
        tx, root, ids = self._tx, str(self._checkout.root), [write.entry_id for write in writes]
        claims, files, bases = entries.get_many(tx, ids), node_rows.files_of(tx, root, ids), node_rows.bases(tx, ids)
        successors = entries.get_many(tx, (entry.superseded_by for entry in claims.values() if entry.superseded_by))
        done, failure = [], None
        for write in writes:
            entry = claims[write.entry_id]
            successor = successors[entry.superseded_by].node_id if entry.superseded_by in successors else None
            job = _Job(write, entry, successor, files.get(entry.id), bases.get(entry.id))
            if self._has_changed(job.file):
                self.met_changed_file = True
                continue
            try:
                self._write_one(job)
            except Unavailable as error:
                failure = error.message
                break
            except BadInput:
                pass  # Another file is in the node's place, or the id cannot be a file's name.
            done.append(entry.id)
        node_rows.save_files(tx, root, self._files)
        node_rows.save_bases(tx, self._bases)
        node_rows.settle(tx, done)
        return failure

    def _has_changed(self, file: NodeFile | None) -> bool:
        """Whether a node is no longer as it was last read: a person changed it, or we did and then crashed."""
        if file is None or file.state != "held":
            return False
        stamp = stamp_of(self._checkout.root / file.path)
        return bool(stamp) and stamp != file.stamp

    def _write_one(self, job: _Job) -> None:
        entry, file = job.entry, job.file
        is_published = entry.claim_class == "claim" and entry.compiled_at is not None
        if file and file.state == "held":
            if is_published and not entry.dismissed:
                self._rewrite(job, file)
            else:
                self._remove(file)
        elif is_published and entry.live and entry.node_id and self._belongs_here(job):
            self._create(job, entry.node_id)

    def _belongs_here(self, job: _Job) -> bool:
        """Whether a claim that has no node in this checkout should get one.

        Pinning a claim whose node is on another branch must not make a second, different node on this one.
        """
        if job.entry.id in self._lost:
            return True
        if job.file and job.file.state == "discarded":
            # Git has no copy to bring back, so a refresh does it.
            return job.entry.last_relevant_at >= job.write.since
        if job.file and job.file.state != "absent":
            return job.file.state == "removed"
        just_compiled = job.entry.compiled_at is not None and job.entry.compiled_at >= job.write.since
        if job.base:
            return just_compiled and job.entry.origin != "node"
        return just_compiled or bool(job.write.front_matter) or job.entry.origin != "server"

    def _create(self, job: _Job, node_id: str) -> None:
        if not is_node_id(node_id):
            raise bad_file(NODES, 1, f"{node_id!r} cannot be a file's name.")
        kind = ENTRY_TYPES[job.entry.entry_type].kind
        path = job.file.path if job.file else f"{NODES}/{kind}/{node_id}.md"
        if job.file and job.file.removed_text and job.base:
            text = self._with_changes(job, job.file.removed_text, path)
        else:
            text = render(self._publisher.node(job.entry, None, job.write.front_matter))
        if not stamp_of(self._checkout.root / path):
            self._write(path, text.encode())
        elif read_node_text(self._checkout, path) != text:
            return
        file = NodeFile(path, "held", entry_id=job.entry.id, node_id=node_id, written_on=self._position)
        self._record(job, replace(file, says=says_of(job.entry)), text, edited=False)

    def _with_changes(self, job: _Job, text: str, path: str) -> str:
        """A node's text with just what changed in the store, since on this branch it may have words of its own."""
        old = parse(text, path)
        new = self._publisher.node(job.entry, job.successor, {})
        changed = self._changed_fields(job)
        values = {name: getattr(new, name) for name in changed}
        if "content" in changed:
            values["summary"] = new.summary
        if changes_text(changed) or job.entry.last_relevant_at >= job.write.since:
            values["last_relevant_at"] = new.last_relevant_at
        if job.successor or self._supersession_was_undone(job):
            values |= {"superseded_by": new.superseded_by, "supersession_reason": new.supersession_reason}
        return rewritten(text, path, self._publisher.with_front_matter(replace(old, **values), job.write.front_matter))

    def _supersession_was_undone(self, job: _Job) -> bool:
        """Whether the file names a successor that the store knows, and no longer links to.

        A successor that this store has never seen could not be linked, so its absence says nothing.
        """
        named = job.file.successor if job.file else None
        return bool(named and job.entry.superseded_by is None and entries.by_node_id(self._tx, [named]))

    def _changed_fields(self, job: _Job) -> dict[str, object]:
        changed = differences(says_of(job.entry), job.base.says) if job.base else {}
        if changed and job.file and job.file.state == "held":
            for name in fields_to_spare(self._tx, job.entry, job.file.says, job.write.since):
                changed.pop(name, None)
        # Feedback moves confidence on one machine, and what is counted is not committed.
        if not changes_text(changed):
            changed.pop("confidence", None)
        return changed

    def _rewrite(self, job: _Job, file: NodeFile) -> None:
        text = read_node_text(self._checkout, file.path)
        if digest_of(text) != file.digest:
            return
        try:
            wanted = self._with_changes(job, text, file.path)
        except BadInput:
            # It is just as an earlier release wrote it, and cannot be read.
            wanted = render(self._publisher.node(job.entry, job.successor, job.write.front_matter))
        if wanted != text:
            self._write(file.path, saved_like(wanted, (self._checkout.root / file.path).read_bytes()))
        changed = self._changed_fields(job)
        edited = bool(job.base and job.base.versions.get(file.digest)) and not changes_text(changed)
        successor = None if self._supersession_was_undone(job) else job.successor or file.successor
        file = replace(file, says={**file.says, **changed}, successor=successor)
        self._record(job, file, wanted, edited)

    def _remove(self, file: NodeFile) -> None:
        target, text = self._checkout.root / file.path, None
        if stamp_of(target):
            text = read_node_text(self._checkout, file.path)
            if digest_of(text) != file.digest:
                return
            self._check_folder(target.parent)
            try:
                target.unlink(missing_ok=True)
            except OSError as error:
                raise Unavailable(f"{file.path}: cannot be removed ({error.strerror}).") from None
        # Kept so that undoing the dismissal brings back the keys and comments that no entry has room for.
        kept = text and self._tx.redactor(text)
        self._files.append(replace(file, state="removed", stamp="", says={}, written_on=None, removed_text=kept))

    def _check_folder(self, folder: Path) -> None:
        if folder not in self._safe_folders:
            try:
                refuse_links(self._checkout, folder)
            except BadInput as error:
                raise Unavailable(error.message) from None
            self._safe_folders.add(folder)

    def _write(self, path: str, content: bytes) -> None:
        target = self._checkout.root / path
        self._check_folder(target.parent)
        write_atomically(target, content, durable=self._durable)

    def _record(self, job: _Job, file: NodeFile, text: str, edited: bool) -> None:
        digest = digest_of(text)
        self._files.append(replace(file, stamp=stamp_of(self._checkout.root / file.path), digest=digest))
        base = job.base or Base(job.entry.id, says_of(job.entry), {})
        self._bases.append(with_version(replace(base, says={**base.says, **self._changed_fields(job)}), digest, edited))


def saved_like(text: str, old: bytes) -> bytes:
    """The text in the old file's encoding and with its line ends, so that git shows only the lines that changed."""
    encoding = encoding_of(old[:4])
    if "\r\n" in old.decode(encoding, errors="replace"):
        text = text.replace("\n", "\r\n")
    return codecs.encode(text, encoding)
