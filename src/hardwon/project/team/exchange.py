"""A member's half of the exchange. It changes the store, and never a file of a working tree.

It learns the fate of an interrupted push, then pulls and pushes until it is level with the server. Then it takes in
what has newly reached the default branch, and gets level again.
"""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from hardwon.checkout.local_paths import path_remover
from hardwon.errors import BadInput, Forbidden, Unavailable
from hardwon.project.team import team_forget
from hardwon.project.team.take_commits import take_commits
from hardwon.project.workspace import Workspace, reopened
from hardwon.settings import SETTINGS, checked, is_private
from hardwon.store import preferences, project_state
from hardwon.store.engine.sql import in_batches
from hardwon.store.team import notices
from hardwon.store.team.agreements import Agreement
from hardwon.store.wiki import text_history, texts
from hardwon.store.wiki.text_history import Record
from hardwon.team import membership, pull, shared_claims, shared_texts
from hardwon.team import push as team_push
from hardwon.team.connection import Connection
from hardwon.team.membership import IN_FLIGHT, Place
from hardwon.team.wire import (
    PROTOCOL,
    Answer,
    Changes,
    ClaimChange,
    Push,
    Receipt,
    Shared,
    SharedClaim,
    SharedText,
    SharedVersion,
)

Item = TypeVar("Item", bound=Shared)
_Named = Record | SharedVersion | SharedText | SharedClaim | ClaimChange
Named = TypeVar("Named", bound=_Named)

_ROUNDS = 8
_BATCH_ITEMS = 200
_BATCH_BYTES = 512 * 1024


class _Restored(Exception):
    """The server has lost what we saw there, so the round starts again."""


def _batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        weight = len(item.model_dump_json().encode())
        if batch and (size + weight > _BATCH_BYTES or len(batch) == _BATCH_ITEMS):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += weight
    if batch:
        yield batch


def _name(item: _Named) -> str:
    if isinstance(item, Record | SharedVersion | SharedText):
        return f"the page {item.slug}" if item.slug else "the context"
    claim = item.claim if isinstance(item, ClaimChange) else item
    return f"the claim {claim.node_id or claim.uid}"


