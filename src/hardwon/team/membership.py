"""A member's place in the exchange, and what happens to it on joining a team and after a server's restore."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from hardwon.checkout.repository import Checkout
from hardwon.store import entries, project_state
from hardwon.store.engine.database import Tx
from hardwon.store.team import agreements, notices
from hardwon.store.wiki import text_history, texts
from hardwon.store.wiki.texts import Text
from hardwon.team import parts, shared_claims
from hardwon.wiki import handwritten_texts, text_changes, text_saves

# The batch whose receipt we have not seen, with the digests of what it changes.
IN_FLIGHT = "team.in_flight"
_PLACE = "team.progress"
_BEFORE_UPGRADE = "as it had been exchanged"


@dataclass(frozen=True)
class Place:
    """We have `read` up to this revision of the server and `sent` up to this one of ours.

    `seen` numbers the server's latest answer. `tips` are the commits of the default branch that have been looked at.
    Until the first pull has ended we are `joining`, and until the first after a restore, `restored`.
    """

    read: int = 0
    sent: int = -1
    seen: int = 0
    tips: tuple[str, ...] = ()
    joining: bool = False
    restored: bool = False


def place(tx: Tx) -> Place:
    return Place(**project_state.get(tx, _PLACE, {}))


def move(tx: Tx, **values: Any) -> None:
    project_state.put(tx, _PLACE, asdict(replace(place(tx), **values)))


def begin(tx: Tx) -> None:
    """Make the store's texts the team's, unless they are already. It also upgrades a member of the first release."""
    if text_changes.is_shared(tx):
        return
    # Until now these only followed the files, of whatever branch. `bring_along` picks those that still hold.
    texts.clear(tx)
    project_state.put(tx, text_changes.SHARED, True)
    move(tx, joining=True)
    # The first release sent what node files said. Taking that back now would undo it for the whole team.
    agreed = agreements.of(tx, "claim", agreements.keys(tx, "claim"))
    stored = entries.by_uid(tx, agreed)
    as_stored = shared_claims.from_states(tx, {uid: [entry] for uid, entry in stored.items()})
    level = {}
    for uid, claim in as_stored.items():
        level[uid] = parts.PARTS.keys() - parts.differing(parts.digests(claim), agreed[uid].ours)
    shared_claims.make_deliberate(tx, level, _BEFORE_UPGRADE)


def bring_along(tx: Tx, checkout: Checkout | None) -> list[str]:
    """Offer the pages that were saved before joining and that their files still hold. Returns any conflict pages."""
    kept_as = []
    for slug, file in handwritten_texts.files_in(checkout).texts.items() if checkout else ():
        text = handwritten_texts.redacted(tx, file)
        record = text_history.find(tx, slug, text.version)
        if checkout and record and record.action != "found" and handwritten_texts.has_own_words(tx, checkout, file):
            base = _last_exchanged(tx, slug) or text_saves.ancestor(tx, checkout, file)
            text_changes.remember(tx, base)
            kept_as.append(text_changes.take_in(tx, text_changes.record_of(tx, text, "saved", base.version), base))
    agreements.clear(tx, "text")
    return [slug for slug in kept_as if slug]


def _last_exchanged(tx: Tx, slug: str) -> Text | None:
    agreed = agreements.of(tx, "text", [slug]).get(slug)
    return text_changes.earlier_text(tx, slug, agreed.theirs["version"]) if agreed else None


def rewind(tx: Tx) -> None:
    """Have the next exchange compare everything, and send again whatever the server turns out to have lost."""
    agreements.clear(tx, "feedback", "conflict")
    text_history.change_state(tx, "shared", "lost")
    notices.send_again(tx)
    project_state.remove(tx, IN_FLIGHT)
    move(tx, read=0, sent=-1, seen=0, restored=True)


def give_up_lost(tx: Tx) -> None:
    """For a reader, who cannot send anything again, and so follows the server."""
    text_history.change_state(tx, "lost", "local")
    agreements.clear(tx, "stamps")


def change_team(tx: Tx) -> None:
    """Nothing that was agreed with another server holds. The new one is offered all that the old one had."""
    rewind(tx)
    agreements.clear(tx, "claim", "text", "stamps")
    move(tx, restored=False)
