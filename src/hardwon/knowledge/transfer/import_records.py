"""Reading an export's records into a project. What is there already is recognised, so nothing is doubled."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from itertools import groupby
from typing import Any

from hardwon.knowledge import clean_text
from hardwon.knowledge.forgotten import Forgotten, forgotten
from hardwon.knowledge.intake import Intake
from hardwon.knowledge.transfer.export_format import KeyedExcerpt, WholeCompilation, WholeEntry
from hardwon.model import Entry, Excerpt, Ref
from hardwon.store import conflicts, entries, entry_history, excerpts, feedback, flags, transfer
from hardwon.store.conflicts import Conflict
from hardwon.store.delete_text import rewritten
from hardwon.store.engine.database import Tx
from hardwon.store.entry_history import Change
from hardwon.store.feedback import Feedback
from hardwon.store.flags import Flag
from hardwon.store.sessions import sightings
from hardwon.store.wiki import compilations
from hardwon.store.wiki.compilations import Outline
from hardwon.text.plain import folded

_LABEL = re.compile(r"\bK([0-9]{3,9})\b")


@dataclass(frozen=True)
class Numbers:
    """What the export's numbers have become here. They stay as they were unless this project has used them."""

    uids: Collection[str]
    entries: dict[int, int] = field(default_factory=dict)
    excerpts: dict[int, int] = field(default_factory=dict)
    # An entry's number here, its successor's in the export, and the version of it that had this successor.
    successions: list[tuple[int, int, datetime]] = field(default_factory=list)

    def relabelled(self, text: str) -> str:
        return _LABEL.sub(lambda label: str(Ref("entry", self.entries.get(int(label[1]), int(label[1])))), text)


def _plain(record: object, kind: type) -> dict[str, Any]:
    return {one.name: getattr(record, one.name) for one in fields(kind)}


def _is_barred(gone: Forgotten, entry: Entry) -> bool:
    text = "\n".join((entry.title, entry.content, *(fact.text for fact in entry.facts)))
    return gone.has_uid(entry.uid) or gone.has_session(entry.session_id) or gone.scrub(text, entry.created_at) != text


def _twin(intake: Intake, entry: Entry, numbers: Numbers) -> Entry | None:
    """An entry with the same words that was learnt here independently."""

    def words_of(one: Entry) -> object:
        return folded(one.content), [fact.text for fact in one.facts], one.paths

    for other in intake.look_alikes(entry):
        if other.uid not in numbers.uids and words_of(other) == words_of(entry):
            return other
    return None


def _merged(tx: Tx, here: Entry, theirs: Entry) -> tuple[Entry, list[Change]]:
    """Merge two versions of one entry: the later wins, with the sources of both. Returns it, and what to record."""
    sources = tuple(dict.fromkeys((*here.sources, *theirs.sources)))
    if theirs.uid != here.uid or theirs.updated_at <= here.updated_at:
        return replace(here, sources=sources), []
    before = {"content": here.content} if here.content != theirs.content else {}
    newer = replace(theirs, id=here.id, sources=sources, node_id=here.node_id, superseded_by=here.superseded_by)
    return newer, [entry_history.made(tx, here.id, "updated", "by an import", **before)]


def restore_entries(tx: Tx, records: Sequence[WholeEntry], numbers: Numbers) -> int:
    """Store the entries with their histories. Like the other `restore_` functions, it returns how many were new."""
    gone = forgotten(tx)
    records = [record for record in records if not _is_barred(gone, record)]
    unsafe = [replace(Entry(**_plain(record, Entry)), project_id=tx.project_id) for record in records]
    safe = [entry for entry, _ in clean_text.redacted(tx.redactor, unsafe)]
    known, intake = entries.by_uid(tx, (entry.uid for entry in safe)), Intake(tx, safe, ())
    past = entry_history.of_entries(tx, (entry.id for entry in known.values()))
    nodes = set(entries.by_node_id(tx, (entry.node_id for entry in safe if entry.node_id)))
    first = last = entries.last_id(tx)
    seen: dict[str, int] = {}
    saved, history, new = {}, [], 0
    for record, entry in zip(records, safe, strict=True):
        entry = replace(
            entry, sources=tuple(replace(s, quote=s.quote and gone.scrub(s.quote, s.time)) for s in entry.sources)
        )
        if here := known.get(entry.uid) or _twin(intake, entry, numbers):
            entry, made = _merged(tx, here, entry)
            history += made
        else:
            last = max(last + 1, entry.id)
            new += 1
            node_id = None if entry.node_id in nodes else entry.node_id
            entry = replace(entry, id=last, superseded_by=None, node_id=node_id)
            nodes.update(filter(None, [node_id]))
        if entry != here:
            saved[entry.id] = known[entry.uid] = entry
        numbers.entries[record.id] = entry.id
        if record.superseded_by:
            numbers.successions.append((entry.id, record.superseded_by, record.updated_at))
        had = {(change.action, change.time) for change in past.get(entry.id, ())}
        if entry.uid == record.uid:
            history += [_safe_change(tx, c, entry.id, gone) for c in record.history if (c.action, c.time) not in had]
        seen |= dict.fromkeys(record.sightings, entry.id)
    entries.new_ids(tx, last - first)
    entries.save(tx, *saved.values())
    entry_history.record(tx, *history)
    sightings.record(tx, seen)
    return new


