"""Bringing a checkout's files up to what the team has. A file with words that the team has never had is left alone."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from hardwon.checkout import page_files
from hardwon.checkout.git.commands import git_paths
from hardwon.checkout.nodes.fields import TEXT_FIELDS, differences, says_of
from hardwon.checkout.nodes.folder import NODES, read_node_text
from hardwon.checkout.nodes.format import parse, render, rewritten
from hardwon.checkout.nodes.from_entry import Publisher
from hardwon.checkout.nodes.team_claims import TeamClaim, is_undone, team_claims
from hardwon.checkout.nodes.write import saved_like
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout, refuse_links
from hardwon.errors import BadInput, Unavailable
from hardwon.files import write_atomically
from hardwon.knowledge import deliberate
from hardwon.model import ENTRY_TYPES, Entry
from hardwon.store import entries, entry_history
from hardwon.store import nodes as node_rows
from hardwon.store.engine.database import Tx
from hardwon.store.nodes import NodeFile
from hardwon.store.team import agreements
from hardwon.store.wiki import texts
from hardwon.store.wiki.texts import Text
from hardwon.wiki import handwritten_texts, text_changes, text_saves

_OWN_WORDS = "It has words that the team has never had."
_UNCOMMITTED = "The team has dropped it, but it has changes that are not committed."


@dataclass(frozen=True)
class FileUpdate:
    """`reason` says why a file was kept as it is."""

    path: str
    action: Literal["created", "updated", "removed", "kept"]
    reason: str = ""


class TreeUpdate:
    """With `dry_run`, it says the same and changes nothing."""

    def __init__(self, tx: Tx, checkout: Checkout, dry_run: bool) -> None:
        self._tx, self._checkout, self._dry_run = tx, checkout, dry_run
        self._publisher = Publisher(tx, checkout)
        self._committed = _as_committed(checkout)

    def run(self) -> list[FileUpdate]:
        return sorted((*self._texts(), *self._nodes()), key=lambda update: update.path)

    def _texts(self) -> Iterator[FileUpdate]:
        for slug in (*texts.slugs(self._tx), *texts.slugs(self._tx, deleted=True)):
            path = page_files.name_of(self._checkout, page_files.path_of(self._checkout, slug))
            try:
                update = self._text(texts.get(self._tx, slug), path)
            except (BadInput, Unavailable) as error:
                update = FileUpdate(path, "kept", error.message.removeprefix(f"{path}: "))
            if update:
                yield update

    def _text(self, team: Text, path: str) -> FileUpdate | None:
        tx, checkout = self._tx, self._checkout
        file = handwritten_texts.in_file(checkout, team.slug)
        forms = (file, *handwritten_texts.kept_forms(tx, checkout, file))
        if any(form.version == team.version for form in forms):
            return None
        if handwritten_texts.has_own_words(tx, checkout, file):
            return FileUpdate(path, "kept", _OWN_WORDS)
        if team.deleted:
            if path not in self._committed and not self._is_all_in_history(file):
                return FileUpdate(path, "kept", _UNCOMMITTED)
            update, wanted = FileUpdate(path, "removed"), team
        elif file.deleted:
            update, wanted = FileUpdate(path, "created"), team
        else:
            # What only the file has, such as a private span or a home path, stays in it.
            known = handwritten_texts.team_versions(tx, team.slug)
            merged = text_changes.merge(next(form for form in reversed(forms) if form.version in known), team, file)
            if not merged.clean:
                return FileUpdate(path, "kept", "The team has changed lines in which it has private words.")
            update, wanted = FileUpdate(path, "updated"), merged.text
        if not self._dry_run:
            text_changes.remember(tx, forms[1], file.version)
            text_saves.note_written(tx, checkout, team)
            page_files.write(checkout, wanted)
        return update

    def _is_all_in_history(self, file: Text) -> bool:
        is_whole = handwritten_texts.redacted(self._tx, file) == file
        return is_whole and not page_files.has_own_front_matter(self._checkout, file.slug)

    def _nodes(self) -> Iterator[FileUpdate]:
        tx, root = self._tx, str(self._checkout.root)
        shared = [entry for entry in entries.by_uid(tx, agreements.keys(tx, "claim")).values() if entry.node_id]
        ids = [entry.id for entry in shared]
        history, files = entry_history.of_entries(tx, ids), node_rows.files_of(tx, root, ids)
        on_team = team_claims(tx, shared)
        for entry in shared:
            claim, file = deliberate.last_state(entry, history.get(entry.id, ())), files.get(entry.id)
            path = file.path if file else f"{NODES}/{ENTRY_TYPES[claim.entry_type].kind}/{claim.node_id}.md"
            try:
                if file and file.state == "held":
                    update = self._held_node(claim, on_team[entry.id], file)
                else:
                    update = self._missing_node(claim, path)
            except (BadInput, Unavailable) as error:
                update = FileUpdate(path, "kept", error.message.removeprefix(f"{path}: "))
            if update:
                yield update

    def _missing_node(self, claim: Entry, path: str) -> FileUpdate | None:
        if not (claim.live and claim.compiled_at):
            return None
        if os.path.lexists(self._checkout.root / path):
            return FileUpdate(path, "kept", "It cannot be read, or is another claim's.")
        self._write(path, render(self._publisher.node(claim, None, {})).encode())
        return FileUpdate(path, "created")

    def _held_node(self, claim: Entry, team: TeamClaim, file: NodeFile) -> FileUpdate | None:
        text = read_node_text(self._checkout, file.path)
        old = parse(text, file.path)
        successor = entries.get(self._tx, claim.superseded_by) if claim.superseded_by else None
        new = self._publisher.node(claim, successor.node_id if successor else None, {})
        if claim.dismissed:
            return self._dismissed_node(file.path, is_as_written=text == render(new))
        apart = differences(says_of(new), file.says).keys() & differences(team.now, file.says).keys()
        behind = team.newer_fields(file.says)
        if not apart.issubset(behind):
            return FileUpdate(file.path, "kept", _OWN_WORDS)
        if apart.isdisjoint(TEXT_FIELDS):
            # Feedback moves confidence, and what is counted is not committed.
            apart.discard("confidence")
        values = {name: getattr(new, name) for name in apart}
        if "content" in apart:
            values |= {"summary": new.summary, "last_relevant_at": new.last_relevant_at}
        if (new.superseded_by and not old.superseded_by) or self._names_undone_successor(claim, old.superseded_by):
            values |= {"superseded_by": new.superseded_by, "supersession_reason": new.supersession_reason}
        if not values:
            return None
        if file.path not in self._committed and self._tx.redactor(text) != text:
            return FileUpdate(file.path, "kept", _OWN_WORDS)
        wanted = rewritten(text, file.path, replace(old, **values))
        self._write(file.path, saved_like(wanted, (self._checkout.root / file.path).read_bytes()))
        return FileUpdate(file.path, "updated")

    def _names_undone_successor(self, claim: Entry, successor_node: str | None) -> bool:
        """Whether the team has taken back the supersession that the claim's node names."""
        if not successor_node:
            return False
        successor = entries.by_node_id(self._tx, [successor_node]).get(successor_node)
        stored = entries.get(self._tx, claim.id)
        if successor is None or stored is None:
            return False
        return is_undone(self._tx, stored, successor)

    def _dismissed_node(self, path: str, is_as_written: bool) -> FileUpdate:
        if path not in self._committed and not is_as_written:
            return FileUpdate(path, "kept", _UNCOMMITTED)
        target = self._checkout.root / path
        refuse_links(self._checkout, target.parent)
        if not self._dry_run:
            try:
                target.unlink()
            except OSError as error:
                raise Unavailable(f"{path}: cannot be removed ({error.strerror}).") from None
        return FileUpdate(path, "removed")

    def _write(self, path: str, content: bytes) -> None:
        target = self._checkout.root / path
        refuse_links(self._checkout, target.parent)
        if not self._dry_run:
            # The store has it all, so a file that a power cut loses can be written again.
            write_atomically(target, content, durable=False)


def _as_committed(checkout: Checkout) -> set[str]:
    """The files of the knowledge base that are just as HEAD has them."""
    if checkout.head is None:
        return set()
    tracked = git_paths(checkout, "ls-tree", "-r", "--name-only", "HEAD", "--", KNOWLEDGE_BASE)
    return set(tracked).difference(
        git_paths(checkout, "diff", "--name-only", "--no-renames", "HEAD", "--", KNOWLEDGE_BASE)
    )
