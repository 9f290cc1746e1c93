import random
from collections import Counter
from contextlib import suppress

import pytest
from sqlalchemy import event

from hardwon.errors import HardwonError
from hardwon.knowledge.conflicts import open_conflict
from hardwon.model import ENTRY_TYPES
from hardwon.project.entries import add as entries_add
from hardwon.project.entries import lifecycle
from hardwon.project.wiki.compile import compile_
from hardwon.store import counts, entries, entry_lists

pytestmark = pytest.mark.both_engines


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(counts, "BLOCK", 3)


def add(ws, chance, claim_class):
    name = "".join(chance.choices("bdfgklmnprstvzaeiou", k=9))
    text = f"The module {name}/{name}.py owns the {name} queue and drains it nightly."
    return entries_add.add(ws, text, entry_type=chance.choice(list(ENTRY_TYPES)), claim_class=claim_class).entry


def assert_exact(ws):
    with ws.db.read() as tx:
        every = list(entry_lists.every_entry(tx))
        assert counts.counts(tx) == counts.Counts(
            len(every),
            sum(bool(entry.compiled_at and not entry.dismissed) for entry in every),
            sum(entry.dismissed for entry in every),
            entry_lists.count(tx, entry_lists.PENDING),
            entry_lists.count(tx, entry_lists.STALE),
        )
        live = [entry for entry in every if entry.live]
        assert counts.by_kind(tx) == Counter((e.entry_type, e.claim_class, e.freshness_class) for e in live)
        assert counts.by_day(tx) == Counter((e.created_at.date(), e.claim_class) for e in live)


def delete(ws, entry_id):
    with ws.db.write() as tx:
        entries.delete_many(tx, [entry_id])


def test_counts_stay_exact_through_every_kind_of_change(box, ws):
    chance = random.Random(3)
    changes = [
        lambda _: add(ws, chance, "claim"),
        lambda _: add(ws, chance, "evidence"),
        lambda number: lifecycle.dismiss(ws, number),
        lambda number: lifecycle.refresh(ws, number),
        lambda number: lifecycle.supersede(ws, number, number + 1, "It moved."),
        lambda number: lifecycle.give_feedback(ws, number, "outdated", "It moved."),
        lambda number: delete(ws, number),
        lambda _: compile_(ws),
        lambda _: box.clock.advance(days=20),
    ]
    for number in range(12):
        add(ws, chance, "claim" if number % 2 else "evidence")
    for change in chance.sample(changes * 4, len(changes) * 4):
        with suppress(HardwonError):
            change(chance.randint(1, 12))
        assert_exact(ws)


def test_a_conflict_takes_evidence_out_of_the_pending_count_though_neither_entry_changes(ws):
    one, other = (add(ws, random.Random(seed), "evidence") for seed in (1, 2))
    with ws.db.read() as tx:
        assert counts.counts(tx).pending == 2
    with ws.db.write() as tx:
        open_conflict(tx, one, other, "They disagree.")
    with ws.db.read() as tx:
        assert counts.counts(tx).pending == 0


def test_after_a_write_only_its_block_is_counted_again(ws):
    for seed in range(10):
        add(ws, random.Random(seed), "claim")
    assert_exact(ws)
    lifecycle.dismiss(ws, 4)
    statements = []
    with ws.db.read() as tx:
        event.listen(tx.conn, "before_cursor_execute", lambda _, __, statement, *___: statements.append(statement))
        assert counts.counts(tx).dismissed == 1
    assert sum("count(" in statement for statement in statements) == 1
