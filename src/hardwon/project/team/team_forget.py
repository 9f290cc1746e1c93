"""An admin's deliberate way to have a leaked secret forgotten on the server and on every member's machine.

The order is a notice that names a claim by its uid, or a phrase by its digest, so the secret itself never travels.
"""

import re
from collections.abc import Collection
from datetime import datetime

from hardwon.errors import BadInput
from hardwon.knowledge import clean_text, lookup
from hardwon.knowledge.forgotten import tombstone
from hardwon.model import Entry
from hardwon.project.entries.forget import Forgot, forget_by_digest
from hardwon.project.workspace import Workspace
from hardwon.store.team import notices
from hardwon.store.tombstones import Tombstone
from hardwon.text.phrase_digests import phrase_of
from hardwon.text.plain import storable

# An order erases members' private entries too, which nobody else can see, so it must not match by chance.
SHORTEST_PHRASE = 8

_CLAIM = re.compile(r"claim (.+)")
_PHRASE = re.compile(r"phrase ([0-9a-f]{32}) ([0-9]{1,6}) ([0-9]{1,6})")


def order_for(ws: Workspace, item_id: str | int | None, matching: str | None) -> str:
    """The notice that has a whole claim, or whatever holds a text, forgotten."""
    if (item_id is None) == (matching is None):
        raise BadInput("Name one thing for the team to forget.", "Give an entry's id, or a text to match.")
    if item_id is not None:
        with ws.db.read() as tx:
            ref, item = lookup.item(tx, item_id)
        if not isinstance(item, Entry) or ref.fact is not None:
            raise BadInput(f"{ref} is not a whole entry.", "Have the team forget its words with --matching.")
        return f"claim {item.uid}"
    clean_text.check_size("The text to forget", matching)
    phrase = phrase_of(storable(matching or ""))
    if phrase.length < SHORTEST_PHRASE:
        raise BadInput(
            f"Text of under {SHORTEST_PHRASE} characters could match by chance what teammates keep privately.",
            "Give more of it.",
            field="matching",
        )
    return f"phrase {phrase.digest} {phrase.length} {phrase.checksum}"


def _tombstone_in(order: str, now: datetime) -> Tombstone:
    if claim := _CLAIM.fullmatch(order):
        return tombstone("uid", claim[1], now)
    phrase = _PHRASE.fullmatch(order)
    if phrase is None or int(phrase[2]) < SHORTEST_PHRASE:
        raise BadInput("That is no order to forget something.", "Check that both ends are up to date.")
    return Tombstone("phrase", phrase[1], now, int(phrase[2]), int(phrase[3]))


def note_obeyed(ws: Workspace, order: str) -> None:
    """Keep an order, for members to read from a server, and for an admin to send again if that is restored."""
    with ws.db.write() as tx:
        notices.add(tx, "forgotten", [order])


def _carry_out(ws: Workspace, order: str) -> Forgot:
    forgot = forget_by_digest(ws, _tombstone_in(order, ws.db.clock()))
    note_obeyed(ws, order)
    return forgot


def obey(ws: Workspace, orders: Collection[str]) -> list[Forgot]:
    """Carry out the orders that are new to this store."""
    with ws.db.read() as tx:
        new = set(orders) - notices.known(tx, "forgotten", orders)
    return [_carry_out(ws, order) for order in sorted(new)]


def forget_on_server(ws: Workspace, item_id: str | int | None = None, matching: str | None = None) -> Forgot:
    """For the server's own doors, whose caller is an admin. Members follow at their next exchange."""
    return _carry_out(ws, order_for(ws, item_id, matching))
