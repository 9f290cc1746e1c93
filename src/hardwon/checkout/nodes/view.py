"""The store's claims as one checkout has them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.nodes import watch
from hardwon.checkout.nodes.fields import TEXT_FIELDS, changes_text, claim_in, differences, saying, says_of
from hardwon.checkout.nodes.folder import digest_of, ever_committed, read_node_text, stem_of
from hardwon.checkout.nodes.format import Node, parse
from hardwon.checkout.nodes.read import position_of
from hardwon.checkout.nodes.team_claims import TeamClaim, is_undone, team_claims, without_nodes
from hardwon.checkout.repository import Checkout
from hardwon.errors import BadInput
from hardwon.knowledge import clean_text, lifecycle
from hardwon.model import Entry
from hardwon.store import entries
from hardwon.store import nodes as node_rows
from hardwon.store.engine.database import Tx
from hardwon.store.nodes import Base, NodeFile


def as_seen(tx: Tx, checkout: Checkout | None, claims: Iterable[Entry], patience: float | None = None) -> list[Entry]:
    """The entries in their order, with the text of this checkout's nodes, and without those withheld here.

    `patience` is how many seconds to wait for git, which is only asked about claims whose node is elsewhere.
    """
    given = list(claims)
    ids = [entry.id for entry in given if entry.node_id]
    if checkout is None or not ids:
        return given
    files = _current_files(tx, checkout, ids)
    held_says = {entry_id: file.says for entry_id, file in files.items() if file.state == "held"}
    differing = [entry.id for entry in given if entry.id in held_says and held_says[entry.id] != says_of(entry)]
    bases, unwritten = node_rows.bases(tx, differing), node_rows.pending_among(tx, differing)
    on_team = team_claims(tx, [entry for entry in given if entry.id in bases])
    # On a team a missing file says nothing. A deletion counts once it reaches the default branch, as a dismissal.
    shared = without_nodes(tx, [e for e in given if e.node_id and (e.id not in files or files[e.id].state != "held")])
    seen = []
    for entry in given:
        file = files.get(entry.id)
        if file and file.state == "held":
            worded = entry
            if entry.id in bases:
                worded = _worded(tx, entry, file, bases[entry.id], entry.id in unwritten, on_team.get(entry.id))
            seen += _with_succession(tx, checkout, worded, file)
        elif entry.id in shared:
            seen.append(shared[entry.id])
        elif not entry.node_id or not _is_withheld(checkout, entry, file, patience):
            seen.append(entry)
    return seen


def _current_files(tx: Tx, checkout: Checkout, ids: Iterable[int]) -> dict[int, NodeFile]:
    """Each entry's node file in this checkout, read again if it has changed.

    In a large folder an edit can go unnoticed for a while, but never in a node that is about to be served.
    """
    files = node_rows.files_of(tx, str(checkout.root), ids)
    for entry_id, file in files.items():
        if file.state == "held" and stamp_of(f"{checkout.root}/{file.path}") != file.stamp:
            watch.doubt(tx.project_id, checkout)
            files[entry_id] = _read_again(tx, checkout, file)
    return files


def _read_again(tx: Tx, checkout: Checkout, file: NodeFile) -> NodeFile:
    try:
        text = read_node_text(checkout, file.path)
        if digest_of(text) == file.digest:
            return file
        node = parse(text, file.path)
    except BadInput:
        if stamp_of(checkout.root / file.path):
            return replace(file, state="skipped")
        return replace(file, state="discarded" if file.written_on == position_of(checkout) else "absent")
    [(claim, _)] = clean_text.redacted(tx.redactor, [claim_in(node, file.path, tx.project_id, tx.now, tx.now)])
    return replace(file, digest=digest_of(text), says=says_of(claim), successor=node.superseded_by)


def _worded(tx: Tx, entry: Entry, file: NodeFile, base: Base, is_pending: bool, on_team: TeamClaim | None) -> Entry:
    """The entry with its file's own text.

    The store's text stays if that is about to be written, or if the file has only what it replaced.
    """
    fields = differences(file.says, base.says)
    if changes_text(fields) or on_team:
        fields |= {name: file.says[name] for name in TEXT_FIELDS}
    if on_team:
        fields |= on_team.newer_fields(file.says)
    pending: Mapping[str, object] = differences(says_of(entry), base.says) if is_pending else {}
    worded = saying(entry, {name: value for name, value in fields.items() if name not in pending})
    return replace(lifecycle.changed(tx, worded), updated_at=entry.updated_at)


def _with_succession(tx: Tx, checkout: Checkout, entry: Entry, file: NodeFile) -> list[Entry]:
    """The entry, superseded or not as this checkout has it; nothing if its node names an unknown successor."""
    if file.successor and entry.superseded_by is None:
        successor = entries.by_node_id(tx, [file.successor]).get(file.successor)
        if successor is None:
            return []
        if is_undone(tx, entry, successor) or successor.superseded_by == entry.id:
            return [entry]
        return [replace(entry, superseded_by=successor.id)]
    if entry.superseded_by is not None and not file.successor:
        successor = entries.get(tx, entry.superseded_by)
        if successor and successor.origin == "node" and not held(tx, checkout, [successor.id]):
            return [replace(entry, superseded_by=None, supersession_reason=None)]
    return [entry]


def _is_withheld(checkout: Checkout, entry: Entry, file: NodeFile | None, patience: float | None) -> bool:
    if file and file.state == "removed":
        return False  # Its dismissal says all there is to say, and can be undone.
    if entry.origin == "node" or (file and file.state == "discarded"):
        return True
    if file and file.state == "skipped":
        return False
    names = {entry.node_id, stem_of(file.path)} if file else {entry.node_id}
    return not names.isdisjoint(ever_committed(checkout, patience))


def held(tx: Tx, checkout: Checkout | None, entry_ids: Iterable[int]) -> set[int]:
    """The ids of those entries whose node is in this checkout."""
    files = _current_files(tx, checkout, entry_ids) if checkout else {}
    return {entry_id for entry_id, file in files.items() if file.state == "held"}


def node_paths(tx: Tx, checkout: Checkout | None, entry_ids: Iterable[int]) -> dict[int, str]:
    """Where in this checkout each one's node is, if it has one here."""
    files = _current_files(tx, checkout, entry_ids) if checkout else {}
    return {entry_id: file.path for entry_id, file in files.items() if file.state in ("held", "skipped")}


def node_of(tx: Tx, checkout: Checkout | None, entry: Entry) -> Node | None:
    """The entry's node in this checkout, as the file has it: not redacted."""
    path = node_paths(tx, checkout, [entry.id]).get(entry.id)
    if checkout is None or not path:
        return None
    try:
        return parse(read_node_text(checkout, path), path)
    except BadInput:
        return None


def edited_by_person(tx: Tx, checkout: Checkout | None, entry: Entry) -> bool:
    """Whether the text of its node here was changed, by hand or by a pull, since we wrote or first read it."""
    file = _current_files(tx, checkout, [entry.id]).get(entry.id) if checkout else None
    if file is None or file.state not in ("held", "skipped"):
        return False
    base = node_rows.bases(tx, [entry.id]).get(entry.id)
    return file.state == "skipped" or base is None or base.versions.get(file.digest, True)
