"""The known fix for a command that has failed as it did before."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hardwon.model import Entry
from hardwon.recall.inject.request import INJECTED, SHOWN, Choice, Occasion, objection, whole_note
from hardwon.recall.items import load, said_at
from hardwon.store import index
from hardwon.store.sessions.injections import Candidate
from hardwon.text.english.sentence_kinds import EVERYDAY
from hardwon.text.error_lines import complains, identifies, near_ends
from hardwon.text.shortcuts import takes_a_shortcut
from hardwon.text.tokens import terms

FLOOR = 0.7
_LOOKED_AT = 6
# An error of this many terms is known by itself, whichever command meets it.
_DISTINCTIVE = 6
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# What differs from run to run: positions, folders, hashes, times and counts. Ports and error codes stay.
_VOLATILE = re.compile(
    r"[\w./\\-]{1,200}\.[a-z]{1,4}[:(]\d[\d:,]*|\bline \d+|/tmp/\S+|(?<![\w.])(?:[A-Za-z]:|~)?[/\\](?:[^\s/\\]+[/\\])+"
    r"|\b(?=[a-f]*\d)(?:0x)?[0-9a-f]{7,}\b|\d{4}-\d\d-\d\d\S*|\d\d:\d\d:\d\d\S*|\b\d[\d.]* ?(?:ms|s|m|sec\w*)\b"
    r"|(?<![\w.])\d{1,2}(?![\w.])"
)
_SHELLS = frozenset(terms("bash sh zsh bin cd sudo env run"))


def _essence(line: str) -> frozenset[str]:
    return frozenset(terms(_VOLATILE.sub(" ", _COLOURS.sub("", line[:400])))) - _SHELLS


def _likeness_of_fix(entry: Entry, command: str, seen: Sequence[frozenset[str]]) -> float:
    """The line that the fix quotes must recur word for word: one missing module's fix is not another's."""
    failed, *lines = (entry.failure or "").splitlines()
    known = {line: its_terms for line in lines if (its_terms := _essence(line))}
    recurs = {line for line, its_terms in known.items() if any(its_terms <= other for other in seen)}
    quoted = [line for line in known if line[:60] in entry.content] or list(known)[-1:]
    if not any(map(identifies, quoted)):
        return 0.0
    if not quoted or not recurs.issuperset(quoted):
        return 0.5 * len(recurs) / max(len(known), 1)
    before, now = _essence(failed), _essence(command)
    same_command = len(before & now) / max(len(before), 1)
    size = len(frozenset[str]().union(*(known[line] for line in recurs)))
    return (
        0.45
        + 0.15 * len(recurs) / len(known)
        + max(0.4 * same_command * min(1, size / 2), 0.25 * (size >= _DISTINCTIVE))
    )


def _likeness_of_bug(entry: Entry, complaints: Sequence[frozenset[str]]) -> float:
    """A known issue that someone wrote down counts when it quotes the error."""
    its_terms = set(terms(entry.content))
    return 0.9 * max((len(line & its_terms) / len(line) for line in complaints if len(line - EVERYDAY) >= 4), default=0)


def _is_a_shortcut(entry: Entry) -> bool:
    """Capture makes no such fix, but a store may hold older ones. What a person has promoted is their choice."""
    remedy = entry.content.rpartition(" It passed ")[2]
    failed = (entry.failure or "").partition("\n")[0]
    return entry.origin == "fix" and not entry.reviewed and takes_a_shortcut(remedy) and not takes_a_shortcut(failed)


def for_failure(occasion: Occasion, command: str, error: str) -> Choice:
    tx, lines = occasion.tx, near_ends(error)
    seen = [_essence(line) for line in lines]
    complaints = [its_terms for line, its_terms in zip(lines, seen, strict=True) if complains(line[:400])]
    asked = list(
        dict.fromkeys(
            term for its_terms in (*complaints, _essence(command), *seen[-5:], *seen[:5]) for term in its_terms
        )
    )
    counts, entries = index.frequencies(tx, asked[:120]), index.Filter(("claim", "evidence"))
    filters = replace(entries, origin="fix"), replace(entries, entry_types=("bug",))
    hits = {hit.ref for only in filters for hit in index.matching(tx, counts, only, _LOOKED_AT, postings=2000)}
    scored = [
        (_likeness_of_fix(item, command, seen) if item.failure else _likeness_of_bug(item, complaints), item)
        for item in load(tx, hits).values()
        if isinstance(item, Entry)
    ]
    # Of two fixes for one error, the later is the one that still works.
    scored.sort(key=lambda pair: (pair[0] >= FLOOR, round(pair[0], 1), said_at(pair[1])), reverse=True)
    vetted = {each.item.id: each for each in occasion.vet([item for score, item in scored if score >= FLOOR]).values()}
    notes, logged, settled = [], [], False
    for score, item in scored:
        verdict = "a different error" if score < FLOOR else objection(occasion, vetted[item.id])
        if not verdict and _is_a_shortcut(item):
            verdict = "it gets round a check, and mends nothing"
        if not verdict:
            verdict = "another fix fits better" if settled else SHOWN if item.label in occasion.shown else INJECTED
            settled = True
        if verdict == INJECTED:
            notes.append(whole_note(vetted[item.id]))
        logged.append(Candidate(item.label, item.title, round(score, 3), verdict))
    return Choice(notes, logged, "" if notes else SHOWN if settled else "no fix is known for this error", FLOOR)
