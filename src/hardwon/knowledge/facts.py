"""Correcting, confirming and dropping single facts of a finding. What is done to one fact leaves the others alone."""

from collections.abc import Mapping, Sequence

from hardwon.errors import BadInput, NotFound
from hardwon.knowledge import clean_text, consolidation, lifecycle
from hardwon.model import Anchor, Entry, Fact, Ref
from hardwon.store import entry_history, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.entry_history import Change
from hardwon.text.plain import title_of


def fact_of(entry: Entry, number: int) -> Fact:
    for fact in entry.facts:
        if fact.number == number:
            return fact
    raise NotFound(f"{entry.label} has no fact {number}.", f"`hardwon detail {entry.label}` shows what it has.")


def _ref(entry: Entry, number: int) -> Ref:
    return Ref("entry", entry.id, number)


def _with_facts(
    tx: Tx, entry: Entry, action: str, number: int, facts: Sequence[Fact], anchors: Sequence[Anchor]
) -> Entry:
    """Save the entry with these facts, and with `anchors` as those of the fact `number`."""
    content, title = entry.content, entry.title
    # A finding's content is a copy of one fact, and must not outlive it.
    if entry.origin == "finding" or any(fact.text in content for fact in entry.facts if fact not in facts):
        content = facts[0].text
    if title == title_of(entry.content):
        title = title_of(content)
    others = [anchor for anchor in entry.anchors if anchor.fact != number]
    return lifecycle.change(
        tx,
        entry,
        action,
        str(_ref(entry, number)),
        facts=tuple(facts),
        content=content,
        title=title,
        anchors=(*others, *anchors),
    )


def rewrite(tx: Tx, entry: Entry, texts: Mapping[int, str], anchors: Sequence[Anchor]) -> Entry:
    """Give facts new texts, by number, which answers the complaints about them. An empty text drops its fact."""
    clean_text.check_size("An entry", *({fact.number: fact.text for fact in entry.facts} | dict(texts)).values())
    safe = {number: tx.redactor(text).strip() for number, text in texts.items()}
    if not any(safe.get(fact.number, fact.text) for fact in entry.facts):
        raise BadInput(f"{entry.label} needs at least one fact.", "To reject them all, dismiss it.", field="facts")
    for number, text in safe.items():
        if text == fact_of(entry, number).text:
            continue
        if not text:
            entry = drop(tx, entry, number)
            continue
        facts = [Fact(number, text) if fact.number == number else fact for fact in entry.facts]
        entry = _with_facts(tx, entry, "fact edited", number, facts, [a for a in anchors if a.fact == number])
        feedback.settle(tx, _ref(entry, number))
    return entry


def confirm(tx: Tx, entry: Entry, number: int, anchors: Sequence[Anchor]) -> Entry:
    """Overrule the complaints about a fact, and tie it to the code as it is in `anchors`."""
    ref = _ref(entry, fact_of(entry, number).number)
    feedback.settle(tx, ref)
    if set(anchors) != {anchor for anchor in entry.anchors if anchor.fact == number}:
        return _with_facts(tx, entry, "fact confirmed", number, entry.facts, anchors)
    entry_history.record(tx, entry_history.made(tx, entry.id, "fact confirmed", str(ref)))
    return entry


def drop(tx: Tx, entry: Entry, number: int) -> Entry:
    """Take a fact out, keeping its text in the history. To drop the only fact is to dismiss the finding."""
    dropped = fact_of(entry, number)
    rest = [fact for fact in entry.facts if fact != dropped]
    if not rest:
        return lifecycle.dismiss(tx, entry, f"{_ref(entry, number)} was its last fact")
    consolidation.retire_numbers(tx, entry)
    return _with_facts(tx, entry, "fact dropped", number, rest, ())


def restorable(history: Sequence[Change]) -> dict[str, Change]:
    """The changes that dropped the facts which are still gone, each by its detail, which is the fact's id."""
    latest = {change.detail: change for change in history}
    return {name: change for name, change in latest.items() if change.action == "fact dropped"}


def restore(tx: Tx, entry: Entry, number: int) -> Entry:
    """Bring a dropped fact back under its old number."""
    if any(fact.number == number for fact in entry.facts):
        return lifecycle.undismiss(tx, entry) if len(entry.facts) == 1 else entry
    dropping = restorable(entry_history.of_entries(tx, [entry.id]).get(entry.id, [])).get(str(_ref(entry, number)))
    if dropping is None:
        raise NotFound(f"{entry.label} has no dropped fact {number}.")
    before = dropping.before
    facts = sorted([*entry.facts, *(Fact(**old) for old in before["facts"])], key=lambda fact: fact.number)
    anchors = [Anchor(**old) for old in before.get("anchors", ()) if old["fact"] == number]
    return _with_facts(tx, entry, "fact restored", number, facts, anchors)
