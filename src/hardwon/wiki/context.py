"""Rendering the generated part of the context document, and joining it to the hand-written part."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from hardwon.model import Entry, EntryType
from hardwon.store.wiki.compilations import Outline
from hardwon.store.wiki.renderings import Passage, Prose
from hardwon.text.dates import local_day
from hardwon.text.plain import counted
from hardwon.wiki import claim_lines
from hardwon.wiki.caveats import NO_CAVEAT, Caveat, Caveats
from hardwon.wiki.claim_lines import word_count
from hardwon.wiki.prose_rules import RECENT_CHANGES, joined, surviving
from hardwon.wiki.sections import BY_TYPE, FIXED, SECTIONS, Section, section_of

MARKER = "<!-- hardwon: generated below; write above this line -->"
RECENT_NAMED = 5

# What it costs a newcomer not to know one: a rule that gets broken, against a fact that can be looked up.
_WEIGHTS: dict[EntryType, float] = {
    "decision": 1.0,
    "convention": 1.0,
    "bug": 0.95,
    "pattern": 0.9,
    "dependency": 0.85,
    "discovery": 0.8,
}
_WEIGHT_ONCE_FIXED = 0.7
_NOTE_WORDS = 10
_LINE_WORDS = (claim_lines.LINE_WORDS, 30)


@dataclass(frozen=True)
class Generated:
    """`claims` are the ones cited, the most valuable first. `room` is how many words their lines may take.

    `text` begins with `overview`. `called_wrong` and `code_gone` are the ids of the claims that are held back.
    """

    text: str
    claims: tuple[Entry, ...]
    totals: Mapping[EntryType, int]
    room: int = 0
    caveats: Caveats = field(default_factory=dict)
    sections: tuple[Section, ...] = ()
    overview: str = ""
    called_wrong: tuple[int, ...] = ()
    code_gone: tuple[int, ...] = ()

    @property
    def left_out(self) -> int:
        return sum(self.totals.values()) - len(self.claims)


def whole(hand_written: str, generated: str) -> str:
    """The context document: the hand-written part, and the generated one below its marker."""
    parts = [hand_written] if hand_written else []
    if generated:
        parts += [MARKER, generated]
    return "\n\n".join(parts) + "\n" if parts else ""


def _value(claim: Entry, now: datetime) -> float:
    # In whole weeks of a fixed calendar, so that an idle project's ranking does not drift from day to day.
    weeks = now.toordinal() // 7 - claim.last_relevant_at.toordinal() // 7
    age = min(1.0, max(0, weeks) / 52)
    weight = _WEIGHT_ONCE_FIXED if claim.fixed else _WEIGHTS[claim.entry_type]
    return claim.confidence * weight + 0.05 * math.log2(max(1, len(claim.sources))) - 0.15 * age


def by_value(claims: Iterable[Entry], now: datetime) -> list[Entry]:
    """The most valuable first. Each claim makes the next of its type worth a little less, so that no type is lost."""
    taken: Counter[EntryType] = Counter()
    scored = []
    for value, claim in sorted(((_value(claim, now), claim) for claim in claims), key=lambda p: (-p[0], -p[1].id)):
        scored.append((not claim.pinned, min(0.2, 0.005 * taken[claim.entry_type]) - value, -claim.id, claim))
        taken[claim.entry_type] += 1
    return [row[-1] for row in sorted(scored, key=lambda row: row[:3])]


def _recent_line(claim: Entry, caveat: Caveat = NO_CAVEAT) -> str:
    title = claim_lines.shortened(claim_lines.one_line(claim.title), 16)
    return f"- {'Fixed: ' if claim.fixed else ''}{title} ({claim.label}){caveat.labels}"


def every_line(claim: Entry) -> list[str]:
    """Each way in which the rules may tell this claim, but for its caveat."""
    return [*(claim_lines.line(claim, words) for words in _LINE_WORDS), _recent_line(claim)]


def _recent_changes(last: Outline | None, claims: Sequence[Entry], caveats: Caveats, budget: int) -> str:
    if last is None:
        return ""
    here = {claim.id: claim for claim in claims}
    named = [here[number] for number in last.recent if number in here][: budget // 180]
    rows = [_recent_line(claim, caveats.get(claim.id, NO_CAVEAT)) for claim in named]
    done = f"{'rebuilt from' if last.kind == 'rebuild' else 'added'} {counted(last.entries_compiled, 'claim')}"
    retired = f"retired {counted(last.entries_retired, 'claim')}"
    if not last.entries_retired:
        summary = done
    elif last.entries_compiled:
        summary = f"{retired}, {done}"
    else:
        summary = retired
    if not rows:
        lead = "."
    elif len(rows) == last.entries_compiled:
        lead = ":"
    else:
        lead = ", among them:"
    return "\n\n".join(
        filter(None, (f"## {RECENT_CHANGES}", f"{local_day(last.compiled_at)}: {summary}{lead}", "\n".join(rows)))
    )


def _within(ranked: Sequence[Entry], words: int, caveats: Caveats) -> tuple[list[Entry], dict[int, str]]:
    """The claims that fit, and their lines. Long lines are tightened before any claim is left out."""
    chosen: list[Entry] = []
    rows: dict[int, str] = {}
    for line_words in _LINE_WORDS:
        chosen, rows, room = [], {}, words
        for claim in ranked:
            row = claim_lines.line(claim, line_words, caveats.get(claim.id, NO_CAVEAT))
            room -= word_count(row)
            if room < 0:
                break
            chosen.append(claim)
            rows[claim.id] = row
        if len(chosen) == len(ranked):
            break
    return chosen, rows


def _section(section: Section, rows: Sequence[str], passages: Sequence[Passage], more: int, shadowed: bool) -> str:
    where = f"see `hardwon entries --type {section.entry_type}`" if shadowed else f"see [[{section.page}]]"
    note = f"_{counted(more, 'more claim')} left out; {where}._" if more else ""
    body = joined([*(Passage(row, ()) for row in rows), *sorted(passages, key=lambda p: bool(p.heading))], 3)
    return "\n\n".join(filter(None, (f"## {section.heading}", body, note)))


def _sizes(claims: Sequence[Entry], totals: Mapping[EntryType, int]) -> dict[Section, int]:
    """How many claims each section has, in the order of the sections. A bug that was not loaded counts as open."""
    sizes = Counter({BY_TYPE[entry_type]: total for entry_type, total in totals.items()})
    sizes[FIXED] = sum(claim.fixed for claim in claims)
    sizes[BY_TYPE["bug"]] -= sizes[FIXED]
    return {section: sizes[section] for section in SECTIONS if sizes[section] > 0}


def generate(
    claims: Sequence[Entry],
    totals: Mapping[EntryType, int],
    *,
    budget: int,
    now: datetime,
    overview: str = "",
    last: Outline | None = None,
    prose: Prose | None = None,
    manual_slugs: Collection[str] = (),
    caveats: Caveats | None = None,
) -> Generated:
    """Render active claims within `budget` words. `totals` may count more than were worth loading."""
    sizes, caveats = _sizes(claims, totals), caveats or {}
    if not sizes:
        return Generated("", (), {})
    recent = _recent_changes(last, claims, caveats, budget)
    room = budget - sum(map(word_count, (overview, recent, *(f"## {section.heading}" for section in sizes))))
    ranked = by_value(claims, now)
    chosen, rows = _within(ranked, room, caveats)
    if len(chosen) < sum(totals.values()):
        room -= sum(_NOTE_WORDS if section.page in manual_slugs else _NOTE_WORDS - 3 for section in sizes)
        chosen, rows = _within(ranked, room, caveats)
    placed = {claim.id: section_of(claim) for claim in chosen}

    def rendered(passages: Sequence[Passage]) -> str:
        told = {number for passage in passages for number in passage.cites}
        parts = [overview]
        for section, size in sizes.items():
            own = [number for number, place in placed.items() if place == section]
            lines = [rows[number] for number in own if number not in told]
            retold = [passage for passage in passages if placed[passage.cites[0]] == section]
            parts.append(_section(section, lines, retold, size - len(own), section.page in manual_slugs))
        return "\n\n".join(part for part in (*parts, recent) if "\n" in part)

    # A model's passage has no place for a caveat, so such a claim is told by rule.
    plain = [claim for claim in chosen if claim.id not in caveats]
    text = rendered([passage for passage in surviving(prose, plain) if passage.cites])
    if word_count(text) > budget:
        text = rendered(())
    return Generated(text, tuple(chosen), totals, room, caveats, tuple(sizes), overview)
