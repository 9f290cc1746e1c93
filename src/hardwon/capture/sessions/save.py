"""Storing a harvest, less what was forgotten, taken back or said with hardwon turned off."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hardwon.capture.sessions import captured
from hardwon.capture.sessions.harvest import Harvest, Retraction
from hardwon.capture.sessions.reader import Stretch
from hardwon.knowledge.add import USUAL, AddOptions, add_many
from hardwon.knowledge.forgotten import Forgotten, forgotten
from hardwon.model import Draft, Entry, Excerpt, Source
from hardwon.store import excerpts
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import transcripts, withdrawals
from hardwon.store.sessions.bookmarks import Bookmark, Session


@dataclass
class Tally:
    """What has been stored so far. Excerpts and entries are counted by id, because one can grow several times."""

    sessions: dict[str, Session] = field(default_factory=dict)
    excerpts: set[int] = field(default_factory=set)
    commits: int = 0
    # Whether any commit is new, though it may give no reason and make no excerpt.
    new_commits: bool = False
    findings: set[int] = field(default_factory=set)
    evidence: set[int] = field(default_factory=set)
    # Rules for all of the person's projects, which the caller has yet to store.
    personal_drafts: list[Draft] = field(default_factory=list)
    personal: set[int] = field(default_factory=set)
    skipped: int = 0
    redacted: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)


def keep_drafts(tx: Tx, drafts: Sequence[Draft], tally: Tally, options: AddOptions = USUAL) -> list[Entry]:
    results = add_many(tx, drafts, options)
    for added in results:
        tally.redacted.update(added.redactions)
        if added.entry and added.outcome in ("added", "consolidated"):
            (tally.findings if added.entry.origin == "finding" else tally.evidence).add(added.entry.id)
    return [added.entry for added in results if added.entry]


def withdraw(tx: Tx, taken_back: Iterable[Entry]) -> None:
    """Whatever someone has since promoted, pinned, dismissed or replaced is theirs now, and stays."""
    untouched = (one for one in taken_back if one.claim_class == "evidence" and one.live and not one.pinned)
    withdrawals.delete_many(tx, [entry.id for entry in untouched])


def keep_stretches(tx: Tx, stretches: Sequence[Stretch], tally: Tally) -> list[Stretch]:
    """Returns those that were left out, because another process had moved their bookmark."""
    runs: dict[tuple[str, str], list[Stretch]] = {}
    for stretch in stretches:
        runs.setdefault((stretch.bookmark.path, stretch.bookmark.part), []).append(stretch)
    tombstones = forgotten(tx)
    left_alone = _left_alone(tx, stretches, tombstones)
    whole, overtaken = Harvest(), []
    read: list[tuple[str, Excerpt]] = []
    moves = [(run[0].after, _bookmark_after(run[-1], left_alone, tombstones)) for run in runs.values()]
    for run, moved in zip(runs.values(), transcripts.advance(tx, moves), strict=True):
        if not moved:
            overtaken.append(run[-1])
            continue
        tally.problems += filter(None, [run[-1].bookmark.problem])
        for stretch in run:
            tally.skipped += stretch.skipped
            _gather(tx, whole, stretch.harvest)
            read += stretch.harvest.excerpts.items()
    tally.redacted |= whole.redacted
    tally.sessions |= captured.heard(tx, (one for one in whole.sessions.values() if one.id not in left_alone))
    wanted = {key: excerpt for key, excerpt in whole.excerpts.items() if excerpt.session_id not in left_alone}
    owned = _without_copies(tx, tombstones.excerpts(wanted))
    tally.excerpts.update(saved.id for saved in excerpts.save(tx, owned))
    turns = [(one, owned.get(key, one).session_id != one.session_id) for key, one in read]

    def to_keep(drafts: Sequence[Draft]) -> list[Draft]:
        return _not_copied([one for one in drafts if one.source and one.source.session not in left_alone], turns)

    keep_drafts(tx, to_keep(whole.drafts), tally)
    tally.personal_drafts += to_keep(whole.personal)
    return overtaken


def _not_copied(drafts: Sequence[Draft], turns: Sequence[tuple[Excerpt, bool]]) -> list[Draft]:
    """Without the drafts from exchanges that a fork copied. `turns` says of each exchange whether it is such a copy."""
    forks = {exchange.session_id for exchange, is_copy in turns if is_copy}

    def is_copied(source: Source) -> bool:
        begun = [
            (exchange.time, is_copy)
            for exchange, is_copy in turns
            if exchange.session_id == source.session and exchange.time <= source.time
        ]
        return bool(begun) and max(begun)[1]

    return [one for one in drafts if not (one.source and one.source.session in forks and is_copied(one.source))]


def _left_alone(tx: Tx, stretches: Sequence[Stretch], tombstones: Forgotten) -> set[str]:
    session_ids = {name for stretch in stretches for name in (stretch.session, *stretch.harvest.sessions)}
    sources = (draft.source for stretch in stretches for draft in stretch.harvest.drafts)
    session_ids |= {source.session for source in sources if source and source.session}
    known = transcripts.sessions_by_id(tx, session_ids)
    return {name for name in session_ids if tombstones.has_session(name) or (name in known and known[name].off)}


def _bookmark_after(stretch: Stretch, left_alone: set[str], tombstones: Forgotten) -> Bookmark:
    """Without its text, if that must not be kept."""
    pending = stretch.bookmark.pending
    unescaped = pending.replace("\\n", " ").replace('\\"', '"').replace("\\\\", "\\")
    barred = stretch.session in left_alone or any(tombstones.scrub(text) != text for text in (pending, unescaped))
    return replace(stretch.bookmark, pending="") if barred else stretch.bookmark


def _gather(tx: Tx, whole: Harvest, harvest: Harvest) -> None:
    for retraction in harvest.retractions:
        _retract(tx, whole, retraction)
    for key, excerpt in harvest.excerpts.items():
        whole.excerpts[key] = _one_of(whole.excerpts.get(key), excerpt)
    whole.drafts += harvest.drafts
    whole.personal += harvest.personal
    whole.sessions |= harvest.sessions
    whole.redacted |= harvest.redacted


def _retract(tx: Tx, whole: Harvest, retraction: Retraction) -> None:
    for key in retraction.keys:
        whole.excerpts.pop(key, None)
    whole.drafts = [draft for draft in whole.drafts if not retraction.covers(draft.source)]
    whole.personal = [draft for draft in whole.personal if not retraction.covers(draft.source)]
    excerpts.delete_many(tx, excerpts.ids_by_key(tx, retraction.keys).values())
    overheard = withdrawals.overheard_in(tx, retraction.session)
    withdraw(tx, (entry for entry in overheard if all(map(retraction.covers, entry.sources))))


def _one_of(first: Excerpt | None, second: Excerpt) -> Excerpt:
    """An exchange that a resumed or forked session copied stays with the session that had it first."""
    if first is None or first.session_id == second.session_id:
        return second
    return replace(first, reply=second.reply, files=second.files) if len(second.reply) > len(first.reply) else first


def _without_copies(tx: Tx, by_key: Mapping[str, Excerpt]) -> dict[str, Excerpt]:
    ids = excerpts.ids_by_key(tx, by_key)
    stored = excerpts.get_many(tx, ids.values())
    return {key: _one_of(stored[ids[key]] if key in ids else None, excerpt) for key, excerpt in by_key.items()}
