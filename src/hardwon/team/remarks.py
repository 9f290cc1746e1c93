"""Feedback on shared claims and conflicts between them. Both only ever go forward, so they need no merging."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.knowledge import clean_text
from hardwon.knowledge.conflicts import open_conflict
from hardwon.knowledge.forgotten import forgotten
from hardwon.model import Ref
from hardwon.store import conflicts, entries, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.feedback import Feedback
from hardwon.store.team import agreements
from hardwon.team.parts import digest
from hardwon.team.wire import SharedConflict, SharedFeedback

_VOICE = "voice:"
_WITH_A_LOSER = ("replace", "reject")
_IN_CONFLICT = "A teammate's copy has these two in conflict."


def _voice(given: Feedback) -> str | None:
    if given.author_kind != "agent":
        return None
    session = given.session_id or f"{given.author} {given.time.date()}"
    return session if session.startswith(_VOICE) else _VOICE + digest(session)


def feedback_as_shared(tx: Tx, given: Sequence[Feedback], *, named: bool) -> list[SharedFeedback]:
    """Feedback on excerpts is left out. Only the server, which knows people by their tokens, names the author."""
    about = entries.get_many(tx, {one.about.id for one in given if one.about.kind == "entry"})
    return [
        SharedFeedback(
            uid=one.uid,
            claim=about[one.about.id].uid,
            fact=one.about.fact,
            type=one.type,
            content=one.content,
            time=one.time,
            voice=_voice(one),
            settled=one.settled,
            author=one.author if named else "",
        )
        for one in given
        if one.about.kind == "entry"
    ]


def keep_feedback(tx: Tx, shared: Sequence[SharedFeedback], author: str | None = None) -> None:
    """Its effect on confidence and on the clock is not repeated: that comes with the claim."""
    known = feedback.known(tx, (one.uid for one in shared))
    about, barred = entries.by_uid(tx, {one.claim for one in shared}), forgotten(tx)
    for one in {one.uid: one for one in shared if one.uid not in known and one.claim in about}.values():
        content = clean_text.remark(tx.redactor, barred.scrub(one.content))
        ref, kind = Ref("entry", about[one.claim].id, one.fact), "agent" if one.voice else "person"
        name = author or one.author
        feedback.save(tx, Feedback(one.uid, ref, one.type, content, one.time, kind, name, one.voice, one.settled))
    agreements.settle_feedback(tx, (one.uid for one in shared if one.settled and one.uid in known))


def conflicts_as_shared(tx: Tx) -> list[SharedConflict]:
    """The latest conflict of each pair, without its rationale, which may quote what is private."""
    every = conflicts.every(tx)
    sides = entries.get_many(tx, {side for conflict in every for side in (conflict.newer_id, conflict.older_id)})
    shared = (
        SharedConflict(one=sides[one.newer_id].uid, other=sides[one.older_id].uid, resolution=one.resolution)
        for one in every
    )
    return list({conflict.key: conflict for conflict in shared}.values())


def keep_conflicts(tx: Tx, shared: Sequence[SharedConflict]) -> None:
    """A resolution is only noted: its dismissal or supersession comes with the claims."""
    sides = entries.by_uid(tx, {uid for conflict in shared for uid in (conflict.one, conflict.other)})
    for theirs in shared:
        one, other = sides.get(theirs.one), sides.get(theirs.other)
        if one is None or other is None or one.id == other.id:
            continue
        ours = conflicts.between(tx, one.id, other.id) or open_conflict(tx, one, other, _IN_CONFLICT)
        # A side that won leaves the other dismissed or superseded. If both are live, somebody has undone that.
        both_live = one.live and other.live
        if both_live and ours.resolution in _WITH_A_LOSER:
            conflicts.save(tx, replace(ours, resolution=None, resolved_at=None, resolved_by=None))
        elif theirs.resolution and not ours.resolution and not (both_live and theirs.resolution in _WITH_A_LOSER):
            conflicts.save(tx, replace(ours, resolution=theirs.resolution, resolved_at=tx.now, resolved_by="the team"))
