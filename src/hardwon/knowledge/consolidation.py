"""Folding a finding into an earlier one on the same subject. The newer facts win, and no number is used twice."""

from dataclasses import replace

from hardwon.knowledge.clean_text import size_of
from hardwon.knowledge.conflicts import said_at
from hardwon.knowledge.duplicate_or_conflict import Relation, relation
from hardwon.model import MAX_ENTRY_BYTES, Entry, Fact
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.text.tokens import terms

MOST_FACTS = 80

Matches = dict[int, tuple[Fact, Relation]]


def _matches(known: Entry, arriving: Entry) -> Matches:
    """For each arriving fact's number, the known fact that it repeats or contradicts."""
    by_text = {fact.text: fact for fact in known.facts}
    worded = [(fact, set(terms(fact.text))) for fact in known.facts]
    found: Matches = {}
    for fact in arriving.facts:
        if fact.text in by_text:
            found[fact.number] = (by_text[fact.text], "same")
            continue
        own = set(terms(fact.text))
        alike = [other for other, theirs in worded if 2 * len(own & theirs) >= max(len(own), len(theirs))]
        related = [(other, how) for other in alike if (how := relation(other.text, fact.text)) != "distinct"]
        if related:
            found[fact.number] = min(related, key=lambda pair: pair[1] == "conflict")
    return found


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _subject(finding: Entry) -> set[str]:
    """The terms of a finding's subject, which its title names before any colon."""
    return set(terms(finding.title.partition(": ")[0]))


def overlaps(known: Entry, arriving: Entry) -> bool:
    """Whether two findings are on one subject, and together fit into one entry.

    They are if half their facts match, or if their titles agree and they share a fact or most of their files.
    """
    matched = len(_matches(known, arriving))
    every_fact = [fact.text for fact in (*known.facts, *arriving.facts)]
    is_too_large = len(every_fact) - matched > MOST_FACTS or size_of(*every_fact, arriving.content) > MAX_ENTRY_BYTES
    if matched < len(arriving.facts) and is_too_large:
        return False
    half_match = 2 * matched >= max(1, min(len(known.facts), len(arriving.facts)))
    if half_match and (matched > 1 or len(arriving.facts) == 1):
        return True
    files = _share({anchor.path for anchor in known.anchors}, {anchor.path for anchor in arriving.anchors})
    return _share(_subject(known), _subject(arriving)) >= 0.6 and (matched > 0 or files >= 0.5)


def retire_numbers(tx: Tx, entry: Entry) -> None:
    """Keep the numbers of an entry's facts from being used again. Call it before a fact is removed."""
    project_state.put(tx, f"last_fact:{entry.id}", last_number(tx, entry))


def last_number(tx: Tx, entry: Entry) -> int:
    return max(int(project_state.get(tx, f"last_fact:{entry.id}", 0)), *(fact.number for fact in entry.facts), 0)


def consolidated(tx: Tx, known: Entry, arriving: Entry) -> Entry:
    """The known finding with the arriving one's facts and anchors folded in."""
    newer = said_at(arriving) >= said_at(known)
    matches = _matches(known, arriving)
    confirmed = {old.number for old, how in matches.values() if how != "conflict"}
    facts = {fact.number: fact for fact in known.facts}
    last = last_number(tx, known)
    renumbered: dict[int | None, int | None] = {None: None} if newer else {}
    for fact in arriving.facts:
        old, how = matches.get(fact.number, (None, "distinct"))
        if old and not newer:
            continue
        if old and how != "conflict":
            renumbered[fact.number] = old.number
            continue
        if old and old.number not in confirmed:
            facts.pop(old.number, None)
        last += 1
        renumbered[fact.number] = last
        facts[last] = Fact(last, fact.text)
    fresh = [replace(anchor, fact=renumbered[anchor.fact]) for anchor in arriving.anchors if anchor.fact in renumbered]
    redone = {anchor.fact for anchor in fresh}
    kept = [a for a in known.anchors if a.fact not in redone and (a.fact is None or a.fact in facts)]
    return replace(
        known,
        content=arriving.content if newer else known.content,
        facts=tuple(facts.values()),
        anchors=tuple(dict.fromkeys((*kept, *fresh))),
        tags=tuple(dict.fromkeys((*known.tags, *arriving.tags))),
        research_tokens=max(known.research_tokens, arriving.research_tokens),
        last_relevant_at=max(known.last_relevant_at, arriving.last_relevant_at),
    )
