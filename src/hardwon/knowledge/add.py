"""The one way in for new entries: redaction, then repeats, conflicts and the gates."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hardwon.knowledge import clean_text, consolidation, gates, lifecycle
from hardwon.knowledge.conflicts import contradicting, open_conflict
from hardwon.knowledge.duplicate_or_conflict import relation
from hardwon.knowledge.forgotten import forgotten
from hardwon.knowledge.intake import Intake
from hardwon.model import ClaimClass, Draft, Entry, Fact, Origin, Source, entry_type_of
from hardwon.public import as_json
from hardwon.store import conflicts, entry_history
from hardwon.store.engine.database import Tx
from hardwon.text.plain import digest, folded, title_of

Outcome = Literal["added", "repeat", "consolidated", "seen", "dropped"]

_CONFIDENCE: dict[Origin, float] = {"person": 0.9, "finding": 0.4, "narrative": 0.4}
_DELIBERATE = ("person", "agent")
_MOST_SOURCES = 50


@dataclass(frozen=True)
class Added:
    """What became of a draft. `entry` is None only if it was dropped; `exact` says that its very text was there."""

    outcome: Outcome
    entry: Entry | None
    reason: str
    exact: bool = False
    conflicts: tuple[int, ...] = ()
    superseded: int | None = None
    redactions: tuple[str, ...] = ()


@dataclass(frozen=True)
class AddOptions:
    """How a door wants its drafts treated.

    `claim_class` `note` or `evidence` is taken as given. What fails a gate becomes `on_failure`, if that is set.
    `held` keeps compile from promoting it. With `repeats` off, text that is there already changes nothing.
    """

    claim_class: ClaimClass | None = None
    on_failure: ClaimClass | None = None
    held: str | None = None
    supersedes: Entry | None = None
    repeats: bool = True


USUAL = AddOptions()


def _unsaved(tx: Tx, draft: Draft) -> Entry:
    source = draft.source or Source(
        tx.now,
        "person" if draft.origin == "person" else "agent",
        agent=clean_text.label(tx.author.name) if tx.author.kind == "agent" else None,
        session=clean_text.label(tx.author.session_id),
    )
    facts = tuple(Fact(number, text) for number, text in enumerate(draft.facts, 1) if text)
    content = draft.content
    if facts and not content:
        content = draft.title or facts[0].text
    said = min(source.time, tx.now)
    return Entry(
        id=0,
        uid=uuid.uuid4().hex,
        project_id=tx.project_id,
        entry_type=entry_type_of(draft.entry_type),
        title=" ".join((draft.title or "").split())[: clean_text.MAX_LABEL] or title_of(content),
        content=content,
        confidence=_CONFIDENCE.get(draft.origin, 0.7) if draft.confidence is None else draft.confidence,
        claim_class="evidence",
        origin=draft.origin,
        created_at=said,
        updated_at=tx.now,
        last_relevant_at=said,
        facts=facts,
        tags=draft.tags,
        sources=(source,),
        anchors=draft.anchors,
        paths=draft.paths,
        session_id=source.session,
        research_tokens=draft.research_tokens,
        failure=draft.failure,
    )


def _sighting(entry: Entry) -> str | None:
    """A digest that is the same for the same text from the same place, however often it is read.

    An entry that was added on purpose has none.
    """
    source = entry.sources[0]
    if entry.origin in _DELIBERATE or not (source.session or source.commit or source.file):
        return None
    return digest(source.session, source.commit, source.file, folded(entry.content), *(f.text for f in entry.facts))


def _with_source(known: Entry, arriving: Entry) -> Entry:
    """The known entry with the arriving one's source. Its first source stays, and so do the latest."""
    [source] = arriving.sources
    if not source.quote and not arriving.facts and folded(arriving.content) != folded(known.content):
        source = replace(source, quote=arriving.content)
    first, later = known.sources[:1], (*known.sources[1:], source)
    sources = (*first, *later[-(_MOST_SOURCES - 1) :])
    known = replace(known, sources=sources, created_at=min(known.created_at, arriving.created_at))
    if source.speaker == "person":
        known = replace(known, last_relevant_at=max(known.last_relevant_at, arriving.created_at))
    return known