def _safe_change(tx: Tx, change: Change, entry_id: int, gone: Forgotten) -> Change:
    def safe(text: str) -> str:
        return gone.scrub(tx.redactor(text), change.time)

    return replace(change, entry_id=entry_id, detail=safe(change.detail), before=rewritten(dict(change.before), safe))


def restore_successions(tx: Tx, numbers: Numbers) -> None:
    """Link the imported entries to their successors, leaving out any link that would close a cycle.

    It runs last, because a successor comes later in the file. An entry whose successor did not arrive is dismissed.
    """
    for entry_id, successor, version in numbers.successions:
        entry = entries.get(tx, entry_id)
        if entry is None or entry.superseded_by is not None or entry.updated_at != version:
            continue
        chain = _chain_from(tx, numbers.entries.get(successor))
        if not chain:
            entries.save(tx, replace(entry, dismissed=True, claim_class="note"))
        elif entry_id not in chain:
            entries.save(tx, replace(entry, superseded_by=chain[0]))


def _chain_from(tx: Tx, entry_id: int | None) -> list[int]:
    """The id of an entry, followed by those of the entries that superseded it in turn."""
    chain: list[int] = []
    while entry_id and entry_id not in chain:
        entry = entries.get(tx, entry_id)
        if entry is None:
            break
        chain.append(entry_id)
        entry_id = entry.superseded_by
    return chain


def restore_excerpts(tx: Tx, records: Sequence[KeyedExcerpt], numbers: Numbers) -> int:
    known = excerpts.ids_by_key(tx, (record.key for record in records))
    wanted = forgotten(tx).excerpts({r.key: Excerpt(**_plain(r, Excerpt)) for r in records if r.key not in known})
    for key, excerpt in wanted.items():
        wanted[key] = replace(
            excerpt,
            said=tx.redactor(excerpt.said),
            reply=tx.redactor(excerpt.reply),
            branch=excerpt.branch and tx.redactor(excerpt.branch),
            files=tuple(map(tx.redactor, excerpt.files)),
        )
    # Numbers are handed out in runs, so each gap in the export's starts a new one.
    for _, run in groupby(enumerate(wanted.items()), key=lambda item: item[1][1].id - item[0]):
        keyed = dict(item for _, item in run)
        transfer.skip_excerpt_ids(tx, min(excerpt.id for excerpt in keyed.values()) - 1)
        excerpts.save(tx, keyed)
    ids = excerpts.ids_by_key(tx, (record.key for record in records))
    numbers.excerpts.update({record.id: ids[record.key] for record in records if record.key in ids})
    return len(wanted)


def restore_conflicts(tx: Tx, records: Sequence[Conflict], numbers: Numbers) -> int:
    known = conflicts.every(tx)
    pairs, taken, new = {frozenset((c.newer_id, c.older_id)) for c in known}, {c.id for c in known}, 0
    for record in records:
        newer, older = numbers.entries.get(record.newer_id), numbers.entries.get(record.older_id)
        if newer and older and newer != older and frozenset((newer, older)) not in pairs:
            rationale = numbers.relabelled(tx.redactor(record.rationale))
            number = 0 if record.id in taken else record.id
            taken.add(
                conflicts.save(tx, replace(record, id=number, newer_id=newer, older_id=older, rationale=rationale)).id
            )
            new += 1
    return new


def restore_feedback(tx: Tx, records: Sequence[Feedback], numbers: Numbers) -> int:
    """Store the feedback without acting on it: its effects on confidence and freshness came with the entries."""
    known, gone = feedback.known(tx, (record.uid for record in records)), forgotten(tx)
    before = len(known)
    for record in records:
        number = (numbers.entries if record.about.kind == "entry" else numbers.excerpts).get(record.about.id)
        if number and record.uid not in known:
            known.add(record.uid)
            content = gone.scrub(tx.redactor(record.content), record.time)
            feedback.save(tx, replace(record, about=replace(record.about, id=number), content=content))
    return len(known) - before


def restore_flags(tx: Tx, records: Sequence[Flag], numbers: Numbers) -> int:
    known = {(flag.entry_id, flag.reason) for flag in flags.every(tx)}
    moved = [replace(r, entry_id=numbers.entries[r.entry_id]) for r in records if r.entry_id in numbers.entries]
    new = [flag for flag in moved if (flag.entry_id, flag.reason) not in known]
    for flag in new:
        flags.save(tx, replace(flag, detail=tx.redactor(flag.detail)))
    return len(new)


def restore_compilations(tx: Tx, records: Sequence[WholeCompilation], numbers: Numbers) -> int:
    """Store the compilations that are later than this project's last, against which its wiki is measured."""
    latest, gone = compilations.latest(tx), forgotten(tx)
    new = [record for record in records if latest is None or record.compiled_at > latest.compiled_at]
    for record in new:
        recent, cited = (
            [numbers.entries[n] for n in ids if n in numbers.entries] for ids in (record.recent, record.cited)
        )
        outline = Outline(
            compilations.next_id(tx),
            record.kind,
            record.compiled_at,
            record.entries_compiled,
            record.entries_retired,
            recent,
            cited,
        )
        before, after = (
            numbers.relabelled(gone.scrub(tx.redactor(text), record.compiled_at))
            for text in (record.context_before, record.context_after)
        )
        compilations.add(replace(tx, author=replace(tx.author, name=record.author)), outline, before, after)
    return len(new)
