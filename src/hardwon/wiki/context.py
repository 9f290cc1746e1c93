"""Rendering the generated part of the context document, and joining it to the hand-written part."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from hardwon.model import ENTRY_TYPES, Entry, EntryType
from hardwon.store.wiki.compilations import Outline
from hardwon.store.wiki.renderings import Passage, Prose
from hardwon.text.dates import local_day
from hardwon.text.plain import counted
from hardwon.wiki import claim_lines
from hardwon.wiki.claim_lines import word_count
from hardwon.wiki.prose_rules import RECENT_CHANGES, joined, surviving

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
_NOTE_WORDS = 10
_LINE_WORDS = (claim_lines.LINE_WORDS, 30)
_DISPUTED = " (disputed)"


@dataclass(frozen=True)
class Generated:
    """`claims` are the ones cited, the most valuable first. `room` is how many words their lines may take."""

    text: str
    claims: tuple[Entry, ...]
    totals: Mapping[EntryType, int]
    room: int = 0
    disputed: Collection[int] = ()

    @property
    def left_out(self) -> int:
        return sum(self.totals.values()) - len(self.claims)


def whole(hand_written: str, generated: str) -> str:
    parts = [hand_written, *([MARKER, generated] if generated else [])]
    return "".join(f"{part}\n\n" for part in parts if part)[:-1]


def _value(claim: Entry, now: datetime) -> float:
    # In whole weeks of a fixed calendar, so that an idle project's ranking does not drift from day to day.
    weeks = now.toordinal() // 7 - claim.last_relevant_at.toordinal() // 7
    age = min(1.0, max(0, weeks) / 52)
    return claim.confidence * _WEIGHTS[claim.entry_type] + 0.05 * math.log2(max(1, len(claim.sources))) - 0.15 * age


def by_value(claims: Iterable[Entry], now: datetime) -> list[Entry]:
    """The most valuable first. Each claim makes the next of its type worth a little less, so that no type is lost."""
    taken: Counter[EntryType] = Counter()
    scored = []
    for value, claim in sorted(((_value(claim, now), claim) for claim in claims), key=lambda p: (-p[0], -p[1].id)):
        scored.append((not claim.pinned, min(0.2, 0.005 * taken[claim.entry_type]) - value, -claim.id, claim))
        taken[claim.entry_type] += 1
    return [row[-1] for row in sorted(scored, key=lambda row: row[:3])]


def _recent_line(claim: Entry) -> str:
    return f"- {claim_lines.shortened(claim_lines.one_line(claim.title), 16)} ({claim.label})"


def every_line(claim: Entry) -> list[str]:
    """Each way in which the rules may tell this claim."""
    told = [claim_lines.line(claim, words) for words in _LINE_WORDS]
    return [*told, *(row + _DISPUTED for row in told), _recent_line(claim)]


def _recent_changes(last: Outline | None, claims: Sequence[Entry], budget: int) -> str:
    if last is None:
        return ""
    here = {claim.id: claim for claim in claims}
    named = [here[number] for number in last.recent if number in here][: budget // 180]
    rows = [_recent_line(claim) for claim in named]
    done = f"{'rebuilt from' if last.kind == 'rebuild' else 'added'} {counted(last.entries_compiled, 'claim')}"
    retired = f"retired {counted(last.entries_retired, 'claim')}"
    summary = ", ".join([retired] * bool(last.entries_retired) + [done] * bool(last.entries_compiled)) or done
    lead = "." if not rows else ":" if len(rows) == last.entries_compiled else ", among them:"
    return "\n\n".join(
        filter(None, (f"## {RECENT_CHANGES}", f"{local_day(last.compiled_at)}: {summary}{lead}", "\n".join(rows)))
    )


def _within(ranked: Sequence[Entry], words: int, disputed: Collection[int]) -> tuple[list[Entry], dict[int, str]]:
    """The claims that fit, and their lines. Long lines are tightened before any claim is left out."""
    chosen: list[Entry] = []
    rows: dict[int, str] = {}
    for line_words in _LINE_WORDS:
        chosen, rows, room = [], {}, words
        for claim in ranked:
            row = claim_lines.line(claim, line_words) + _DISPUTED * (claim.id in disputed)
            if (room := room - word_count(row)) < 0:
                break
            chosen.append(claim)
            rows[claim.id] = row
        if len(chosen) == len(ranked):
            break
    return chosen, rows


def _section(kind: EntryType, rows: Sequence[str], passages: Sequence[Passage], more: int, shadowed: bool) -> str:
    traits = ENTRY_TYPES[kind]
    where = f"see `hardwon entries --type {kind}`" if shadowed else f"see [[{traits.page}]]"
    note = f"_{counted(more, 'more claim')} left out; {where}._" if more else ""
    body = joined([*(Passage(row, ()) for row in rows), *sorted(passages, key=lambda p: bool(p.heading))], 3)
    return "\n\n".join(filter(None, (f"## {traits.heading}", body, note)))


def generate(
    claims: Sequence[Entry],
    totals: Mapping[EntryType, int],
    *,
    budget: int,
    now: datetime,
    last: Outline | None = None,
    prose: Prose | None = None,
    manual_slugs: Collection[str] = (),
    disputed: Collection[int] = (),
) -> Generated:
    """Render active claims within `budget` words. `totals` may count more than were worth loading."""
    kinds = [kind for kind in ENTRY_TYPES if totals.get(kind)]
    if not kinds:
        return Generated("", (), {})
    recent = _recent_changes(last, claims, budget)
    room = budget - word_count(recent) - sum(word_count(f"## {ENTRY_TYPES[kind].heading}") for kind in kinds)
    ranked, total = by_value(claims, now), sum(totals.values())
    chosen, rows = _within(ranked, room, disputed)
    if len(chosen) < total:
        notes = sum(_NOTE_WORDS if ENTRY_TYPES[kind].page in manual_slugs else _NOTE_WORDS - 3 for kind in kinds)
        room -= notes
        chosen, rows = _within(ranked, room, disputed)
    kind_of = {claim.id: claim.entry_type for claim in chosen}

    def rendered(passages: Sequence[Passage]) -> str:
        told = {number for passage in passages for number in passage.cites}
        sections = [
            _section(
                kind,
                [rows[claim.id] for claim in chosen if claim.entry_type == kind and claim.id not in told],
                [passage for passage in passages if kind_of[passage.cites[0]] == kind],
                totals[kind] - sum(claim.entry_type == kind for claim in chosen),
                ENTRY_TYPES[kind].page in manual_slugs,
            )
            for kind in kinds
        ]
        return "\n\n".join(section for section in (*sections, recent) if "\n" in section)

    settled = [claim for claim in chosen if claim.id not in disputed]
    passages = [passage for passage in surviving(prose, settled) if passage.cites]
    if passages and word_count(text := rendered(passages)) <= budget:
        return Generated(text, tuple(chosen), totals, room, disputed)
    return Generated(rendered(()), tuple(chosen), totals, room, disputed)
