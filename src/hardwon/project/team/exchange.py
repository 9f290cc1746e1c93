"""A member's half of the exchange: learn the fate of an interrupted push, pull, push, and repeat until level."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from hardwon.errors import BadInput, Forbidden, Unavailable
from hardwon.project.wiki import handwritten
from hardwon.project.wiki.handwritten import Text
from hardwon.project.workspace import Workspace
from hardwon.store import project_state
from hardwon.store.engine.sql import in_batches
from hardwon.store.team import agreements
from hardwon.store.team.agreements import Agreement
from hardwon.team import pull, shared_claims
from hardwon.team import push as team_push
from hardwon.team.connection import Connection
from hardwon.team.wire import PROTOCOL, ClaimChange, Push, Receipt, Shared, SharedClaim, SharedText

Item = TypeVar("Item", bound=Shared)
_Named = Text | SharedText | SharedClaim | ClaimChange
Named = TypeVar("Named", bound=_Named)

# The server's revision that we have read to, ours that we have sent to, and the last batch that it acknowledged.
PLACE = "team.place"
# The batch whose receipt we have not seen, with the digests of what it changes.
IN_FLIGHT = "team.in_flight"

_ROUNDS = 8
_BATCH_ITEMS = 200
_BATCH_BYTES = 512 * 1024


def start_afresh(ws: Workspace) -> None:
    """Forget what was agreed, so that the next exchange compares everything."""
    with ws.db.write() as tx:
        agreements.clear(tx)
        project_state.remove(tx, PLACE)
        project_state.remove(tx, IN_FLIGHT)


def _batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        size += (weight := len(item.model_dump_json().encode()))
        if batch and (size > _BATCH_BYTES or len(batch) == _BATCH_ITEMS):
            yield batch
            batch, size = [], weight
        batch.append(item)
    if batch:
        yield batch


def _version(text: SharedText) -> str:
    return Text(text.slug, text.title, text.content, text.deleted).version


def _name(item: _Named) -> str:
    if isinstance(item, Text | SharedText):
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


@dataclass
class Exchange:
    """One run. Each step commits with its own bookkeeping, so it can be cut off anywhere.

    While an item is `unread` or `unsent`, our place in that direction stays put, so that the next run tries it again.
    """

    ws: Workspace
    server: Connection
    sent: int = 0
    received: int = 0
    conflicts: int = 0
    unread: dict[str, BadInput] = field(default_factory=dict)
    unsent: dict[str, BadInput] = field(default_factory=dict)

    def _place(self) -> dict[str, Any]:
        with self.ws.db.read() as tx:
            return {"read": 0, "sent": -1, "batch": None, **project_state.get(tx, PLACE, {})}

    def _move(self, **place: object) -> None:
        with self.ws.db.write() as tx:
            project_state.put(tx, PLACE, project_state.get(tx, PLACE, {}) | place)

    def _push(self, batch: str | None = None, **items: Any) -> Receipt:
        push = Push(protocol=PROTOCOL, client=self.server.login.client, batch=batch or uuid.uuid4().hex, **items)
        # The server keeps only a few receipts, so an older name must not outlive pushes whose answers get lost.
        self._move(batch=None)
        receipt = self.server.push(push)
        self._move(batch=push.batch)
        return receipt

    def _settle(self, batch: str, outcomes: dict[str, Any], changes: Sequence[ClaimChange] = ()) -> None:
        """With no changes this only asks what became of the batch, and bars it if it has not arrived."""
        try:
            receipt = self._push(batch, claims=changes)
        except Forbidden:
            # A reader must not be kept from pulling by a batch that can never be settled.
            with self.ws.db.write() as tx:
                project_state.remove(tx, IN_FLIGHT)
            raise
        with self.ws.db.write() as tx:
            team_push.note_accepted(
                tx, {uid: Agreement(**outcomes[uid]) for uid in receipt.accepted if uid in outcomes}
            )
            project_state.remove(tx, IN_FLIGHT)
        self.sent += len(receipt.accepted)
        self._take_claims(receipt.claims)

    def _take_batch(self, batch: Sequence[SharedClaim]) -> None:
        with self.ws.db.write() as tx:
            changed, disputed = pull.take_claims(tx, batch)
        self.received, self.conflicts = self.received + changed, self.conflicts + disputed

    def _take_claims(self, shared: Sequence[SharedClaim]) -> None:
        for batch in in_batches(shared_claims.successors_first({claim.uid: claim for claim in shared}), _BATCH_ITEMS):
            _each(batch, self._take_batch, self.unread)

    def _take_text(self, text: SharedText) -> None:
        with self.ws.db.read() as tx:
            agreed = agreements.of(tx, "text", [text.slug]).get(text.slug, Agreement())
        if agreed.theirs.get("version") == _version(text):
            return
        base = agreed.ours.get("version")
        applied = handwritten.apply_text(
            self.ws, text.slug, text.title, text.content, base, deleted=text.deleted, theirs_wins=True
        )
        level = applied.outcome != "unchanged" or applied.version == _version(text)
        reached = Agreement({"version": applied.version if level else "unsent"}, {"version": _version(text)})
        with self.ws.db.write() as tx:
            agreements.save(tx, "text", {text.slug: reached})
        self.received += applied.outcome != "unchanged"
        self.conflicts += applied.outcome == "conflict"

    def _pull(self) -> None:
        place = self._place()
        page = self.server.changes(place["read"], None, place["batch"])
        if page.rewound:
            start_afresh(self.ws)
            place = self._place()
            page = self.server.changes(place["read"], None, None)
        shared = list(page.claims)
        while page.after:
            page = self.server.changes(place["read"], page.after, None)
            shared += page.claims
        if page.revision == place["read"] or page.rewound:
            return
        self._take_claims(shared)
        if page.feedback or page.conflicts:
            with self.ws.db.write() as tx:
                pull.take_remarks(tx, page.feedback, page.conflicts)
        for text in page.texts:
            _each([text], lambda one: self._take_text(*one), self.unread)
        if not self.unread:
            self._move(read=page.revision)

    def _send_text(self, text: Text, agreed: Agreement) -> None:
        # Redacted once more, because a term may have been listed since the text was stored.
        redactor = self.ws.db.redactor
        if not agreed.theirs and redactor(text.slug) != text.slug:
            if text.deleted:
                return
            raise BadInput("Its name holds a term that must not leave this machine.", "Rename it.")
        safe = replace(text, title=redactor(text.title), content=redactor(text.content))
        receipt = self._push(texts=[SharedText(**vars(safe), base=agreed.theirs.get("version"))])
        with self.ws.db.write() as tx:
            agreements.save(tx, "text", {text.slug: Agreement({"version": text.version}, {"version": safe.version})})
        self.sent += 1
        for standing in receipt.texts:
            self._take_text(standing)

    def _send_texts(self, written: Sequence[Text]) -> bool:
        with self.ws.db.read() as tx:
            agreed = dict.fromkeys((text.slug for text in written), Agreement())
            agreed |= agreements.of(tx, "text", agreed)
        before = self.sent
        for text in written:
            if text.version != agreed[text.slug].ours.get("version", handwritten.ABSENT) and self._may_send(text):
                _each([text], lambda one: self._send_text(one[0], agreed[one[0].slug]), self.unsent)
        return self.sent > before

    def _may_send(self, item: _Named) -> bool:
        return _name(item) not in self.unsent and _name(item) not in self.unread

    def _send_claims(self, offer: team_push.Offer, batch: Sequence[ClaimChange]) -> None:
        name, outcomes = uuid.uuid4().hex, {one.claim.uid: vars(offer.outcomes[one.claim.uid]) for one in batch}
        with self.ws.db.write() as tx:
            project_state.put(tx, IN_FLIGHT, [name, outcomes])
        self._settle(name, outcomes, batch)

    def _send(self) -> bool:
        """Whether anything was sent. Our place moves only after a pass that finds nothing left."""
        since = self._place()["sent"]
        written, revision = handwritten.changed_texts(self.ws, since)
        if revision == since:
            return False
        with self.ws.db.read() as tx:
            offer = team_push.offer(tx, since)
        changes = [change for change in offer.changes if self._may_send(change)]
        for batch in _batches(changes):
            _each(batch, lambda some: self._send_claims(offer, some), self.unsent)
        with self.ws.db.read() as tx:
            feedback, conflicts = team_push.remarks_to_send(tx, since)
        for said in _batches(feedback):
            self._push(feedback=said)
        for disputed in _batches(conflicts):
            self._push(conflicts=disputed)
        if feedback or conflicts:
            with self.ws.db.write() as tx:
                pull.note_remarks(tx, feedback, conflicts)
            self.sent += len(feedback)
        if self._send_texts(written) or changes or feedback or conflicts:
            return True
        if not (self.unsent or self.unread):
            self._move(sent=revision)
        return False

    def run(self) -> None:
        with self.ws.db.read() as tx:
            in_flight = project_state.get(tx, IN_FLIGHT)
        if in_flight:
            self._settle(*in_flight)
        for _ in range(_ROUNDS):
            self._pull()
            if not self._send():
                break
        else:
            raise Unavailable(
                "The team kept changing the same claims during the exchange.", "Run `hardwon sync` again."
            )
        if left := self.unread | self.unsent:
            raise BadInput(f"Everything was exchanged except {', '.join(list(left)[:5])}: {next(iter(left.values()))}")