def _already_said(known: Entry, arriving: Entry, options: AddOptions) -> bool:
    """Whether a repeat adds nothing: repeats are off, or an agent has said these words in this session before."""
    [source] = arriving.sources
    wording = folded(arriving.content)
    same_words = [s for s in known.sources if wording in (folded(s.quote or known.content), folded(known.content))]
    if not options.repeats:
        return wording == folded(known.content) or bool(same_words)
    return arriving.origin == "agent" and any((s.speaker, s.session) == ("agent", source.session) for s in same_words)


def _repeat(intake: Intake, known: Entry, arriving: Entry, options: AddOptions) -> Added:
    tx, exact = intake.tx, folded(known.content) == folded(arriving.content)
    if _already_said(known, arriving, options):
        return Added("repeat", known, f"it repeats {known.label}", exact)
    merged = _with_source(known, arriving)
    if arriving.origin == "person" and not known.dismissed and known.superseded_by is None:
        # A person who states what was only overheard, or doubted, vouches for it.
        merged = replace(merged, confidence=max(known.confidence, arriving.confidence))
        may_claim = known.claim_class != "claim" and options.claim_class in (None, "claim")
        if may_claim and not gates.run(tx, arriving, ()).failures and not conflicts.open_of(tx, [known.id]):
            merged = replace(merged, claim_class="claim", held=None)
    merged = lifecycle.changed(tx, merged)
    before = {n: getattr(known, n) for n in ("claim_class", "confidence") if getattr(known, n) != getattr(merged, n)}
    intake.put(merged, entry_history.made(tx, known.id, "repeated", **before))
    return Added("repeat", merged, f"it repeats {known.label}", exact)


def _consolidate(intake: Intake, known: Entry, arriving: Entry) -> Added:
    tx = intake.tx
    merged = lifecycle.changed(tx, _with_source(consolidation.consolidated(tx, known, arriving), arriving))
    before: dict[str, object] = {"content": known.content} if merged.content != known.content else {}
    if lost := [fact for fact in known.facts if fact not in merged.facts]:
        before["facts"] = as_json(lost)
    intake.put(merged, entry_history.made(tx, known.id, "consolidated", "", **before))
    return Added("consolidated", merged, f"it overlaps {known.label}")


def agent_may_replace(old: Entry) -> bool:
    """An agent may not overrule a person, or what a person has published."""
    by_person = old.origin == "person" or any(source.speaker == "person" for source in old.sources)
    return not (by_person or old.reviewed or old.compiled_at)


def _may_replace(arriving: Entry, old: Entry) -> bool:
    return arriving.origin == "person" or agent_may_replace(old)


def _class_of(entry: Entry, passed: gates.Gates, options: AddOptions) -> tuple[ClaimClass, str]:
    """The class that a new entry gets, and the reason for it."""
    failures = "; ".join(passed.failures)
    if options.claim_class in ("note", "evidence"):
        return options.claim_class, f"it was added as {'a note' if options.claim_class == 'note' else 'evidence'}"
    if entry.origin not in _DELIBERATE:
        return "evidence", passed.new or "it was extracted automatically"
    if failures:
        return options.on_failure or passed.claim_class, failures
    return "claim", "it passed every gate"


def _new(intake: Intake, arriving: Entry, alikes: Sequence[Entry], options: AddOptions) -> Added:
    tx, old = intake.tx, options.supersedes
    opposed = contradicting(arriving, [other for other in alikes if not old or other.id != old.id])
    if old and old.live and not _may_replace(arriving, old):
        opposed.append((old, f"{tx.author.name} says that it replaces {old.label}"))
        old = None
    claim_class, reason = _class_of(arriving, gates.run(tx, arriving, [other for other, _ in opposed]), options)
    entry = lifecycle.changed(tx, arriving, id=intake.new_id(), claim_class=claim_class, held=options.held)
    added = entry_history.made(tx, entry.id, "added", claim_class)
    if entry.origin == "agent":
        added = replace(added, author_kind="agent", session_id=added.session_id or entry.session_id)
    intake.put(entry, added)
    if entry.origin == "agent" or opposed or old:
        intake.flush()
    if not entry.live:
        return Added("added", entry, reason)
    if old and old.live and claim_class != "claim" and old.claim_class == "claim":
        opposed.append((old, f"it was meant to replace {old.label}, but {reason}"))
    elif old and old.superseded_by is None:
        lifecycle.supersede(tx, old, entry, "Replaced by a later statement.")
    for other, why in opposed:
        open_conflict(tx, entry, other, why)
    in_conflict = tuple(other.id for other, _ in opposed)
    replaced = old.id if old and old.superseded_by is None and old.id not in in_conflict else None
    return Added("added", entry, reason, conflicts=in_conflict, superseded=replaced)