def _each(items: Sequence[Named], step: Callable[[Sequence[Named]], None], left: dict[str, BadInput]) -> None:
    """Take a step with all the items that allow it. The others go in `left`, so that one cannot hold up the rest."""
    try:
        if items:
            step(items)
    except BadInput as error:
        if len(items) == 1:
            left[_name(items[0])] = error
        else:
            _each(items[: len(items) // 2], step, left)
            _each(items[len(items) // 2 :], step, left)


def _usable(settings: dict[str, Any]) -> dict[str, Any]:
    """A server may not decide what runs here, and a later release may have settings or values that this one lacks."""
    usable = {}
    for key, value in settings.items():
        if key in SETTINGS and not is_private(key):
            try:
                checked(key, value)
            except BadInput:
                continue
            usable[key] = value
    return usable


@dataclass
class Exchange:
    """One run. Each step commits with its own bookkeeping, so it can be cut off anywhere.

    While an item is `unread` or `unsent`, our place in that direction stays put, so that the next run tries it again.
    """

    ws: Workspace
    server: Connection
    role: str = "writer"
    sent: int = 0
    received: int = 0
    conflicts: int = 0
    conflict_pages: list[str] = field(default_factory=list)
    forgotten: int = 0
    still_held_by: list[str] = field(default_factory=list)
    unread: dict[str, BadInput] = field(default_factory=dict)
    unsent: dict[str, BadInput] = field(default_factory=dict)

    def run(self) -> None:
        with self.ws.db.write() as tx:
            membership.begin(tx)
        self._get_level()
        if self.role != "reader" and not self.unread:
            taken = take_commits(self.ws)
            self.conflicts += taken.conflicts
            self.conflict_pages += taken.conflict_pages
            if taken.commits:
                self._get_level()
        if left := self.unread | self.unsent:
            raise BadInput(f"Everything was exchanged except {', '.join(list(left)[:5])}: {next(iter(left.values()))}")

    def send_order(self, order: str) -> None:
        """Have the server forget something, without first sending what may hold it. It obeys even after a restore."""
        with suppress(_Restored):
            self._push(forgotten=[order])

    def _get_level(self) -> None:
        for _ in range(_ROUNDS):
            try:
                with self.ws.db.read() as tx:
                    in_flight = project_state.get(tx, IN_FLIGHT)
                if in_flight:
                    self._settle(*in_flight)
                self._pull()
                if not self._send():
                    return
            except _Restored:
                with self.ws.db.write() as tx:
                    membership.rewind(tx)
        raise Unavailable("The team kept changing the same claims during the exchange.", "Run `hardwon sync` again.")

    def _place(self) -> Place:
        with self.ws.db.read() as tx:
            return membership.place(tx)

    def _note_answer(self, answer: Answer) -> None:
        if answer.rewound:
            raise _Restored
        if answer.seen > self._place().seen:
            with self.ws.db.write() as tx:
                membership.move(tx, seen=answer.seen)

    def _pages(self, since: int) -> list[Changes]:
        pages: list[Changes] = []
        while not pages or pages[-1].after:
            pages.append(self.server.changes(since, pages[-1].after if pages else None, self._place().seen))
            self._note_answer(pages[-1])
        return pages

    def _take_settings(self, settings: dict[str, Any]) -> None:
        """First of all, so that the team's terms are redacted from whatever is sent."""
        if settings != preferences.from_server(self.ws.db.store, self.ws.db.project_id):
            with self.ws.db.write() as tx:
                project_state.put(tx, preferences.FROM_SERVER, settings)
            self.ws = reopened(self.ws)

    def _pull(self) -> None:
        place = self._place()
        pages = self._pages(place.read)
        last = pages[-1]
        self.role = last.role
        self._take_settings(_usable(last.settings))
        if last.revision == place.read and not (place.joining or place.restored):
            return
        for forgot in team_forget.obey(self.ws, last.forgotten):
            self.forgotten += 1
            self.still_held_by += [f"{holder.kind} {holder.name}" for holder in forgot.still_held_by]
        claims = [claim for page in pages for claim in page.claims]
        with self.ws.db.write() as tx:
            if place.restored and self.role == "reader":
                membership.give_up_lost(tx)
            elif place.restored:
                pull.note_lost_claims(tx, [claim.uid for claim in claims])
        self._take_claims(claims, restored=place.restored and self.role != "reader")
        for page in pages:
            _each(page.versions, self._take_versions, self.unread)
        _each(last.texts, self._take_texts, self.unread)
        with self.ws.db.write() as tx:
            pull.take_remarks(tx, last.feedback, last.conflicts)
            notices.add(tx, "commit", last.commits)
            notices.note_sent(tx, "commit", last.commits)
            notices.note_sent(tx, "forgotten", last.forgotten)
            if place.joining and self.role != "reader":
                self.conflict_pages += membership.bring_along(tx, self.ws.checkout)
            membership.move(tx, joining=False)
            if not self.unread:
                membership.move(tx, read=last.revision, restored=False)

    def _take_claims(self, shared: Sequence[SharedClaim], restored: bool = False) -> None:
        def take(batch: Sequence[SharedClaim]) -> None:
            with self.ws.db.write() as tx:
                changed, conflicts = pull.take_claims(tx, batch, restored)
            self.received, self.conflicts = self.received + changed, self.conflicts + conflicts

        for batch in in_batches(shared_claims.successors_first({claim.uid: claim for claim in shared}), _BATCH_ITEMS):
            _each(batch, take, self.unread)

    def _take_versions(self, versions: Sequence[SharedVersion]) -> None:
        with self.ws.db.write() as tx:
            shared_texts.take_versions(tx, versions)

    def _take_texts(self, shared: Sequence[SharedText]) -> None:
        with self.ws.db.write() as tx:
            changed = sum(shared_texts.take_current(tx, text) for text in shared)
        self.received += changed

    def _push(self, batch: str | None = None, **items: Any) -> Receipt:
        client, batch = self.server.login.client, batch or uuid.uuid4().hex
        push = Push(protocol=PROTOCOL, client=client, batch=batch, seen=self._place().seen, **items)
        receipt = self.server.push(push)
        self._note_answer(receipt)
        return receipt

    def _clean(self) -> team_push.Clean:
        """Takes out this machine's paths, and terms, one of which may have been listed since a text was stored."""
        redactor, checkout = self.ws.db.redactor, self.ws.checkout
        remove = path_remover(checkout) if checkout else str
        return lambda text: remove(redactor(text) if redactor.terms else text)

    def _may_send(self, item: _Named) -> bool:
        return _name(item) not in self.unsent and _name(item) not in self.unread

    def _send(self) -> bool:
        """Whether anything was sent. Our place moves only after a pass that finds nothing left."""
        with self.ws.db.read() as tx:
            since, revision = membership.place(tx).sent, tx.revision
        if revision == since:
            return False
        # What is to be forgotten goes first, and commits last: once the team knows of one, nobody reads it again.
        steps = [self._send_notices("forgotten"), self._send_claims(since), self._send_remarks(since)]
        if any([*steps, self._send_texts()]) or self._send_notices("commit"):
            return True
        if not (self.unsent or self.unread):
            with self.ws.db.write() as tx:
                membership.move(tx, sent=revision)
        return False

    def _send_notices(self, kind: notices.Kind) -> bool:
        with self.ws.db.read() as tx:
            keys = notices.unsent(tx, kind)
        if self.role not in (("admin",) if kind == "forgotten" else ("admin", "writer")):
            return False
        for batch in in_batches(keys):
            if kind == "forgotten":
                self._push(forgotten=batch)
            else:
                self._push(commits=batch)
            with self.ws.db.write() as tx:
                notices.note_sent(tx, kind, batch)
        return bool(keys)

    def _settle(self, batch: str, outcomes: dict[str, Any], changes: Sequence[ClaimChange] = ()) -> None:
        """With no changes this only asks what became of the batch, and bars it if it has not arrived."""
        try:
            receipt = self._push(batch, claims=changes)
        except Forbidden:
            # A reader must not be kept from pulling by a batch that can never be settled.
            with self.ws.db.write() as tx:
                project_state.remove(tx, IN_FLIGHT)
            raise
        accepted = {uid: Agreement(**outcomes[uid]) for uid in receipt.accepted if uid in outcomes}
        with self.ws.db.write() as tx:
            team_push.note_accepted(tx, accepted, receipt.stamps)
            project_state.remove(tx, IN_FLIGHT)
        self.sent += len(receipt.accepted)
        self._take_claims(receipt.claims)

    def _send_claims(self, since: int) -> bool:
        def send(batch: Sequence[ClaimChange]) -> None:
            name, outcomes = uuid.uuid4().hex, {one.claim.uid: vars(offer.outcomes[one.claim.uid]) for one in batch}
            with self.ws.db.write() as tx:
                project_state.put(tx, IN_FLIGHT, [name, outcomes])
            self._settle(name, outcomes, batch)

        with self.ws.db.read() as tx:
            offer = team_push.offer(tx, since, self._clean())
        changes = [change for change in offer.changes if self._may_send(change)]
        for batch in _batches(changes):
            _each(batch, send, self.unsent)
        return bool(changes)

    def _send_remarks(self, since: int) -> bool:
        with self.ws.db.read() as tx:
            feedback, conflicts = team_push.remarks_to_send(tx, since, self._clean())
        if not (feedback or conflicts):
            return False
        for said in _batches(feedback):
            self._push(feedback=said)
        for some in _batches(conflicts):
            self._push(conflicts=some)
        with self.ws.db.write() as tx:
            pull.note_remarks(tx, feedback, conflicts)
        self.sent += len(feedback)
        return True

    def _send_texts(self) -> bool:
        with self.ws.db.read() as tx:
            records = text_history.to_send(tx)
        before = self.sent
        for record in records:
            if self._may_send(record):
                _each([record], lambda one: self._send_text(one[0]), self.unsent)
        return self.sent > before

    def _send_text(self, record: Record) -> None:
        with self.ws.db.write() as tx:
            is_known = text_history.team_versions(tx, record.slug, only_shared=True)
            if not is_known and tx.redactor(record.slug) != record.slug:
                if not texts.get(tx, record.slug).deleted:
                    raise BadInput("Its name holds a term that must not leave this machine.", "Rename it.")
                text_history.set_values(tx, record.uid, state="local")
                return
            version = shared_texts.to_send(tx, self.ws.checkout, record)
        receipt = self._push(versions=[version])
        with self.ws.db.write() as tx:
            text_history.set_values(tx, record.uid, state="shared")
        self._take_texts(receipt.texts)
        self.sent += 1
        self.conflict_pages += receipt.conflict_pages