def _repeated(arriving: Entry, alikes: Sequence[Entry], options: AddOptions) -> Entry | None:
    """The entry that already says what the arriving one does. A live one comes first, and then an exact one."""
    found = []
    for other in alikes:
        how = relation(arriving.content, other.content)
        replaced = options.supersedes and options.supersedes.id == other.id
        if other.facts or other.failure != arriving.failure or how not in ("same", "repeat"):
            continue
        if how == "repeat" and (replaced or (other.claim_class == "note" and not other.dismissed)):
            continue
        # To go back to a rule that was replaced is news, unless the words are older than their replacement.
        if other.superseded_by is not None and options.repeats and arriving.created_at > other.updated_at:
            continue
        found.append((not other.live, how != "same", other.id, other))
    return min(found)[-1] if found else None


def _take(intake: Intake, arriving: Entry, options: AddOptions) -> Added:
    alikes = [other for other in intake.look_alikes(arriving) if set(other.paths) == set(arriving.paths)]
    if arriving.facts:
        for other in alikes:
            # A published finding is the team's text, and changes only through review.
            if other.facts and other.compiled_at is None and consolidation.overlaps(other, arriving):
                if other.live:
                    return _consolidate(intake, other, arriving)
                if {fact.text for fact in arriving.facts} <= {fact.text for fact in other.facts}:
                    return Added("seen", other, f"it repeats {other.label}")
    elif known := _repeated(arriving, alikes, options):
        return _replacing(intake, _repeat(intake, known, arriving, options), arriving, options.supersedes)
    return _new(intake, arriving, alikes, options)


def _replacing(intake: Intake, added: Added, arriving: Entry, old: Entry | None) -> Added:
    """Have a repeated entry supersede `old`, or conflict with it, if the repeat was meant to replace that."""
    if not (old and old.live and added.entry and added.entry.live) or old.id == added.entry.id:
        return added
    intake.flush()
    tx = intake.tx
    if _may_replace(arriving, old):
        lifecycle.supersede(tx, old, added.entry, "Replaced by a later statement.")
        return replace(added, superseded=old.id)
    open_conflict(tx, added.entry, old, f"{tx.author.name} says that it replaces {old.label}")
    return replace(added, conflicts=(old.id,))


def add_many(tx: Tx, drafts: Sequence[Draft], options: AddOptions = USUAL) -> list[Added]:
    """Store the drafts, and return one result for each, in order. They meet each other as well as what is stored."""
    if not drafts:
        return []
    for draft in drafts:
        clean_text.check(draft)
    cleaned = clean_text.redacted(tx.redactor, drafts)
    arrivals = [_unsaved(tx, draft) for draft, _ in cleaned]
    digests = [_sighting(entry) for entry in arrivals]
    intake, tombstones = Intake(tx, arrivals, filter(None, digests)), forgotten(tx)
    results = []
    for (draft, rules), arriving, sighting in zip(cleaned, arrivals, digests, strict=True):
        seen = intake.seen_as(sighting)
        known = intake.get(seen) if seen else None
        if not arriving.content:
            added = Added("dropped", None, "nothing is left of it once private text is taken out")
        elif known:
            added = Added("seen", known, f"it was read before, as {known.label}", exact=True)
        elif seen or (draft.origin not in _DELIBERATE and tombstones.bars(draft)):
            added = Added("dropped", None, "it was forgotten")
        else:
            added = _take(intake, arriving, options)
        if added.entry and not seen:
            intake.sight(sighting, added.entry)
        results.append(replace(added, redactions=rules) if rules else added)
    intake.flush()
    return results


def add(tx: Tx, draft: Draft, options: AddOptions = USUAL) -> Added:
    return add_many(tx, [draft], options)[0]
